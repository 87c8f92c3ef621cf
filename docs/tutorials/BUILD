# The pages whose commands the tests run.
filegroup(
    name = "tutorials",
    srcs = glob(["*.md"]),
    visibility = ["//tests:__subpackages__"],
)
