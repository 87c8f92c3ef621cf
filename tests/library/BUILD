load("//tools:python_test.bzl", "python_test")

[
    python_test(
        name = test.removesuffix(".py"),
        size = "medium",
        srcs = [
            test,
            "conftest.py",
            "models.py",
            "//tests/gradients:checks.py",
            "//tests/workflows:command.py",
            "//tests/workflows:moving_shot.py",
        ],
        data = [
            "//driver",
            "//kernels:library",
            "//python:lamina",
        ],
        env = {
            "LAMINA": "$(rootpath //driver)",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        },
        imports = [
            ".",
            "../../python",
            "../gradients",
            "../workflows",
        ],
    )
    for test in glob(["*_test.py"])
]
