load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "analysis_test",
    size = "small",
    srcs = [
        "bounds_test.cc",
        "check_bindings_test.cc",
        "dependence_test.cc",
        "evaluate_test.cc",
    ],
    deps = [
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir/analysis:bounds",
        "//ir/analysis:check_bindings",
        "//ir/analysis:dependence",
        "//ir/analysis:evaluate",
        "//tests/support:parse",
        "//tests/support:random",
        "//tests/support:random_program",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)
