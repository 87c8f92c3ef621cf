load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//api:__subpackages__",
    "//driver:__subpackages__",
    "//tests:__subpackages__",
    "//tune:__subpackages__",
])

# Parts of //api:job.
exports_files([
    "bind_inputs.cc",
    "bind_inputs.h",
    "extremes.cc",
    "extremes.h",
    "positions.cc",
    "positions.h",
])

cc_library(
    name = "buffers",
    srcs = ["buffers.cc"],
    hdrs = ["buffers.h"],
    deps = [
        "//io:array",
        "//ir:diagnostic",
        "//ir:half_float",
        "//ir:target",
        "//runtime:abi",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "half_fields",
    srcs = ["half_fields.cc"],
    hdrs = ["half_fields.h"],
    deps = [
        ":buffers",
        "//api:names",
        "//io:array",
        "//ir:diagnostic",
        "//ir:half_float",
        "//ir:program",
        "//ir:target",
        "//runtime:abi",
        "//runtime:simulation",
        "//runtime/host:host_memory",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "pacer",
    hdrs = ["pacer.h"],
)

cc_library(
    name = "preflight",
    srcs = ["preflight.cc"],
    hdrs = ["preflight.h"],
    deps = [
        ":half_fields",
        ":job_warnings",
        "//api:job",
        "//api:names",
        "//api:options",
        "//api:program",
        "//frontend:checks",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "//runtime:communicator",
        "//runtime:device",
        "//runtime/host:memory_check",
        "//runtime/interpreter",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "stopwatch",
    hdrs = ["stopwatch.h"],
)

cc_library(
    name = "field_values",
    srcs = ["field_values.cc"],
    hdrs = ["field_values.h"],
    deps = [
        ":buffers",
        "//api:input",
        "//api:job",
        "//io:array",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:program",
        "//ir/analysis:evaluate",
        "//runtime:abi",
        "@abseil-cpp//absl/status",
    ],
)

cc_library(
    name = "frames",
    srcs = ["frames.cc"],
    hdrs = ["frames.h"],
    deps = [
        "//api:names",
        "//io:array",
        "//ir:expr",
        "//ir:program",
    ],
)

cc_library(
    name = "storage",
    srcs = ["storage.cc"],
    hdrs = ["storage.h"],
    deps = [
        ":buffers",
        ":direct_copies",
        ":field_values",
        ":frames",
        ":half_fields",
        "//api:executable",
        "//api:input",
        "//api:job",
        "//api:names",
        "//api/ranks:decomposition",
        "//io:array",
        "//io:resample",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "//ir/analysis:evaluate",
        "//passes:pipeline",
        "//passes/partition:ranks",
        "//runtime:abi",
        "//runtime:communicator",
        "//runtime:simulation",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "finite_check",
    srcs = ["finite_check.cc"],
    hdrs = ["finite_check.h"],
    deps = [
        ":half_fields",
        ":storage",
        "//api:names",
        "//ir:diagnostic",
        "//ir:location",
        "//ir:program",
        "//ir:target",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "non_finite_scope",
    srcs = ["non_finite_scope.cc"],
    hdrs = ["non_finite_scope.h"],
    deps = ["@abseil-cpp//absl/status"],
)

cc_library(
    name = "growth_check",
    srcs = ["growth_check.cc"],
    hdrs = ["growth_check.h"],
    deps = [
        ":storage",
        "//api:job",
        "//api:names",
        "//io:array",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "job_warnings",
    srcs = ["job_warnings.cc"],
    hdrs = ["job_warnings.h"],
    deps = [
        ":file_warnings",
        "//api:input",
        "//api:job",
        "//api:names",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:location",
        "//ir:program",
        "//ir/analysis:evaluate",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "range_check",
    srcs = ["range_check.cc"],
    hdrs = ["range_check.h"],
    deps = [
        ":storage",
        "//api:job",
        "//api:names",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "//ir/analysis:evaluate",
        "//passes:pipeline",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "file_warnings",
    srcs = ["file_warnings.cc"],
    hdrs = ["file_warnings.h"],
    deps = [
        "//api:job",
        "//io:stated_axis",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:program",
        "//ir/analysis:evaluate",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "lent_array",
    srcs = ["lent_array.cc"],
    hdrs = ["lent_array.h"],
    deps = [
        ":buffers",
        "//io:array",
        "//ir:diagnostic",
        "//runtime:abi",
        "//runtime/cuda:gpu_memory",
        "//runtime/host:host_memory",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
    ],
)

cc_library(
    name = "direct_copies",
    srcs = ["direct_copies.cc"],
    hdrs = ["direct_copies.h"],
    deps = [
        ":buffers",
        ":field_values",
        ":lent_array",
        "//api:input",
        "//api:job",
        "//api:names",
        "//io:array",
        "//ir:diagnostic",
        "//ir:program",
        "//runtime:abi",
        "//runtime:simulation",
        "//runtime/cuda:gpu_memory",
        "@abseil-cpp//absl/status:statusor",
    ],
)
