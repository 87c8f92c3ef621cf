load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//api:__subpackages__",
    "//driver:__subpackages__",
    "//tests:__subpackages__",
    "//tune:__subpackages__",
])

cc_library(
    name = "outputs",
    srcs = [
        "array_output.cc",
        "outputs.cc",
        "picture_output.cc",
        "segy_output.cc",
        "selected_output.cc",
    ],
    hdrs = [
        "output_writer.h",
        "outputs.h",
    ],
    deps = [
        ":economies",
        ":file_rules",
        ":kept_frames",
        ":selection",
        "//api:execution",
        "//api:input",
        "//api:job",
        "//api:names",
        "//api:program",
        "//api/report:summary",
        "//api/run:buffers",
        "//api/run:half_fields",
        "//api/run:preflight",
        "//io:array",
        "//io:file_format",
        "//io:file_options",
        "//io:output_file",
        "//io:plot",
        "//io/formats",
        "//io/formats:array_writer",
        "//io/segy:writer",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:half_float",
        "//ir:program",
        "//ir:target",
        "//ir/analysis:evaluate",
        "//runtime:abi",
        "//runtime:communicator",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/types:span",
    ],
)

cc_library(
    name = "economies",
    srcs = ["economies.cc"],
    hdrs = ["economies.h"],
    deps = [
        "//api/flags",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "selection",
    srcs = ["selection.cc"],
    hdrs = ["selection.h"],
    deps = [
        ":economies",
        "//api:input",
        "//api:job",
        "//api:names",
        "//frontend:messages",
        "//io:array",
        "//io:file_format",
        "//io:file_options",
        "//io:output_file",
        "//io/formats",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:half_float",
        "//ir:program",
        "//ir:target",
        "//ir/analysis:evaluate",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "file_rules",
    srcs = ["file_rules.cc"],
    hdrs = ["file_rules.h"],
    deps = [
        "//api:job",
        "//api:names",
        "//ir:diagnostic",
        "//ir:program",
        "//runtime:abi",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "file_sizes",
    srcs = ["file_sizes.cc"],
    hdrs = ["file_sizes.h"],
    deps = [
        ":outputs",
        ":selection",
        "//api:explain",
        "//api:job",
        "//api:names",
        "//api:program",
        "//api/run:preflight",
        "//io:file_format",
        "//io/formats",
        "//io/segy:writer",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "gradient_files",
    srcs = ["gradient_files.cc"],
    hdrs = ["gradient_files.h"],
    deps = [
        ":file_rules",
        ":outputs",
        "//api:job",
        "//api:names",
        "//api:program",
        "//api/gradient:subject",
        "//api/run:buffers",
        "//io:file_format",
        "//io:output_file",
        "//ir:diagnostic",
        "//ir:target",
        "//runtime:abi",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "kept_frames",
    srcs = ["kept_frames.cc"],
    hdrs = ["kept_frames.h"],
    deps = [
        "//api/gradient:scratch_file",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/types:span",
    ],
)
