load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//passes:__subpackages__",
    "//tests:__subpackages__",
])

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
        ":allocate",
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
        ":size_chunks",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "//ir:statement",
        "//passes/simplify:count",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "lower_sweep",
    srcs = ["lower_sweep.cc"],
    hdrs = ["lower_sweep.h"],
    deps = [
        ":allocate",
        ":lower_pieces",
        "//ir:cut",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "//ir:statement",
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
    name = "find_arguments",
    srcs = ["find_arguments.cc"],
    hdrs = ["find_arguments.h"],
    deps = [
        ":allocate",
        "//ir:expr",
        "//ir:index",
        "//ir:plan",
        "//ir:stage",
        "//ir:statement",
    ],
)

cc_library(
    name = "lower_program",
    srcs = ["lower_program.cc"],
    hdrs = ["lower_program.h"],
    deps = [
        ":lower_kernel",
        "//ir:diagnostic",
        "//ir:kernel",
        "//ir:stage",
        "//ir:statement",
        "//passes/plan:plan_kernels",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "bind_sizes",
    srcs = ["bind_sizes.cc"],
    hdrs = ["bind_sizes.h"],
    deps = [
        "//ir:cut",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
    ],
)

cc_library(
    name = "lower_pieces",
    srcs = ["lower_pieces.cc"],
    hdrs = ["lower_pieces.h"],
    deps = [
        "//ir:cut",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "//ir:statement",
    ],
)

cc_library(
    name = "size_chunks",
    srcs = ["size_chunks.cc"],
    hdrs = ["size_chunks.h"],
    deps = [
        "//ir:index",
        "//ir:plan",
        "//ir:statement",
        "//ir:target",
        "//passes/model:occupancy",
    ],
)

cc_library(
    name = "read_device_scalars",
    srcs = ["read_device_scalars.cc"],
    hdrs = ["read_device_scalars.h"],
    deps = [
        ":find_arguments",
        "//ir:device_scalars",
        "//ir:expr",
        "//ir:index",
        "//ir:stage",
        "//ir:statement",
    ],
)

cc_library(
    name = "merge_launches",
    srcs = ["merge_launches.cc"],
    hdrs = ["merge_launches.h"],
    deps = [
        ":find_arguments",
        "//ir:expr",
        "//ir:index",
        "//ir:plan",
        "//ir:stage",
        "//ir:statement",
        "//passes/stages:stage_queries",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "place_barriers",
    srcs = ["place_barriers.cc"],
    hdrs = ["place_barriers.h"],
    deps = [
        "//ir:index",
        "//ir:statement",
    ],
)
