load("@rules_cc//cc:defs.bzl", "cc_library")

cc_library(
    name = "extract",
    hdrs = [
        "extract_program.h",
        "register_probe.h",
        "report.h",
    ],
    visibility = [
        "//api:__subpackages__",
        "//passes:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//ir:program",
        "//ir:target",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
    ],
)
