load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "schedule_test",
    size = "small",
    srcs = ["schedule_test.cc"],
    linkstatic = True,
    deps = [
        "//codegen",
        "//ir:diagnostic",
        "//ir:statement",
        "//ir/analysis:evaluate",
        "//runtime:load",
        "//tests/support:plans",
        "//tests/support:run",
        "@abseil-cpp//absl/status:statusor",
        "@googletest//:gtest_main",
    ],
)
