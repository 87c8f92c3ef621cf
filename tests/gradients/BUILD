load("@rules_cc//cc:defs.bzl", "cc_test")
load("//tools:python_test.bzl", "python_test")

exports_files(
    ["checks.py"],
    visibility = ["//tests:__subpackages__"],
)

[
    python_test(
        name = test.removesuffix(".py"),
        size = "medium",
        srcs = [
            test,
            "checks.py",
            "conftest.py",
            "generated.py",
            "random_problem.py",
            "shots.py",
            "//tests/workflows:command.py",
            "//tests/workflows:random_workflow.py",
        ],
        data = [
            "caller.c",
            "emulated_cuda.h",
            "//:documentation",
            "//driver",
            "//kernels:all",
            "//python:lamina",
            "//runtime/emulator:emulator_abi.h",
            "//tests/runtime:libfake_driver.so",
        ],
        env = {
            "FAKE_DRIVER": "$(rootpath //tests/runtime:libfake_driver.so)",
            "LAMINA": "$(rootpath //driver)",
            "OPENBLAS_NUM_THREADS": "1",
        },
        imports = [
            ".",
            "../../python",
            "../workflows",
        ],
    )
    for test in glob(["*_test.py"])
]

cc_test(
    name = "binomial_test",
    size = "small",
    srcs = ["binomial_test.cc"],
    deps = [
        "//api/gradient:binomial",
        "//runtime/step:binomial",
        "@googletest//:gtest_main",
    ],
)
