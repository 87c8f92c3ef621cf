load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//passes:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "stage_queries",
    srcs = ["stage_queries.cc"],
    hdrs = ["stage_queries.h"],
    deps = [
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir/analysis:bounds",
        "//passes/simplify:variation",
    ],
)

cc_library(
    name = "describe",
    srcs = ["describe.cc"],
    hdrs = ["describe.h"],
    deps = [
        "//ir:expr",
        "//ir:print",
        "//ir:program",
        "//ir:stage",
    ],
)

cc_library(
    name = "form_stages",
    srcs = ["form_stages.cc"],
    hdrs = ["form_stages.h"],
    deps = [
        ":cluster_stages",
        ":default_values",
        ":describe",
        ":point_stages",
        ":reductions",
        ":stage_queries",
        "//ir:expr",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/simplify:variation",
        "@abseil-cpp//absl/functional:overload",
    ],
)

cc_library(
    name = "cluster_stages",
    srcs = ["cluster_stages.cc"],
    hdrs = ["cluster_stages.h"],
    deps = [
        ":describe",
        ":keep_overflow",
        ":stage_queries",
        "//ir:expr",
        "//ir:location",
        "//ir:program",
        "//ir:stage",
        "//ir/analysis:bounds",
        "//passes/simplify:variation",
    ],
)

cc_library(
    name = "point_stages",
    srcs = ["point_stages.cc"],
    hdrs = ["point_stages.h"],
    deps = [
        ":describe",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
    ],
)

cc_library(
    name = "default_values",
    srcs = ["default_values.cc"],
    hdrs = ["default_values.h"],
    deps = [
        ":describe",
        ":stage_queries",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
    ],
)

cc_library(
    name = "check_size",
    srcs = ["check_size.cc"],
    hdrs = ["check_size.h"],
    deps = [
        ":stage_queries",
        "//ir:diagnostic",
        "//ir:stage",
        "//passes/simplify:expand_stencils",
        "@abseil-cpp//absl/status",
    ],
)

cc_library(
    name = "drop_unread",
    srcs = ["drop_unread.cc"],
    hdrs = ["drop_unread.h"],
    deps = [
        ":stage_queries",
        "//ir:expr",
        "//ir:stage",
    ],
)

cc_library(
    name = "sample_early",
    srcs = ["sample_early.cc"],
    hdrs = ["sample_early.h"],
    deps = [
        ":stage_queries",
        "//ir:expr",
        "//ir:program",
        "//ir:stage",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "time_levels",
    srcs = ["time_levels.cc"],
    hdrs = ["time_levels.h"],
    deps = [
        ":stage_queries",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "profiles",
    srcs = ["profiles.cc"],
    hdrs = ["profiles.h"],
    deps = [
        ":describe",
        ":stage_queries",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/simplify:as_written",
        "//passes/simplify:count",
        "//passes/simplify:lower_powers",
        "//passes/simplify:outermost",
        "//passes/simplify:variation",
    ],
)

cc_library(
    name = "hoist_invariants",
    srcs = ["hoist_invariants.cc"],
    hdrs = ["hoist_invariants.h"],
    deps = [
        ":describe",
        ":stage_queries",
        "//ir:cut",
        "//ir:expr",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/simplify:choose_stored",
        "//passes/simplify:lower_powers",
        "//passes/simplify:regroup",
        "//passes/simplify:typical",
        "//passes/simplify:variation",
    ],
)

cc_library(
    name = "simplify_values",
    srcs = ["simplify_values.cc"],
    hdrs = ["simplify_values.h"],
    deps = [
        ":stage_queries",
        "//ir:cut",
        "//ir:expr",
        "//ir:program",
        "//ir:stage",
        "//passes/simplify:as_written",
        "//passes/simplify:expand_stencils",
        "//passes/simplify:factorize",
        "//passes/simplify:lower_powers",
        "//passes/simplify:share_reciprocals",
        "//passes/simplify:typical",
    ],
)

cc_library(
    name = "hoist_scalars",
    srcs = ["hoist_scalars.cc"],
    hdrs = ["hoist_scalars.h"],
    deps = [
        ":stage_queries",
        "//ir:expr",
        "//ir:program",
        "//ir:stage",
        "//passes/simplify:count",
        "//passes/simplify:outermost",
        "//passes/simplify:variation",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "infer_bounds",
    srcs = ["infer_bounds.cc"],
    hdrs = ["infer_bounds.h"],
    deps = [
        ":stage_queries",
        "//ir:expr",
        "//ir:stage",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "boundary_stages",
    srcs = ["boundary_stages.cc"],
    hdrs = ["boundary_stages.h"],
    deps = [
        ":describe",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:spellings",
        "//ir:stage",
        "//ir:target",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "reductions",
    srcs = ["reductions.cc"],
    hdrs = ["reductions.h"],
    deps = [
        ":describe",
        ":stage_queries",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:spellings",
        "//ir:stage",
        "//ir:target",
    ],
)

cc_library(
    name = "place_coordinates",
    srcs = ["place_coordinates.cc"],
    hdrs = ["place_coordinates.h"],
    deps = [
        ":stage_queries",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
    ],
)

cc_library(
    name = "fill_halos",
    srcs = ["fill_halos.cc"],
    hdrs = ["fill_halos.h"],
    deps = [
        ":boundary_stages",
        ":stage_queries",
        "//ir:expr",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//ir/analysis:bounds",
        "//passes/simplify:variation",
    ],
)

cc_library(
    name = "name_stages",
    srcs = ["name_stages.cc"],
    hdrs = ["name_stages.h"],
    deps = [
        ":stage_queries",
        "//ir:stage",
    ],
)

cc_library(
    name = "keep_overflow",
    srcs = ["keep_overflow.cc"],
    hdrs = ["keep_overflow.h"],
    deps = [
        "//ir:expr",
        "//ir:program",
        "//ir:target",
    ],
)

cc_library(
    name = "layers",
    srcs = ["layers.cc"],
    hdrs = ["layers.h"],
    deps = ["//ir:program"],
)

cc_library(
    name = "fuse_layers",
    srcs = ["fuse_layers.cc"],
    hdrs = ["fuse_layers.h"],
    deps = [
        ":layers",
        ":stage_queries",
        "//ir:expr",
        "//ir:index",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir/analysis:bounds",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "cut_sweeps",
    srcs = ["cut_sweeps.cc"],
    hdrs = ["cut_sweeps.h"],
    deps = [
        ":layers",
        ":stage_queries",
        "//ir:cut",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "find_skippable",
    srcs = ["find_skippable.cc"],
    hdrs = ["find_skippable.h"],
    deps = [
        ":stage_queries",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/simplify:variation",
    ],
)

cc_library(
    name = "device_scalars",
    srcs = ["device_scalars.cc"],
    hdrs = ["device_scalars.h"],
    deps = [
        ":reductions",
        ":stage_queries",
        "//ir:device_scalars",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/simplify:as_written",
        "@abseil-cpp//absl/strings",
    ],
)
