load("@rules_cc//cc:defs.bzl", "cc_library")

package(default_visibility = ["//io:__pkg__"])

cc_library(
    name = "options",
    hdrs = ["options.h"],
)

cc_library(
    name = "parts",
    hdrs = ["parts.h"],
)
