load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "interpreter",
    srcs = [
        "box_expression.cc",
        "box_expression.h",
        "interpreter.cc",
        "nest.cc",
        "nest.h",
        "points.cc",
        "points.h",
        "state.cc",
        "state.h",
    ],
    hdrs = ["interpreter.h"],
    visibility = [
        "//api:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:half_float",
        "//ir:index",
        "//ir:program",
        "//ir:target",
        "//ir/analysis:bounds",
        "//ir/analysis:check_bindings",
        "//ir/analysis:evaluate",
        "//runtime:abi",
        "//runtime:simulation",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)
