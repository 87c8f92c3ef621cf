# What package.py reads, apart from Lamina itself.
filegroup(
    name = "packages",
    srcs = glob(["*.py"]) + [
        "//:README.md",
        "//:pyproject.toml",
        "//api/c:lamina.h",
        "//third_party:notices",
    ],
    visibility = ["//tests/packages:__pkg__"],
)
