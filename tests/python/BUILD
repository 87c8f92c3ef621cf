load("//tools:python_test.bzl", "python_test")

python_test(
    name = "module_test",
    size = "medium",
    srcs = [
        "picture_test.py",
        "process_test.py",
        "programs.py",
        "refusal_test.py",
        "run_test.py",
        "sharing_test.py",
        "trim_test.py",
        "warning_test.py",
    ],
    data = ["//python:lamina"],
    imports = ["../../python"],
)

python_test(
    name = "dlpack_test",
    size = "small",
    srcs = [
        "dlpack_test.py",
        "gpu_library.py",
    ],
    data = [
        "//python:lamina",
        "//tests/runtime:libfake_driver.so",
    ],
    env = {"LAMINA_CUDA_DRIVER": "$(rootpath //tests/runtime:libfake_driver.so)"},
    imports = ["../../python"],
)

python_test(
    name = "examples_test",
    size = "medium",
    srcs = ["examples_test.py"],
    data = [
        "//:documentation",
        "//examples:fwi.py",
        "//python:lamina",
    ],
    # Other tests share the cores, and threads that wait for one another would crawl.
    env = {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    },
    imports = ["../../python"],
)

exports_files(
    ["pages.py"],
    visibility = ["//tests/frameworks:__pkg__"],
)

python_test(
    name = "tutorials_test",
    size = "medium",
    srcs = [
        "pages.py",
        "tutorials_test.py",
    ],
    data = [
        "//docs/tutorials",
        "//python:lamina",
    ],
    env = {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    },
    imports = ["../../python"],
)
