load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "driver_test",
    size = "small",
    srcs = [
        "command.cc",
        "command.h",
        "refusal_test.cc",
        "report_test.cc",
        "run_test.cc",
        "tune_test.cc",
    ],
    data = ["//driver:lamina"],
    deps = [
        "//io:array",
        "//io:npy",
        "@googletest//:gtest_main",
        "@nlohmann_json//:json",
    ],
)
