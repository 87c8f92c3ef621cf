load("//tools:embed.bzl", "cc_embedded_text")

package(default_visibility = [
    "//codegen:__subpackages__",
    "//tests:__subpackages__",
])

cc_embedded_text(
    name = "device_ops_text",
    src = "device_ops.h",
    namespace = "lamina::codegen",
    symbol = "kDeviceOpsText",
)
