load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools:embed.bzl", "cc_embedded_texts")

cc_library(
    name = "frontend",
    srcs = [
        "declarations.cc",
        "dipoles.cc",
        "dipoles.h",
        "equations.cc",
        "expand_axes.cc",
        "expand_calls.cc",
        "expand_declarations.cc",
        "expand_expressions.cc",
        "expand_statements.cc",
        "expander.cc",
        "expander.h",
        "fields.cc",
        "frontend.cc",
        "iteration.cc",
        "lower.h",
        "modules.cc",
        "modules.h",
        "nests.cc",
        "options.cc",
        "plans.cc",
        "points.cc",
        "reach.cc",
        "reach.h",
        "requirements.cc",
    ],
    hdrs = ["frontend.h"],
    visibility = [
        "//api:__subpackages__",
        "//tests:__subpackages__",
        "//tune:__subpackages__",
    ],
    deps = [
        ":checks",
        ":counts",
        ":defaults",
        ":imports",
        ":library_texts",
        ":messages",
        ":place",
        ":resolve",
        ":syntax",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:index",
        "//ir:location",
        "//ir:plan",
        "//ir:print",
        "//ir:program",
        "//ir:spellings",
        "//ir:target",
        "//ir/analysis:evaluate",
        "@abseil-cpp//absl/functional:function_ref",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "messages",
    srcs = ["suggest.cc"],
    hdrs = [
        "limits.h",
        "suggest.h",
    ],
    visibility = ["//api:__subpackages__"],
    deps = ["@abseil-cpp//absl/strings"],
)

cc_library(
    name = "syntax",
    srcs = [
        "arguments.cc",
        "lexer.cc",
        "lexer.h",
        "parser.cc",
    ],
    hdrs = [
        "arguments.h",
        "parser.h",
        "syntax.h",
    ],
    visibility = ["//tune:__pkg__"],
    deps = [
        ":messages",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:location",
        "//ir:target",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "place",
    srcs = [
        "place.cc",
        "solve.cc",
        "solve.h",
        "term.cc",
    ],
    hdrs = [
        "place.h",
        "term.h",
    ],
    deps = [
        ":messages",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:field_summary",
        "//ir:location",
        "//ir:print",
        "//ir:program",
        "//ir:weights",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
        "@abseil-cpp//absl/strings:str_format",
    ],
)

cc_library(
    name = "resolve",
    srcs = [
        "derivatives.cc",
        "derivatives.h",
        "derived_parameters.cc",
        "resolve.cc",
        "scope.cc",
        "subscripts.cc",
        "subscripts.h",
        "values.cc",
    ],
    hdrs = [
        "derived_parameters.h",
        "resolve.h",
        "scope.h",
        "values.h",
    ],
    deps = [
        ":checks",
        ":counts",
        ":defaults",
        ":messages",
        ":place",
        ":syntax",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:field_summary",
        "//ir:index",
        "//ir:location",
        "//ir:plan",
        "//ir:program",
        "//ir:spellings",
        "//ir:weights",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "counts",
    hdrs = ["counts.h"],
    visibility = [
        "//api:__subpackages__",
        "//driver:__pkg__",
    ],
)

cc_library(
    name = "defaults",
    srcs = ["defaults.cc"],
    hdrs = ["defaults.h"],
    visibility = ["//api:__subpackages__"],
    deps = [
        ":messages",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:location",
        "//ir:program",
        "//ir/analysis:evaluate",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "checks",
    srcs = [
        "checks.cc",
        "places.cc",
    ],
    hdrs = [
        "checks.h",
        "places.h",
    ],
    visibility = ["//api:__subpackages__"],
    deps = [
        ":messages",
        "//ir:diagnostic",
        "//ir:expr",
        "//ir:location",
        "//ir:program",
        "//ir/analysis:evaluate",
        "@abseil-cpp//absl/status",
        "@abseil-cpp//absl/status:statusor",
        "@abseil-cpp//absl/strings",
    ],
)

cc_library(
    name = "imports",
    hdrs = ["imports.h"],
    visibility = [
        "//api:__subpackages__",
        "//tune:__subpackages__",
    ],
)

cc_embedded_texts(
    name = "library_texts",
    srcs = ["//kernels:library"],
    namespace = "lamina::frontend",
    symbol = "kLibraryTexts",
    visibility = ["//driver:__pkg__"],
)
