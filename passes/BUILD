load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//api:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "dump",
    srcs = ["dump.cc"],
    hdrs = ["dump.h"],
    visibility = ["//visibility:private"],
    deps = [
        "//ir:expr",
        "//ir:kernel",
        "//ir:print",
        "//ir:program",
        "//passes/schedule:plan_kernels",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "pipeline",
    srcs = ["pipeline.cc"],
    hdrs = ["pipeline.h"],
    deps = [
        ":dump",
        ":gpu_form",
        "//ir:diagnostic",
        "//ir:print",
        "//ir:print_stages",
        "//ir:print_statements",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "//passes/extract",
        "//passes/schedule:build_module",
        "//passes/schedule:plan_kernels",
        "//passes/stages",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "gpu_form",
    srcs = ["gpu_form.cc"],
    hdrs = ["gpu_form.h"],
    visibility = ["//visibility:private"],
    deps = [
        "//ir:diagnostic",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "//passes/schedule:build_module",
        "//passes/schedule:gpu_model",
        "//passes/schedule:occupancy",
        "//passes/schedule:plan_kernels",
        "//passes/simplify:count",
        "@abseil-cpp//absl/status:statusor",
    ],
)
