load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//api:__subpackages__",
    "//driver:__subpackages__",
])

cc_library(
    name = "array_options",
    srcs = ["array_options.cc"],
    hdrs = ["array_options.h"],
    deps = [
        "//api/flags",
        "//io:file_options",
    ],
)

cc_library(
    name = "described_array",
    srcs = ["described_array.cc"],
    hdrs = ["described_array.h"],
    deps = [
        ":array_options",
        "//api/run:buffers",
        "//io:array",
        "//io:file_format",
        "//io:stated_axis",
        "//io/formats",
        "//io/formats:array_file",
        "//io/formats:raw",
        "//io/segy:reader",
        "//ir:diagnostic",
        "//runtime:abi",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "write_array",
    srcs = ["write_array.cc"],
    hdrs = ["write_array.h"],
    deps = [
        ":described_array",
        "//api/run:buffers",
        "//io:array",
        "//io:file_format",
        "//io:file_options",
        "//io:output_file",
        "//io:stated_axis",
        "//io/formats",
        "//io/formats:array_writer",
        "//io/segy:survey_writer",
        "//io/segy:writer",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "trace_positions",
    srcs = ["trace_positions.cc"],
    hdrs = ["trace_positions.h"],
    deps = [
        "//api:input",
        "//api/run:buffers",
        "//io:array",
        "//ir:diagnostic",
        "//ir:target",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/types:span",
    ],
)
