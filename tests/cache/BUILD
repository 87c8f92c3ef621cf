load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "cache_test",
    size = "small",
    srcs = ["cache_test.cc"],
    linkstatic = True,
    deps = [
        "//codegen",
        "//ir:index",
        "//ir:kernel",
        "//ir:statement",
        "//tests/support:plans",
        "//tests/support:run",
        "@googletest//:gtest_main",
    ],
)
