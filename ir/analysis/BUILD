load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//visibility:public"])

cc_library(
    name = "bounds",
    srcs = ["bounds.cc"],
    hdrs = ["bounds.h"],
    deps = [
        "//ir:expr",
        "//ir:stage",
    ],
)

cc_library(
    name = "evaluate",
    srcs = ["evaluate.cc"],
    hdrs = [
        "arithmetic.h",
        "evaluate.h",
    ],
    deps = [
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "@abseil-cpp//absl/log",
        "@abseil-cpp//absl/log:check",
        "@abseil-cpp//absl/numeric:int128",
    ],
)

cc_library(
    name = "check_bindings",
    srcs = [
        "check_bindings.cc",
        "check_mirrors.cc",
        "check_mirrors.h",
        "check_nests.cc",
        "check_nests.h",
        "self_overlap.cc",
        "self_overlap.h",
    ],
    hdrs = ["check_bindings.h"],
    deps = [
        ":bounds",
        ":evaluate",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:location",
        "//ir:plan",
        "//ir:program",
        "@abseil-cpp//absl/numeric:int128",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "dependence",
    srcs = [
        "dependence.cc",
        "integer_system.cc",
        "integer_system.h",
    ],
    hdrs = ["dependence.h"],
    deps = [
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:plan",
        "//ir:stage",
        "@abseil-cpp//absl/numeric:int128",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "multiples",
    srcs = ["multiples.cc"],
    hdrs = ["multiples.h"],
    deps = ["//ir:index"],
)
