load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "selectors_test",
    size = "small",
    srcs = [
        "grammar_test.cc",
        "match_test.cc",
        "resolver_test.cc",
    ],
    deps = [
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:location",
        "//ir:program",
        "//ir:target",
        "//selectors:grammar",
        "//selectors:match",
        "//selectors:mode",
        "//selectors:resolver",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@googletest//:gtest_main",
    ],
)
