load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//tests:__subpackages__"])

cc_library(
    name = "codegen",
    srcs = ["codegen.cc"],
    hdrs = ["codegen.h"],
    visibility = [
        "//api:__subpackages__",
        "//tests:__subpackages__",
        "//tune:__subpackages__",
    ],
    deps = [
        ":make_table",
        ":names",
        ":print_helpers",
        ":print_kernel",
        ":print_merged_launch",
        ":print_table",
        ":writer",
        "//codegen/prelude:cpu_text",
        "//codegen/prelude:cuda_host_text",
        "//codegen/prelude:device_ops_text",
        "//codegen/prelude:gpu_memory_text",
        "//codegen/prelude:gpu_parts_text",
        "//codegen/prelude:gpu_shared_launches_text",
        "//codegen/prelude:gpu_tensors_text",
        "//codegen/prelude:gpu_vector_text",
        "//codegen/prelude:host_math_text",
        "//codegen/prelude:lanes_text",
        "//codegen/prelude:narrow_cpu_text",
        "//codegen/prelude:narrow_gpu_text",
        "//codegen/prelude:narrow_types_text",
        "//codegen/prelude:scalars_text",
        "//ir:kernel",
        "//ir:program",
        "//ir:statement",
        "//ir:target",
        "//runtime:abi_text",
        "//runtime/step:source_text",
        "//runtime/step:table",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "names",
    srcs = ["names.cc"],
    hdrs = ["names.h"],
    deps = ["@abseil-cpp//absl/strings"],
)

cc_library(
    name = "print_expr",
    srcs = ["print_expr.cc"],
    hdrs = ["print_expr.h"],
    deps = [
        ":names",
        "//ir:expr",
        "//ir:half_float",
        "//ir:index",
        "//ir:plan",
        "//ir:statement",
        "//ir:target",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "print_kernel",
    srcs = ["print_kernel.cc"],
    hdrs = ["print_kernel.h"],
    deps = [
        ":names",
        ":print_expr",
        ":writer",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "@abseil-cpp//absl/log:check",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "writer",
    hdrs = ["writer.h"],
    deps = ["@abseil-cpp//absl/strings"],
)

cc_library(
    name = "formulas",
    srcs = ["formulas.cc"],
    hdrs = ["formulas.h"],
    deps = [
        "//ir:expr",
        "//ir:index",
        "//ir:stage",
        "//ir:statement",
        "//runtime/step:table",
    ],
)

cc_library(
    name = "make_table",
    srcs = ["make_table.cc"],
    hdrs = ["make_table.h"],
    deps = [
        ":formulas",
        "//ir:device_scalars",
        "//ir:expr",
        "//ir:half_float",
        "//ir:index",
        "//ir:kernel",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//runtime/step:table",
        "@abseil-cpp//absl/functional:overload",
    ],
)

cc_library(
    name = "print_table",
    srcs = ["print_table.cc"],
    hdrs = ["print_table.h"],
    deps = [
        ":names",
        ":print_expr",
        ":writer",
        "//ir:program",
        "//ir:target",
        "//ir/analysis:evaluate",
        "//runtime/step:table",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "print_gradient",
    srcs = ["print_gradient.cc"],
    hdrs = ["print_gradient.h"],
    visibility = ["//api:__subpackages__"],
    deps = [
        ":codegen",
        ":names",
        ":print_expr",
        ":writer",
        "//codegen/prelude:gradient_buffers_text",
        "//codegen/prelude:gradient_text",
        "//ir:statement",
        "//ir:target",
        "//runtime/step:binomial_text",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "print_merged_launch",
    srcs = ["print_merged_launch.cc"],
    hdrs = ["print_merged_launch.h"],
    deps = [
        ":print_kernel",
        ":writer",
        "//ir:statement",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "print_helpers",
    srcs = ["print_helpers.cc"],
    hdrs = ["print_helpers.h"],
    deps = [
        ":writer",
        "//codegen/prelude:gpu_copy_text",
        "//codegen/prelude:gpu_finite_text",
        "//codegen/prelude:gpu_waves_text",
        "//ir:statement",
        "@abseil-cpp//absl/strings",
    ],
)
