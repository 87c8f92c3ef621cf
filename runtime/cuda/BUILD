load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = [
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "architecture",
    srcs = ["architecture.cc"],
    hdrs = ["architecture.h"],
    visibility = [
        "//api:__subpackages__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//ir:diagnostic",
        "//ir:target",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "nvrtc_library",
    srcs = ["nvrtc_library.cc"],
    hdrs = ["nvrtc_library.h"],
    linkopts = ["-ldl"],
    deps = [
        "//ir:diagnostic",
        "//runtime/host:system",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@cuda//:headers",
        "@cuda//:toolkit_location",
    ],
)

cc_library(
    name = "nvrtc",
    srcs = ["nvrtc.cc"],
    hdrs = ["nvrtc.h"],
    visibility = [
        "//api:__subpackages__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":nvrtc_library",
        "//ir:diagnostic",
        "//ir:target",
        "//runtime/host:kernel_cache",
        "//runtime/host:system",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@re2",
    ],
)

cc_library(
    name = "context",
    srcs = ["context.cc"],
    hdrs = ["context.h"],
    linkopts = ["-ldl"],
    deps = [
        "//ir:diagnostic",
        "//runtime/host:system",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@cuda//:headers",
    ],
)

cc_library(
    name = "stream",
    srcs = ["stream.cc"],
    hdrs = ["stream.h"],
    deps = [
        ":context",
        ":memory_pool",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@cuda//:headers",
    ],
)

cc_library(
    name = "gpu",
    srcs = ["gpu.cc"],
    hdrs = ["gpu.h"],
    visibility = [
        "//api:__subpackages__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":context",
        ":memory_pool",
        ":stream",
        "//ir:diagnostic",
        "//ir:target",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@cuda//:headers",
    ],
)

cc_library(
    name = "launch_timer",
    srcs = ["launch_timer.cc"],
    hdrs = ["launch_timer.h"],
    deps = [
        ":context",
        ":stream",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@cuda//:headers",
    ],
)

cc_library(
    name = "cuda_device",
    srcs = ["cuda_device.cc"],
    hdrs = ["cuda_device.h"],
    deps = [
        ":context",
        ":gpu",
        ":launch_graph",
        ":launch_timer",
        ":loaded_module",
        ":memory_pool",
        ":stream",
        "//ir:diagnostic",
        "//runtime:abi",
        "//runtime:device",
        "//runtime/host:system",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@cuda//:headers",
    ],
)

cc_library(
    name = "memory_pool",
    srcs = ["memory_pool.cc"],
    hdrs = ["memory_pool.h"],
    deps = [
        ":context",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "launch_graph",
    srcs = ["launch_graph.cc"],
    hdrs = ["launch_graph.h"],
    deps = [
        ":context",
        ":stream",
        "//ir:diagnostic",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/status",
    ],
)

cc_library(
    name = "loaded_module",
    srcs = ["loaded_module.cc"],
    hdrs = ["loaded_module.h"],
    deps = [
        ":context",
        ":gpu",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "gpu_memory",
    srcs = ["gpu_memory.cc"],
    hdrs = ["gpu_memory.h"],
    visibility = [
        "//api:__subpackages__",
        "//runtime:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":context",
        ":gpu",
        ":memory_pool",
        ":stream",
        "//ir:diagnostic",
        "//runtime:abi",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)
