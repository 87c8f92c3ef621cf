load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

cc_library(
    name = "agreement",
    testonly = True,
    srcs = ["agreement.cc"],
    hdrs = ["agreement.h"],
    deps = [
        "//api:compile",
        "//api:explain",
        "//api:job",
        "//api:options",
        "//api:program",
        "//codegen",
        "//ir:diagnostic",
        "//ir:target",
        "//passes:pipeline",
        "//tests/support:run",
        "@abseil-cpp//absl/log:check",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest",
    ],
)

cc_test(
    name = "reference_cases_test",
    size = "medium",
    srcs = ["reference_cases_test.cc"],
    data = ["//tests/reference_cases"],
    linkstatic = True,
    deps = [
        ":agreement",
        "//api:options",
        "//io:npy",
        "//ir:target",
        "//tests/support:run",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "property_test",
    size = "large",
    srcs = ["property_test.cc"],
    linkstatic = True,
    deps = [
        ":agreement",
        "//api:options",
        "//ir:print",
        "//ir:stage",
        "//ir:statement",
        "//passes:pipeline",
        "//tests/support:parse",
        "//tests/support:random_program",
        "//tests/support:run",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)
