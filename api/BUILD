load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools:embed.bzl", "cc_embedded_text")

package(default_visibility = [
    "//api:__subpackages__",
    "//driver:__subpackages__",
    "//python:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "buffers",
    srcs = ["buffers.cc"],
    hdrs = ["buffers.h"],
    visibility = [
        "//api/c:__pkg__",
        "//api/tune:__pkg__",
        "//tests/api:__pkg__",
        "//tests/support:__pkg__",
    ],
    deps = [
        "//io:array",
        "//ir:half_float",
        "//ir:target",
        "//runtime:abi",
    ],
)

cc_library(
    name = "compile",
    srcs = ["compile.cc"],
    hdrs = ["compile.h"],
    deps = [
        ":job",
        ":options",
        ":program",
        "//codegen",
        "//io:output_file",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:program",
        "//ir:statement",
        "//ir:target",
        "//passes:pipeline",
        "//runtime/cuda:nvrtc",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "devices",
    srcs = ["devices.cc"],
    hdrs = ["devices.h"],
    deps = [
        "//ir:diagnostic",
        "//ir:target",
        "//runtime:device",
        "//runtime/cuda:gpu",
        "//runtime/host:machine",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "executable",
    srcs = ["executable.cc"],
    hdrs = ["executable.h"],
    deps = [
        ":compile",
        ":job",
        ":options",
        ":program",
        ":stopwatch",
        "//codegen",
        "//ir:diagnostic",
        "//ir:print",
        "//ir:statement",
        "//passes:pipeline",
        "//passes/schedule:traffic",
        "//runtime:communicator",
        "//runtime:load",
        "//runtime:simulation",
        "//runtime/interpreter",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "execution",
    srcs = ["execution.cc"],
    hdrs = ["execution.h"],
    deps = [
        ":buffers",
        ":executable",
        ":finite_check",
        ":frames",
        ":half_fields",
        ":input",
        ":job",
        ":names",
        ":pacer",
        ":preflight",
        ":stopwatch",
        ":storage",
        ":summary",
        "//io:array",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "//passes:pipeline",
        "//runtime:abi",
        "//runtime:simulation",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "explain",
    srcs = [
        "explain.cc",
        "explain_text.cc",
    ],
    hdrs = ["explain.h"],
    deps = [
        ":compile",
        ":decomposition",
        ":job",
        ":program",
        ":sizes",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:half_float",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:print",
        "//ir:program",
        "//ir:spellings",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "//passes:pipeline",
        "//passes/extract:report",
        "//passes/schedule:occupancy",
        "//passes/schedule:traffic",
        "//runtime:communicator",
        "//runtime:device",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "half_fields",
    srcs = ["half_fields.cc"],
    hdrs = ["half_fields.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":buffers",
        ":names",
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
    name = "input",
    srcs = ["input.cc"],
    hdrs = ["input.h"],
    deps = [
        ":buffers",
        "//io:array",
        "//io:npy",
        "//io/segy:reader",
        "//ir:diagnostic",
        "//ir:target",
        "//runtime:abi",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "job",
    srcs = [
        "bind_inputs.cc",
        "bind_inputs.h",
        "job.cc",
    ],
    hdrs = ["job.h"],
    deps = [
        ":buffers",
        ":input",
        ":names",
        ":options",
        ":program",
        "//frontend:defaults",
        "//io:array",
        "//io:resample",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir:target",
        "//ir/analysis:check_bindings",
        "//ir/analysis:evaluate",
        "//runtime:communicator",
        "//runtime:compiled_simulation",
        "//runtime/host:machine",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "json",
    srcs = ["json.cc"],
    hdrs = ["json.h"],
    deps = [
        ":devices",
        ":explain",
        ":options",
        ":summary",
        "//api/tune:report",
        "//ir:kernel",
        "//ir:plan",
        "//ir:stage",
        "//ir:target",
        "//passes/extract:report",
        "@nlohmann_json//:json",
    ],
)

cc_library(
    name = "limits",
    srcs = ["limits.cc"],
    hdrs = ["limits.h"],
    deps = [
        ":devices",
        ":limits_probe_text",
        ":program",
        ":summary",
        "//ir:diagnostic",
        "//ir:target",
        "//runtime/cuda:gpu",
        "//runtime/host:compiler",
        "//runtime/host:host_memory",
        "//runtime/host:kernel_cache",
        "//runtime/host:machine",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_embedded_text(
    name = "limits_probe_text",
    src = "limits_probe.inc",
    namespace = "lamina::api",
    symbol = "kLimitsProbeText",
    visibility = ["//visibility:private"],
)

cc_library(
    name = "names",
    srcs = ["names.cc"],
    hdrs = ["names.h"],
    deps = [
        "//frontend:messages",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:program",
        "//ir:target",
        "//ir/analysis:evaluate",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "options",
    hdrs = ["options.h"],
    deps = ["//ir:target"],
)

cc_library(
    name = "outputs",
    srcs = [
        "outputs.cc",
        "picture_output.cc",
        "segy_output.cc",
    ],
    hdrs = [
        "output_writer.h",
        "outputs.h",
    ],
    deps = [
        ":buffers",
        ":execution",
        ":job",
        ":names",
        ":preflight",
        ":program",
        ":summary",
        "//io:array",
        "//io:npy",
        "//io:output_file",
        "//io:plot",
        "//io:png",
        "//io/segy:reader",
        "//io/segy:writer",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:program",
        "//ir:target",
        "//ir/analysis:evaluate",
        "//runtime:abi",
        "//runtime:communicator",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "pacer",
    hdrs = ["pacer.h"],
    visibility = ["//tests/api:__pkg__"],
)

cc_library(
    name = "preflight",
    srcs = ["preflight.cc"],
    hdrs = ["preflight.h"],
    deps = [
        ":half_fields",
        ":job",
        ":names",
        ":options",
        ":program",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "//runtime:communicator",
        "//runtime:compiled_simulation",
        "//runtime:device",
        "//runtime/host:machine",
        "//runtime/interpreter",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "program",
    srcs = ["program.cc"],
    hdrs = ["program.h"],
    deps = [
        ":options",
        ":stopwatch",
        "//frontend",
        "//frontend:defaults",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "//passes:pipeline",
        "//passes/extract",
        "//runtime:communicator",
        "//runtime/cuda:architecture",
        "//runtime/cuda:gpu",
        "//runtime/host:machine",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "sizes",
    srcs = ["sizes.cc"],
    hdrs = ["sizes.h"],
    visibility = [
        "//api/tune:__pkg__",
        "//tests/api:__pkg__",
    ],
    deps = [
        "//ir:index",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir:target",
        "//ir/analysis:evaluate",
        "//passes/schedule:traffic",
    ],
)

cc_library(
    name = "stopwatch",
    hdrs = ["stopwatch.h"],
    visibility = [
        "//api/tune:__pkg__",
        "//tests/api:__pkg__",
    ],
)

cc_library(
    name = "summary",
    srcs = ["summary.cc"],
    hdrs = ["summary.h"],
    deps = [
        ":devices",
        ":executable",
        ":job",
        ":options",
        ":program",
        ":sizes",
        "//ir:program",
        "//ir:statement",
        "//ir:target",
        "//ir/analysis:evaluate",
        "//passes:pipeline",
        "//passes/schedule:traffic",
        "//runtime:simulation",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "decomposition",
    srcs = ["decomposition.cc"],
    hdrs = ["decomposition.h"],
    deps = [
        ":job",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:program",
        "//ir:stage",
        "//ir:statement",
        "//ir/analysis:evaluate",
        "//runtime:communicator",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "field_values",
    srcs = ["field_values.cc"],
    hdrs = ["field_values.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":buffers",
        ":input",
        ":job",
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
    visibility = ["//visibility:private"],
    deps = [
        ":names",
        "//io:array",
        "//ir:expr",
        "//ir:program",
    ],
)

cc_library(
    name = "storage",
    srcs = ["storage.cc"],
    hdrs = ["storage.h"],
    visibility = ["//visibility:private"],
    deps = [
        ":buffers",
        ":decomposition",
        ":executable",
        ":field_values",
        ":frames",
        ":half_fields",
        ":input",
        ":job",
        ":names",
        "//io:array",
        "//io:resample",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "//passes:pipeline",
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
    visibility = ["//visibility:private"],
    deps = [
        ":half_fields",
        ":names",
        ":storage",
        "//ir:diagnostic",
        "//ir:location",
        "//ir:program",
        "//ir:target",
        "//runtime:abi",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "version",
    hdrs = ["version.h"],
)

cc_library(
    name = "ranks",
    srcs = ["ranks.cc"],
    hdrs = ["ranks.h"],
    deps = [
        ":executable",
        ":job",
        ":program",
        "//ir:diagnostic",
        "//ir:program",
        "//runtime:abi",
        "//runtime:communicator",
        "//runtime/mpi",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)
