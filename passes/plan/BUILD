load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//passes:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "apply_plan",
    srcs = ["apply_plan.cc"],
    hdrs = ["apply_plan.h"],
    deps = [
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "//ir:target",
        "//ir/analysis:dependence",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "distribute",
    srcs = ["distribute.cc"],
    hdrs = ["distribute.h"],
    deps = [
        ":apply_plan",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "plan_kernels",
    srcs = ["plan_kernels.cc"],
    hdrs = ["plan_kernels.h"],
    deps = [
        ":apply_plan",
        ":balance",
        ":distribute",
        ":prefetch",
        ":skew",
        "//cache",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:kernel",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/autoplan:default_plan",
        "//passes/autoplan:default_skew",
        "//passes/partition:clip",
        "//passes/stages:stage_queries",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "prefetch",
    srcs = ["prefetch.cc"],
    hdrs = ["prefetch.h"],
    deps = [
        ":apply_plan",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "skew",
    srcs = ["skew.cc"],
    hdrs = ["skew.h"],
    deps = [
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/partition:clip",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "balance",
    srcs = ["balance.cc"],
    hdrs = ["balance.h"],
    deps = [
        ":apply_plan",
        "//ir:diagnostic",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "//ir:target",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)
