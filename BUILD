# Lamina's targets live in the folders below; `//driver` is the command.

exports_files([
    "README.md",
    "environment.yml",
    "pyproject.toml",
])

# The pages whose examples the tests run.
filegroup(
    name = "documentation",
    srcs = glob([
        "*.md",
        "docs/*.md",
    ]),
    visibility = ["//tests:__subpackages__"],
)
