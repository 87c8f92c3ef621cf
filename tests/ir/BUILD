load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "ir_test",
    size = "small",
    srcs = [
        "diagnostic_test.cc",
        "expr_test.cc",
        "index_test.cc",
        "print_test.cc",
        "verify_test.cc",
        "weights_test.cc",
    ],
    data = ["//kernels:all"],
    deps = [
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:print",
        "//ir:program",
        "//ir:verify",
        "//ir:weights",
        "//tests/support:parse",
        "//tests/support:random_program",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)
