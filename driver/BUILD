load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")
load("//tools:embed.bzl", "cc_embedded_texts")

package(default_visibility = ["//tests/driver:__pkg__"])

alias(
    name = "driver",
    actual = ":lamina",
    visibility = ["//visibility:public"],
)

cc_binary(
    name = "lamina",
    srcs = ["main.cc"],
    visibility = ["//visibility:public"],
    deps = [
        ":command_line",
        ":commands",
        ":request",
        "//api/ranks",
    ],
)

cc_library(
    name = "command_line",
    srcs = ["command_line.cc"],
    hdrs = ["command_line.h"],
    # CLI11 is slow to optimise, and runs once.
    copts = [
        "-O0",
        "-U_FORTIFY_SOURCE",
    ],
    deps = [
        ":flags",
        ":request",
        "//api:version",
        "//api/files:array_options",
        "//api/flags",
        "//api/flags:file_flags",
        "//api/outputs:economies",
        "//api/survey:options",
        "@cli11",
    ],
)

cc_library(
    name = "commands",
    srcs = ["commands.cc"],
    hdrs = ["commands.h"],
    deps = [
        ":convert_command",
        ":format_names",
        ":gradient_run",
        ":held_signals",
        ":kernels",
        ":plot_command",
        ":progress_bar",
        ":request",
        ":survey_run",
        "//api:compile",
        "//api:executable",
        "//api:execution",
        "//api:explain",
        "//api:input",
        "//api:job",
        "//api:program",
        "//api/gradient:explain",
        "//api/gradient:source",
        "//api/outputs",
        "//api/outputs:economies",
        "//api/outputs:file_sizes",
        "//api/ranks",
        "//api/report:devices",
        "//api/report:json",
        "//api/report:limits",
        "//api/report:summary",
        "//api/run:job_warnings",
        "//api/run:preflight",
        "//frontend:counts",
        "//io:file_format",
        "//io:file_options",
        "//io:output_file",
        "//ir:diagnostic",
        "//tune",
        "//tune:json",
        "//tune:report",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "flags",
    srcs = ["flags.cc"],
    hdrs = ["flags.h"],
    deps = [
        ":request",
        "//api:options",
        "//api/flags",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "held_signals",
    hdrs = ["held_signals.h"],
    deps = ["//io:output_file"],
)

cc_library(
    name = "kernels",
    srcs = ["kernels.cc"],
    hdrs = ["kernels.h"],
    deps = [
        ":kernel_texts",
        "//frontend:library_texts",
        "//io:output_file",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
        "@nlohmann_json//:json",
    ],
)

cc_embedded_texts(
    name = "kernel_texts",
    srcs = ["//kernels:all"],
    namespace = "lamina::driver",
    symbol = "kKernelTexts",
)

cc_library(
    name = "progress_bar",
    srcs = ["progress_bar.cc"],
    hdrs = ["progress_bar.h"],
    deps = ["@abseil-cpp//absl/strings:str_format"],
)

cc_library(
    name = "request",
    hdrs = ["request.h"],
    deps = [
        "//api:geometry_files",
        "//api:options",
        "//api/files:array_options",
        "//api/gradient:options",
        "//api/outputs:economies",
        "//api/survey:options",
        "//io:file_options",
    ],
)

cc_library(
    name = "plot_command",
    srcs = ["plot_command.cc"],
    hdrs = ["plot_command.h"],
    deps = [
        ":held_signals",
        ":request",
        "//api:geometry_files",
        "//api/files:array_options",
        "//api/files:described_array",
        "//io:array",
        "//io:file_format",
        "//io:output_file",
        "//io:plot",
        "//io:stated_axis",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "gradient_run",
    srcs = ["gradient_run.cc"],
    hdrs = ["gradient_run.h"],
    deps = [
        ":request",
        "//api:execution",
        "//api:input",
        "//api:job",
        "//api:names",
        "//api:program",
        "//api/gradient:adjoint",
        "//api/gradient:objective",
        "//api/gradient:options",
        "//api/gradient:pullback",
        "//api/gradient:subject",
        "//api/gradient:tape_plan",
        "//api/outputs",
        "//api/outputs:gradient_files",
        "//api/ranks",
        "//api/report:summary",
        "//io:output_file",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "convert_command",
    srcs = ["convert_command.cc"],
    hdrs = ["convert_command.h"],
    deps = [
        ":held_signals",
        ":request",
        "//api/files:array_options",
        "//api/files:described_array",
        "//api/files:write_array",
        "//io:file_format",
        "//io:file_options",
        "//io:output_file",
        "//io/formats",
        "//io/segy:copy",
        "//io/segy:reader",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "format_names",
    srcs = ["format_names.cc"],
    hdrs = ["format_names.h"],
    deps = [
        ":request",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "survey_run",
    srcs = ["survey_run.cc"],
    hdrs = ["survey_run.h"],
    deps = [
        ":gradient_run",
        ":held_signals",
        ":progress_bar",
        ":request",
        "//api:compile",
        "//api:executable",
        "//api:execution",
        "//api:explain",
        "//api:input",
        "//api:program",
        "//api/gradient:adjoint",
        "//api/outputs",
        "//api/ranks",
        "//api/report:summary",
        "//api/survey",
        "//api/survey:explain",
        "//api/survey:run_shots",
        "//api/survey:shot_inputs",
        "//api/survey:shot_runner",
        "//api/survey:survey_files",
        "//api/survey:tally",
        "//io:file_options",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)
