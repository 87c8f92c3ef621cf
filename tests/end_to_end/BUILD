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
        "//api:compile",
        "//api:options",
        "//api:program",
        "//ir:print",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//passes:pipeline",
        "//tests/support:parse",
        "//tests/support:random_program",
        "//tests/support:run",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)

cc_library(
    name = "plans",
    testonly = True,
    srcs = ["plans_test.cc"],
    deps = [
        "//api:compile",
        "//api:options",
        "//api:program",
        "//codegen",
        "//ir:print",
        "//passes:pipeline",
        "//tests/support:random_plan",
        "//tests/support:run",
        "@abseil-cpp//absl/strings",
        "@cuda//:toolkit_location",
        "@googletest//:gtest",
    ],
    alwayslink = True,
)

cc_test(
    name = "plans_test",
    size = "medium",
    linkstatic = True,
    deps = [
        ":plans",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "plans_sanitized_test",
    size = "medium",
    args = [
        "--gtest_also_run_disabled_tests",
        "--gtest_filter=*SanitizedPlans*",
    ],
    env = {"ASAN_OPTIONS": "detect_leaks=0"},
    linkopts = ["-fsanitize=address"],
    linkstatic = True,
    deps = [
        ":plans",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "programs_test",
    size = "large",
    srcs = [
        "cire_mode_test.cc",
        "convergence_test.cc",
        "names_test.cc",
        "pitfalls_test.cc",
        "shipped_test.cc",
        "standalone_test.cc",
        "unusual_programs_test.cc",
    ],
    data = [
        "//:documentation",
        "//kernels:all",
    ],
    linkstatic = True,
    shard_count = 2,
    deps = [
        ":agreement",
        "//api:compile",
        "//api:explain",
        "//api:options",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//runtime/host:system",
        "//tests/support:parse",
        "//tests/support:run",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "half_storage_test",
    size = "medium",
    srcs = ["half_storage_test.cc"],
    linkstatic = True,
    deps = [
        ":agreement",
        "//api:compile",
        "//api:explain",
        "//api:options",
        "//ir:diagnostic",
        "//ir:print",
        "//ir:program",
        "//ir:target",
        "//runtime/host:system",
        "//tests/support:parse",
        "//tests/support:random_program",
        "//tests/support:run",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
    ],
)
