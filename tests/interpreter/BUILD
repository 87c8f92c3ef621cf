load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "interpreter_test",
    size = "small",
    srcs = [
        "interpreter_test.cc",
        "points_test.cc",
        "random_program_test.cc",
        "reference_cases_test.cc",
        "run.cc",
        "run.h",
    ],
    data = ["//tests/reference_cases"],
    deps = [
        "//frontend",
        "//io:npy",
        "//ir:diagnostic",
        "//ir:program",
        "//ir/analysis:check_bindings",
        "//ir/analysis:evaluate",
        "//runtime:abi",
        "//runtime:simulation",
        "//runtime/interpreter",
        "//selectors:grammar",
        "//tests/support:parse",
        "//tests/support:random",
        "//tests/support:random_program",
        "@abseil-cpp//absl/log:check",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)
