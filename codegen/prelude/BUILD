load("//tools:embed.bzl", "cc_embedded_text")

package(default_visibility = [
    "//codegen:__subpackages__",
    "//tests:__subpackages__",
])

# The parts of generated source that are the same for every program.
PRELUDES = {
    "cpu": "kCpuText",
    "cuda_host": "kCudaHostText",
    "device_ops": "kDeviceOpsText",
    "gpu_copy": "kGpuCopyText",
    "gpu_finite": "kGpuFiniteText",
    "gpu_memory": "kGpuMemoryText",
    "gpu_parts": "kGpuPartsText",
    "gpu_shared_launches": "kGpuSharedLaunchesText",
    "gpu_tensors": "kGpuTensorsText",
    "gpu_vector": "kGpuVectorText",
    "gpu_waves": "kGpuWavesText",
    "gradient": "kGradientText",
    "gradient_buffers": "kGradientBuffersText",
    "host_math": "kHostMathText",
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
