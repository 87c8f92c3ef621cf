load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools:embed.bzl", "cc_embedded_text")

package(default_visibility = [
    "//api:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
    "//tune:__subpackages__",
])

cc_library(
    name = "abi",
    hdrs = ["lamina_abi.h"],
)

cc_embedded_text(
    name = "abi_text",
    src = "lamina_abi.h",
    namespace = "lamina::runtime",
    symbol = "kAbiText",
    visibility = [
        "//codegen:__subpackages__",
        "//tests:__subpackages__",
    ],
)

cc_library(
    name = "simulation",
    hdrs = ["simulation.h"],
    deps = [
        ":abi",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)

cc_library(
    name = "device",
    srcs = ["device.cc"],
    hdrs = ["device.h"],
    deps = [
        ":abi",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "compiled_simulation",
    srcs = ["compiled_simulation.cc"],
    hdrs = ["compiled_simulation.h"],
    deps = [
        ":abi",
        ":communicator",
        ":device",
        ":exchanger",
        ":gaps",
        ":shared_launches",
        ":simulation",
        "//ir:diagnostic",
        "//ir:program",
        "//runtime/host:host_memory",
        "//runtime/host:machine",
        "//runtime/host:memory_check",
        "//runtime/host:system",
        "//runtime/step",
        "//runtime/step:table",
        "//runtime/step:thread_team",
        "@abseil-cpp//absl/cleanup",
        "@abseil-cpp//absl/log:check",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "load",
    srcs = ["load.cc"],
    hdrs = ["load.h"],
    linkopts = ["-pthread"],
    deps = [
        ":compiled_simulation",
        ":device",
        ":simulation",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "//runtime/cuda:cuda_device",
        "//runtime/cuda:gpu",
        "//runtime/cuda:nvrtc",
        "//runtime/emulator",
        "//runtime/host:compiler",
        "//runtime/host:host_device",
        "//runtime/step:table",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "communicator",
    hdrs = ["communicator.h"],
    deps = [
        ":abi",
        "@abseil-cpp//absl/status",
    ],
)

cc_library(
    name = "exchanger",
    srcs = ["exchanger.cc"],
    hdrs = ["exchanger.h"],
    deps = [
        ":abi",
        ":communicator",
        ":device",
        "//ir:diagnostic",
        "//runtime/host:system",
        "@abseil-cpp//absl/status",
    ],
)

cc_library(
    name = "gaps",
    srcs = ["gaps.cc"],
    hdrs = ["gaps.h"],
    deps = [
        ":abi",
        ":simulation",
        "//ir:diagnostic",
        "//runtime/host:host_memory",
        "@abseil-cpp//absl/status",
    ],
)

cc_library(
    name = "shared_launches",
    srcs = ["shared_launches.cc"],
    hdrs = ["shared_launches.h"],
    deps = [
        ":device",
        "//ir:diagnostic",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)
