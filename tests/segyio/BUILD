load("//tools:python_test.bzl", "python_test")

python_test(
    name = "segyio_test",
    size = "small",
    srcs = ["segyio_test.py"],
    data = ["//driver"],
    env = {"LAMINA": "$(rootpath //driver)"},
)
