load("@rules_cc//cc:defs.bzl", "cc_test")
load("//tools:lamina_library.bzl", "lamina_library")
load("//tools:python_test.bzl", "python_test")

C99 = [
    "-std=c99",
    "-pedantic",
]

LARGE = [
    "--shape",
    "100,200",
]

lamina_library(
    name = "decay",
    src = "decay.stencil",
    flags = [
        "--dtype",
        "float64",
    ],
)

lamina_library(
    name = "serial",
    src = "decay.stencil",
    flags = LARGE,
    openmp = False,
)

# Manual, because the build environment has no nvcc.
lamina_library(
    name = "on_gpu",
    src = "decay.stencil",
    flags = LARGE,
    tags = ["manual"],
    target = "cuda",
)

cc_test(
    name = "decay_test",
    size = "small",
    srcs = ["decay_test.c"],
    copts = C99,
    deps = [":decay"],
)

[
    cc_test(
        name = other + "_link_test",
        size = "small",
        srcs = ["link_test.c"],
        copts = C99,
        local_defines = [
            "OTHER_HEADER='\"tests/embedding/%s.h\"'" % other,
            "OTHER_PROGRAM=%s_program" % other,
        ],
        tags = tags,
        deps = [
            ":decay",
            other,
        ],
    )
    for other, tags in [
        ("serial", []),
        (
            "on_gpu",
            ["manual"],
        ),
    ]
]

python_test(
    name = "source_test",
    size = "medium",
    srcs = ["source_test.py"],
    data = [
        "decay.stencil",
        "decay_test.c",
        "//driver",
    ],
    env = {"LAMINA": "$(rootpath //driver)"},
)
