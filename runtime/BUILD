load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools:embed.bzl", "cc_embedded_text")

package(default_visibility = [
    "//api:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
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
    visibility = ["//codegen:__subpackages__"],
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
