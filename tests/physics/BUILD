load("//tools:python_test.bzl", "python_test")

[
    python_test(
        name = test.removesuffix(".py"),
        size = "medium",
        srcs = [
            test,
            "conftest.py",
            "shipped.py",
            "//tests/workflows:command.py",
        ],
        data = [
            "//docs/tutorials",
            "//driver",
            "//kernels:all",
            "//kernels:library",
        ],
        env = {"LAMINA": "$(rootpath //driver)"},
        imports = [
            ".",
            "../workflows",
        ],
    )
    for test in glob(["*_test.py"])
]
