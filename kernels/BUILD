package(default_visibility = ["//visibility:public"])

exports_files(glob(["*.stencil"]))

filegroup(
    name = "all",
    srcs = glob(["*.stencil"]),
)
