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
        "//ir:expr",
        "//ir:half_float",
        "//ir:index",
        "//ir:statement",
        "//ir:target",
        "//ir/analysis:multiples",
        "//passes/lower:allocate",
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
    name = "straight_line",
    hdrs = ["straight_line.h"],
    deps = [
        "//ir:expr",
        "//ir:statement",
    ],
)

cc_library(
    name = "flatten_parallel_loops",
    srcs = ["flatten_parallel_loops.cc"],
    hdrs = ["flatten_parallel_loops.h"],
    deps = [
        "//ir:plan",
        "//ir:statement",
    ],
)

cc_library(
    name = "name_bounds",
    srcs = ["name_bounds.cc"],
    hdrs = ["name_bounds.h"],
    deps = [
        "//ir:index",
        "//ir:plan",
        "//ir:statement",
    ],
)

cc_library(
    name = "pin_strides",
    srcs = ["pin_strides.cc"],
    hdrs = ["pin_strides.h"],
    deps = [
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir/analysis:evaluate",
        "//passes/lower:find_arguments",
        "//passes/simplify:count",
    ],
)

cc_library(
    name = "share_row_loads",
    srcs = ["share_row_loads.cc"],
    hdrs = ["share_row_loads.h"],
    deps = [
        ":straight_line",
        "//ir:expr",
        "//ir:half_float",
        "//ir:index",
        "//ir:kernel",
        "//ir:statement",
        "//ir:target",
    ],
)

cc_library(
    name = "sum_in_vectors",
    srcs = ["sum_in_vectors.cc"],
    hdrs = ["sum_in_vectors.h"],
    deps = [
        "//ir:expr",
        "//ir:stage",
        "//ir:statement",
    ],
)

cc_library(
    name = "bind_tile_bounds",
    srcs = ["bind_tile_bounds.cc"],
    hdrs = ["bind_tile_bounds.h"],
    deps = [
        "//ir:expr",
        "//ir:index",
        "//ir:stage",
        "//ir:statement",
    ],
)
