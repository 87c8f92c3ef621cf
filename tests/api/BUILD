load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "api_test",
    size = "small",
    srcs = [
        "execution_test.cc",
        "explain_test.cc",
        "job_test.cc",
        "support.h",
    ],
    deps = [
        "//api:compile",
        "//api:executable",
        "//api:execution",
        "//api:explain",
        "//api:input",
        "//api:job",
        "//api:occupancy",
        "//api:options",
        "//api:pacer",
        "//api:program",
        "//api:summary",
        "//io:array",
        "//ir:target",
        "//tests/support:run",
        "@abseil-cpp//absl/log:check",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:status_matchers",
        "@googletest//:gtest_main",
        "@re2",
    ],
)
