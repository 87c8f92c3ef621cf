load("@rules_cc//cc:defs.bzl", "cc_test")

cc_test(
    name = "extract_test",
    size = "small",
    srcs = [
        "candidates_test.cc",
        "clusters_test.cc",
        "evaluate.cc",
        "evaluate.h",
        "harness.cc",
        "harness.h",
        "ordered_passes_test.cc",
        "presets_test.cc",
        "property_test.cc",
    ],
    deps = [
        "//ir:expr",
        "//ir:print",
        "//ir:program",
        "//ir:target",
        "//passes/extract",
        "//passes/extract:form_clusters",
        "//passes/extract:min_cut",
        "//tests/support:parse",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)
