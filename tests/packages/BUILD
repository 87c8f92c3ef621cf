load("//tools:python_test.bzl", "python_test")

python_test(
    name = "packages_test",
    size = "medium",
    srcs = ["packages_test.py"],
    data = [
        "//:documentation",
        "//driver",
        "//kernels:all",
        "//python:lamina",
        "//tools/packages",
    ],
)
