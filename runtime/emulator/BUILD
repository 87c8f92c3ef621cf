load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools:embed.bzl", "cc_embedded_text")

package(default_visibility = [
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
])

exports_files(
    ["emulator_abi.h"],
    visibility = ["//tests:__subpackages__"],
)

cc_library(
    name = "emulator_abi",
    hdrs = ["emulator_abi.h"],
)

cc_embedded_text(
    name = "emulator_abi_text",
    src = "emulator_abi.h",
    namespace = "lamina::runtime",
    symbol = "kEmulatorAbiText",
)

cc_library(
    name = "fiber",
    srcs = ["fiber.cc"],
    hdrs = ["fiber.h"],
    deps = ["@abseil-cpp//absl/log:check"],
)

cc_library(
    name = "block_runner",
    srcs = ["block_runner.cc"],
    hdrs = ["block_runner.h"],
    deps = [
        ":emulator_abi",
        ":fiber",
        ":tensor_map",
        "//runtime:abi",
        "//runtime:device",
        "//runtime/host:host_device",
        "//runtime/host:host_memory",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "emulator",
    srcs = ["emulator.cc"],
    hdrs = ["emulator.h"],
    deps = [
        ":block_runner",
        ":emulator_abi",
        ":emulator_abi_text",
        ":tensor_map",
        "//ir:diagnostic",
        "//ir:target",
        "//runtime:abi",
        "//runtime:device",
        "//runtime/host:compiler",
        "//runtime/host:host_device",
        "//runtime/host:host_memory",
        "//runtime/host:system",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "tensor_map",
    srcs = ["tensor_map.cc"],
    hdrs = ["tensor_map.h"],
    deps = [
        "//runtime:abi",
        "//runtime/host:host_device",
        "@abseil-cpp//absl/status",
    ],
)
