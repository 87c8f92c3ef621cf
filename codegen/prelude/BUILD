load("//tools:embed.bzl", "cc_embedded_text")

package(default_visibility = [
    "//codegen:__subpackages__",
    "//tests:__subpackages__",
])

# The parts of generated source that are the same for every program.
PRELUDES = {
    "cpu": "kCpuText",
    "device_ops": "kDeviceOpsText",
    "gpu_copy": "kGpuCopyText",
    "gpu_memory": "kGpuMemoryText",
    "gpu_tensors": "kGpuTensorsText",
    "gpu_vector": "kGpuVectorText",
    "host_boxes": "kHostBoxesText",
    "host_clip": "kHostClipText",
    "host_exchange": "kHostExchangeText",
    "host_points": "kHostPointsText",
    "host_reduce": "kHostReduceText",
    "host_tiled_parts": "kHostTiledPartsText",
    "host_cpu": "kHostCpuText",
    "host_gpu": "kHostGpuText",
    "host_math": "kHostMathText",
    "host_program": "kHostProgramText",
    "host_state": "kHostStateText",
    "host_tensors": "kHostTensorsText",
    "host_tiles": "kHostTilesText",
    "lanes": "kLanesText",
    "narrow_cpu": "kNarrowCpuText",
    "narrow_gpu": "kNarrowGpuText",
    "narrow_types": "kNarrowTypesText",
    "scalars": "kScalarsText",
}

[
    cc_embedded_text(
        name = name + "_text",
        src = name + ".inc",
        namespace = "lamina::codegen",
        symbol = symbol,
    )
    for name, symbol in PRELUDES.items()
]
