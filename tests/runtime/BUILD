load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

cc_library(
    name = "fake_driver_state",
    testonly = True,
    hdrs = ["fake_driver.h"],
    visibility = ["//tests/end_to_end:__pkg__"],
    deps = ["@cuda//:headers"],
)

cc_binary(
    name = "libfake_driver.so",
    testonly = True,
    srcs = [
        "fake_driver.cc",
        "fake_driver_for_python.cc",
    ],
    linkshared = True,
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":fake_driver_state",
        "@cuda//:headers",
    ],
)

cc_test(
    name = "runtime_test",
    size = "small",
    srcs = [
        "cuda_test.cc",
        "emulator_test.cc",
        "fixture.cc",
        "fixture.h",
        "host_test.cc",
        "kernel_cache_test.cc",
    ],
    data = [":libfake_driver.so"],
    env = {"FAKE_DRIVER": "$(rootpath :libfake_driver.so)"},
    linkopts = ["-ldl"],
    deps = [
        ":fake_driver_state",
        "//codegen/prelude:device_ops_text",
        "//ir:diagnostic",
        "//ir:program",
        "//ir:target",
        "//runtime:abi",
        "//runtime:compiled_simulation",
        "//runtime:device",
        "//runtime:load",
        "//runtime:simulation",
        "//runtime/cuda:architecture",
        "//runtime/cuda:cuda_device",
        "//runtime/cuda:gpu",
        "//runtime/cuda:nvrtc",
        "//runtime/host:compiler",
        "//runtime/host:control_groups",
        "//runtime/host:host_device",
        "//runtime/host:kernel_cache",
        "//runtime/host:machine",
        "//runtime/host:system",
        "//runtime/step:table",
        "@abseil-cpp//absl/log:check",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:status_matchers",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@cuda//:headers",
        "@googletest//:gtest_main",
    ],
)
