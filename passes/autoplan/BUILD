load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//passes:__subpackages__",
    "//tests:__subpackages__",
    "//tune:__pkg__",
])

cc_library(
    name = "gpu_form",
    srcs = ["gpu_form.cc"],
    hdrs = ["gpu_form.h"],
    deps = [
        "//ir:diagnostic",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "//passes/model:gpu_model",
        "//passes/model:occupancy",
        "//passes/plan:plan_kernels",
        "//passes/simplify:count",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "default_plan",
    srcs = [
        "cpu_grid_plan.cc",
        "default_plan.cc",
        "gpu_grid_plan.cc",
        "working_set.cc",
        "working_set.h",
    ],
    hdrs = [
        "default_plan.h",
        "grid_plans.h",
    ],
    deps = [
        ":plan_writer",
        "//ir:cut",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/model:cpu_model",
        "//passes/plan:apply_plan",
        "//passes/plan:distribute",
        "//passes/stages:layers",
    ],
)

cc_library(
    name = "plan_writer",
    srcs = ["plan_writer.cc"],
    hdrs = ["plan_writer.h"],
    deps = [
        "//ir:expr",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
    ],
)

cc_library(
    name = "default_skew",
    srcs = ["default_skew.cc"],
    hdrs = ["default_skew.h"],
    deps = [
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/model:cpu_model",
        "//passes/simplify:count",
    ],
)
