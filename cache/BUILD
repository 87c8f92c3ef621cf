load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//tests/cache:__pkg__"])

cc_library(
    name = "active_block",
    srcs = ["active_block.cc"],
    hdrs = ["active_block.h"],
    deps = [
        "//ir:index",
        "//ir:plan",
    ],
)

cc_library(
    name = "resolve_request",
    srcs = ["resolve_request.cc"],
    hdrs = [
        "resolve_request.h",
        "source.h",
    ],
    deps = [
        ":active_block",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:location",
        "//ir:plan",
        "//ir:target",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "cache",
    srcs = [
        "plan_caches.cc",
        "temporaries.cc",
        "temporaries.h",
        "window.cc",
        "window.h",
    ],
    hdrs = ["plan_caches.h"],
    visibility = [
        "//passes:__subpackages__",
        "//tests/cache:__pkg__",
        "//tests/passes:__pkg__",
    ],
    deps = [
        ":active_block",
        ":feeding",
        ":resolve_request",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:half_float",
        "//ir:index",
        "//ir:kernel",
        "//ir:plan",
        "//ir:program",
        "//ir:stage",
        "//ir:target",
        "//ir/analysis:multiples",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "feeding",
    srcs = ["feeding.cc"],
    hdrs = ["feeding.h"],
    deps = [
        ":active_block",
        ":resolve_request",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:kernel",
        "//ir:location",
        "//ir:plan",
        "//ir:stage",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)
