# With this folder as an import root, it is the `lamina` module.
filegroup(
    name = "lamina",
    srcs = glob(["**/*.py"]) + [
        "lamina/py.typed",
        "//api/c:liblamina.so",
    ],
    visibility = ["//visibility:public"],
)
