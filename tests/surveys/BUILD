load("//tools:python_test.bzl", "python_test")

# One target, so that its few programs are compiled once.
python_test(
    name = "surveys_test",
    size = "medium",
    srcs = glob(["*.py"]),
    data = [
        "//:documentation",
        "//driver",
        "//python:lamina",
        "//tests/runtime:libfake_driver.so",
        "//tests/workflows:command.py",
    ],
    env = {
        "FAKE_DRIVER": "$(rootpath //tests/runtime:libfake_driver.so)",
        "LAMINA": "$(rootpath //driver)",
    },
    imports = [
        ".",
        "../../python",
        "../workflows",
    ],
)
