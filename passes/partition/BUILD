load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//passes:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "clip",
    srcs = ["clip.cc"],
    hdrs = ["clip.h"],
    deps = [
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:stage",
        "//ir:target",
    ],
)

cc_library(
    name = "ranks",
    srcs = ["ranks.cc"],
    hdrs = ["ranks.h"],
    visibility = [
        "//api/run:__pkg__",
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//ir:expr",
        "//ir:kernel",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//passes/plan:plan_kernels",
    ],
)
