load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "frontend_test",
    size = "small",
    srcs = [
        "expression_test.cc",
        "program_test.cc",
        "refusal_test.cc",
    ],
    deps = [
        "//frontend",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:location",
        "//ir:plan",
        "//ir:print",
        "//ir:program",
        "//tests/support:parse",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)
