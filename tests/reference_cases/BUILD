filegroup(
    name = "reference_cases",
    testonly = True,
    srcs = glob([
        "*/*.npy",
        "*/program.stencil",
    ]),
    visibility = ["//tests:__subpackages__"],
)
