load("//tools:python_test.bzl", "python_test")

SUPPORT = [
    "command.py",
    "conftest.py",
    "moving_shot.py",
    "random_wave.py",
    "random_workflow.py",
]

exports_files(
    SUPPORT,
    visibility = ["//tests:__subpackages__"],
)

[
    python_test(
        name = test.removesuffix(".py"),
        size = "medium",
        srcs = [test] + SUPPORT,
        data = [
            "//:documentation",
            "//driver",
        ],
        env = {"LAMINA": "$(rootpath //driver)"},
        imports = ["."],
    )
    for test in glob(["*_test.py"])
]
