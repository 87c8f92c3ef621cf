load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//passes:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "align_vectors",
    srcs = ["align_vectors.cc"],
    hdrs = ["align_vectors.h"],
    deps = [
        ":allocate",
        "//ir:expr",
        "//ir:half_float",
        "//ir:index",
        "//ir:statement",
        "//ir:target",
        "//ir/analysis:multiples",
    ],
)

cc_library(
    name = "allocate",
    srcs = ["allocate.cc"],
    hdrs = ["allocate.h"],
    deps = [
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "//ir/analysis:evaluate",
        "@abseil-cpp//absl/strings",
    ],
)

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
    name = "build_module",
    srcs = ["build_module.cc"],
    hdrs = ["build_module.h"],
    deps = [
        ":align_vectors",
        ":allocate",
        ":lower_kernel",
        ":name_common",
        ":plan_kernels",
        ":shorten_loops",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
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
        ":apply_plan",
        ":cpu_model",
        ":distribute",
        ":plan_writer",
        "//ir:expr",
        "//ir:kernel",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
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
    name = "full_tiles",
    srcs = ["full_tiles.cc"],
    hdrs = ["full_tiles.h"],
    deps = [
        "//ir:index",
        "//ir:plan",
        "//ir:statement",
    ],
)

cc_library(
    name = "lower_fill",
    srcs = ["lower_fill.cc"],
    hdrs = ["lower_fill.h"],
    deps = [
        ":lower_sweep",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:statement",
    ],
)

cc_library(
    name = "lower_kernel",
    srcs = ["lower_kernel.cc"],
    hdrs = ["lower_kernel.h"],
    deps = [
        ":full_tiles",
        ":lower_fill",
        ":lower_sweep",
        ":place_caches",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "//ir:statement",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "lower_sweep",
    srcs = ["lower_sweep.cc"],
    hdrs = ["lower_sweep.h"],
    deps = [
        ":allocate",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "//ir:statement",
    ],
)

cc_library(
    name = "name_common",
    srcs = ["name_common.cc"],
    hdrs = ["name_common.h"],
    deps = [
        ":straight_line",
        "//ir:expr",
        "//ir:index",
        "//ir:statement",
        "//passes/simplify:count",
    ],
)

cc_library(
    name = "place_caches",
    srcs = ["place_caches.cc"],
    hdrs = ["place_caches.h"],
    deps = [
        ":lower_fill",
        "//ir:diagnostic",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:statement",
        "//ir:target",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "plan_kernels",
    srcs = ["plan_kernels.cc"],
    hdrs = ["plan_kernels.h"],
    deps = [
        ":apply_plan",
        ":balance",
        ":default_plan",
        ":default_skew",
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
        "//ir:statement",
        "//ir:target",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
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
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "traffic",
    srcs = ["traffic.cc"],
    hdrs = ["traffic.h"],
    visibility = [
        "//api:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":allocate",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "//passes/simplify:count",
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
        "//ir:statement",
        "//ir:target",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "default_skew",
    srcs = ["default_skew.cc"],
    hdrs = ["default_skew.h"],
    deps = [
        ":cpu_model",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/simplify:count",
    ],
)

cc_library(
    name = "shorten_loops",
    srcs = ["shorten_loops.cc"],
    hdrs = ["shorten_loops.h"],
    deps = [
        ":straight_line",
        "//ir:expr",
        "//ir:index",
        "//ir:plan",
        "//ir:statement",
        "//ir:target",
        "//passes/simplify:count",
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

cc_library(
    name = "cpu_model",
    hdrs = ["cpu_model.h"],
    deps = ["//ir:target"],
)

cc_library(
    name = "occupancy",
    hdrs = ["occupancy.h"],
    visibility = [
        "//api:__subpackages__",
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//ir:target"],
)

cc_library(
    name = "gpu_model",
    srcs = ["gpu_model.cc"],
    hdrs = ["gpu_model.h"],
    visibility = [
        "//api:__subpackages__",
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":occupancy",
        ":traffic",
        "//ir:expr",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "//passes/simplify:count",
    ],
)

cc_library(
    name = "straight_line",
    hdrs = ["straight_line.h"],
    deps = [
        "//ir:expr",
        "//ir:statement",
    ],
)
