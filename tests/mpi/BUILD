load("//tools:python_test.bzl", "python_test")

[
    python_test(
        name = test.removesuffix(".py"),
        size = "medium",
        srcs = [
            "conftest.py",
            test,
        ],
        data = [
            "//driver",
            "//tests/reference_cases",
            "//tests/workflows:command.py",
            "//tests/workflows:moving_shot.py",
            "//tests/workflows:random_wave.py",
            "//tests/workflows:random_workflow.py",
        ],
        env = {"LAMINA": "$(rootpath //driver)"},
        imports = ["../workflows"],
    )
    for test in glob(["*_test.py"])
]
