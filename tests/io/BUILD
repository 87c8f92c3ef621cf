load("@rules_cc//cc:defs.bzl", "cc_test")

exports_files(
    ["scratch_folder.h"],
    visibility = ["//tests/io/segy:__pkg__"],
)

cc_test(
    name = "io_test",
    size = "small",
    srcs = [
        "npy_test.cc",
        "output_file_test.cc",
        "plot_test.cc",
        "scratch_folder.h",
    ],
    deps = [
        "//io:array",
        "//io:npy",
        "//io:output_file",
        "//io:plot",
        "//io:png",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:status_matchers",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@googletest//:gtest_main",
        "@libpng",
    ],
)
