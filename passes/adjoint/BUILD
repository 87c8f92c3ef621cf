load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//api:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "activity",
    srcs = ["activity.cc"],
    hdrs = ["activity.h"],
    deps = [
        ":differentiate",
        ":question",
        "//ir:expr",
        "//ir:program",
    ],
)

cc_library(
    name = "add_pauses",
    srcs = ["add_pauses.cc"],
    hdrs = ["add_pauses.h"],
    deps = [
        ":activity",
        ":adjoint_programs",
        ":pull_back",
        ":question",
        ":reverse_points",
        "//ir:expr",
        "//ir:location",
        "//ir:program",
    ],
)

cc_library(
    name = "adjoint",
    srcs = ["adjoint.cc"],
    hdrs = ["adjoint.h"],
    deps = [
        ":add_pauses",
        ":adjoint_programs",
        ":fit_levels",
        ":question",
        ":reverse_defaults",
        ":reverse_step",
        ":sum_extremes",
        ":transposer",
        "//ir:program",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "adjoint_programs",
    hdrs = ["adjoint_programs.h"],
    deps = [
        ":question",
        "//ir:expr",
        "//ir:program",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "choose_tape",
    srcs = ["choose_tape.cc"],
    hdrs = ["choose_tape.h"],
    deps = [
        ":adjoint_programs",
        ":declarations",
        ":gather",
        ":pull_back",
        ":versions",
        "//ir:expr",
        "//ir:program",
        "//passes/extract:min_cut",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "declarations",
    srcs = ["declarations.cc"],
    hdrs = ["declarations.h"],
    deps = [
        "//ir:expr",
        "//ir:program",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "differentiate",
    srcs = ["differentiate.cc"],
    hdrs = ["differentiate.h"],
    deps = ["//ir:expr"],
)

cc_library(
    name = "fit_levels",
    srcs = ["fit_levels.cc"],
    hdrs = ["fit_levels.h"],
    deps = [
        ":declarations",
        "//ir:expr",
        "//ir:program",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "gather",
    srcs = ["gather.cc"],
    hdrs = ["gather.h"],
    deps = [
        ":declarations",
        ":question",
        "//ir:expr",
        "//ir:program",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "pull_back",
    srcs = ["pull_back.cc"],
    hdrs = ["pull_back.h"],
    deps = [
        ":activity",
        ":differentiate",
        "//ir:expr",
    ],
)

cc_library(
    name = "question",
    hdrs = ["question.h"],
    deps = [
        "//ir:expr",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "reverse_defaults",
    srcs = ["reverse_defaults.cc"],
    hdrs = ["reverse_defaults.h"],
    deps = [
        ":gather",
        ":pull_back",
        ":reverse_nests",
        ":transposer",
        "//ir:expr",
        "//ir:program",
        "//ir/analysis:bounds",
        "//ir/analysis:evaluate",
    ],
)

cc_library(
    name = "reverse_nests",
    srcs = ["reverse_nests.cc"],
    hdrs = ["reverse_nests.h"],
    deps = [
        ":differentiate",
        ":pull_back",
        ":transposer",
        "//ir:expr",
        "//ir:index",
        "//ir:program",
        "//ir/analysis:evaluate",
    ],
)

cc_library(
    name = "reverse_points",
    srcs = ["reverse_points.cc"],
    hdrs = ["reverse_points.h"],
    deps = [
        ":activity",
        ":adjoint_programs",
        ":declarations",
        ":gather",
        ":pull_back",
        ":transposer",
        ":versions",
        "//ir:expr",
        "//ir:program",
        "//passes/simplify:expand_stencils",
    ],
)

cc_library(
    name = "reverse_step",
    srcs = ["reverse_step.cc"],
    hdrs = ["reverse_step.h"],
    deps = [
        ":activity",
        ":add_pauses",
        ":adjoint_programs",
        ":choose_tape",
        ":gather",
        ":pull_back",
        ":reverse_nests",
        ":reverse_points",
        ":transposer",
        ":versions",
        "//ir:expr",
        "//ir:location",
        "//ir:program",
        "//ir/analysis:bounds",
    ],
)

cc_library(
    name = "sum_extremes",
    srcs = ["sum_extremes.cc"],
    hdrs = ["sum_extremes.h"],
    deps = [
        ":activity",
        ":declarations",
        ":question",
        "//ir:expr",
        "//ir:program",
    ],
)

cc_library(
    name = "tangent",
    srcs = ["tangent.cc"],
    hdrs = ["tangent.h"],
    deps = [
        ":activity",
        ":declarations",
        ":differentiate",
        ":question",
        ":sum_extremes",
        "//ir:expr",
        "//ir:program",
    ],
)

cc_library(
    name = "transposer",
    srcs = ["transposer.cc"],
    hdrs = ["transposer.h"],
    deps = [
        ":activity",
        ":adjoint_programs",
        ":choose_tape",
        ":declarations",
        ":gather",
        ":pull_back",
        ":question",
        ":versions",
        "//ir:expr",
        "//ir:program",
        "//ir:target",
    ],
)

cc_library(
    name = "versions",
    srcs = ["versions.cc"],
    hdrs = ["versions.h"],
    deps = [
        "//ir:expr",
        "//ir:program",
        "//ir/analysis:bounds",
    ],
)
