load("@rules_cc//cc:defs.bzl", "cc_library", "cc_test")

cc_library(
    name = "small_ir",
    testonly = True,
    hdrs = ["small_ir.h"],
    deps = [
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
    ],
)

cc_test(
    name = "apply_plan_test",
    size = "small",
    srcs = ["apply_plan_test.cc"],
    deps = [
        ":small_ir",
        "//ir:plan",
        "//passes/plan:apply_plan",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "skew_test",
    size = "small",
    srcs = ["skew_test.cc"],
    deps = [
        ":small_ir",
        "//ir:stage",
        "//passes/plan:skew",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "plan_caches_test",
    size = "small",
    srcs = ["plan_caches_test.cc"],
    deps = [
        ":small_ir",
        "//cache",
        "//ir:plan",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "lower_kernel_test",
    size = "small",
    srcs = ["lower_kernel_test.cc"],
    deps = [
        ":small_ir",
        "//ir:print_statements",
        "//passes/lower:allocate",
        "//passes/lower:bind_sizes",
        "//passes/lower:find_arguments",
        "//passes/lower:lower_kernel",
        "//passes/lower:place_barriers",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "optimize_test",
    size = "small",
    srcs = ["optimize_test.cc"],
    deps = [
        ":small_ir",
        "//ir:print_statements",
        "//ir:stage",
        "//ir:statement",
        "//passes/lower:allocate",
        "//passes/optimize:align_vectors",
        "//passes/optimize:bind_tile_bounds",
        "//passes/optimize:flatten_parallel_loops",
        "//passes/optimize:name_bounds",
        "//passes/optimize:name_common",
        "//passes/optimize:share_row_loads",
        "//passes/optimize:shorten_loops",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "partition_test",
    size = "small",
    srcs = ["partition_test.cc"],
    deps = [
        ":small_ir",
        "//ir:stage",
        "//passes/partition:clip",
        "//passes/partition:ranks",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "step_tree_test",
    size = "small",
    srcs = ["step_tree_test.cc"],
    deps = [
        "//ir:print_stages",
        "//ir:program",
        "//passes/extract:form_clusters",
        "//passes/stages:fill_halos",
        "//passes/stages:form_stages",
        "//passes/stages:sample_early",
        "//passes/stages:simplify_values",
        "//passes/stages:time_levels",
        "//tests/support:parse",
        "@googletest//:gtest_main",
    ],
)

cc_test(
    name = "layers_test",
    size = "small",
    srcs = ["layers_test.cc"],
    deps = [
        ":small_ir",
        "//ir:cut",
        "//ir:stage",
        "//passes/stages:cut_sweeps",
        "//passes/stages:find_skippable",
        "//passes/stages:fuse_layers",
        "//passes/stages:stage_queries",
        "@googletest//:gtest_main",
    ],
)
