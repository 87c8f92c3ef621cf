load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "codegen_test",
    size = "small",
    srcs = ["text_test.cc"],
    deps = [
        "//codegen:names",
        "//codegen:print_expr",
        "//codegen:writer",
        "//ir:expr",
        "//ir:target",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)
