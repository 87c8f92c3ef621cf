load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "interface_test",
    size = "small",
    srcs = ["interface_test.c"],
    copts = [
        "-std=c99",
        "-pedantic",
    ],
    deps = [
        "//api/c",
        "//runtime:abi",
    ],
)
