load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "index",
    srcs = ["index.cc"],
    hdrs = ["index.h"],
    deps = ["@abseil-cpp//absl/strings"],
)

cc_library(
    name = "expr",
    srcs = [
        "expr.cc",
        "traverse.cc",
    ],
    hdrs = [
        "expr.h",
        "stencil.h",
        "traverse.h",
    ],
    deps = [":index"],
)

cc_library(
    name = "half_float",
    hdrs = ["half_float.h"],
    deps = [":target"],
)

cc_library(
    name = "location",
    hdrs = ["location.h"],
)

cc_library(
    name = "diagnostic",
    srcs = ["diagnostic.cc"],
    hdrs = [
        "diagnostic.h",
        "status_macros.h",
    ],
    deps = [
        ":location",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "target",
    hdrs = [
        "scalar_type.h",
        "target.h",
    ],
)

cc_library(
    name = "plan",
    hdrs = [
        "loop.h",
        "plan.h",
    ],
    deps = [
        ":index",
        ":location",
        ":target",
    ],
)

cc_library(
    name = "program",
    srcs = [
        "accesses.cc",
        "name_supply.cc",
    ],
    hdrs = [
        "accesses.h",
        "bindings.h",
        "boundary.h",
        "cluster.h",
        "name_supply.h",
        "program.h",
    ],
    deps = [
        ":expr",
        ":index",
        ":location",
        ":plan",
        ":target",
    ],
)

cc_library(
    name = "stage",
    hdrs = [
        "stage.h",
        "step.h",
        "time_tiles.h",
    ],
    deps = [
        ":expr",
        ":index",
        ":location",
        ":program",
        ":target",
    ],
)

cc_library(
    name = "kernel",
    hdrs = ["kernel.h"],
    deps = [
        ":expr",
        ":index",
        ":plan",
        ":stage",
        ":target",
    ],
)

cc_library(
    name = "statement",
    srcs = ["statement.cc"],
    hdrs = [
        "module.h",
        "statement.h",
    ],
    deps = [
        ":expr",
        ":index",
        ":kernel",
        ":plan",
        ":program",
        ":stage",
        ":target",
    ],
)

cc_library(
    name = "weights",
    srcs = ["weights.cc"],
    hdrs = ["weights.h"],
    deps = ["@abseil-cpp//absl/numeric:int128"],
)

cc_library(
    name = "spellings",
    hdrs = ["spellings.h"],
)

cc_library(
    name = "field_summary",
    hdrs = ["field_summary.h"],
    deps = [
        ":expr",
        ":program",
    ],
)

cc_library(
    name = "print",
    srcs = [
        "expr_printer.cc",
        "expr_printer.h",
        "print.cc",
        "print_plan.cc",
    ],
    hdrs = ["print.h"],
    deps = [
        ":expr",
        ":field_summary",
        ":index",
        ":plan",
        ":program",
        ":spellings",
        ":target",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "verify",
    srcs = ["verify.cc"],
    hdrs = ["verify.h"],
    deps = [
        ":expr",
        ":index",
        ":program",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "print_stages",
    srcs = ["print_stages.cc"],
    hdrs = ["print_stages.h"],
    deps = [
        ":expr",
        ":index",
        ":stage",
        ":target",
        "@abseil-cpp//absl/functional:overload",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "print_statements",
    srcs = ["print_statements.cc"],
    hdrs = ["print_statements.h"],
    deps = [
        ":expr",
        ":index",
        ":print",
        ":print_stages",
        ":program",
        ":stage",
        ":statement",
        ":target",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "cut",
    srcs = ["cut.cc"],
    hdrs = ["cut.h"],
    deps = [
        ":index",
        ":stage",
        "//ir:expr",
    ],
)

cc_library(
    name = "device_scalars",
    hdrs = ["device_scalars.h"],
)
