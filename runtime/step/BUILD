load("@rules_cc//cc:defs.bzl", "cc_library")
load("//tools:embed.bzl", "cc_embedded_text")

package(default_visibility = [
    "//api:__subpackages__",
    "//codegen:__subpackages__",
    "//runtime:__subpackages__",
    "//tests:__subpackages__",
])

cc_library(
    name = "binomial",
    hdrs = ["binomial.h"],
)

cc_embedded_text(
    name = "binomial_text",
    src = "binomial.h",
    namespace = "lamina::step",
    symbol = "kBinomialText",
)

cc_library(
    name = "table",
    hdrs = [
        "owned_table.h",
        "table.h",
    ],
    deps = ["//runtime:abi"],
)

cc_library(
    name = "step",
    srcs = [
        "box.h",
        "call_kernel.cc",
        "exchange.cc",
        "formulas.cc",
        "launch.cc",
        "memory.cc",
        "merge.cc",
        "points.cc",
        "run.cc",
        "schedule.cc",
        "series.cc",
        "state.cc",
        "state.h",
        "strips.cc",
        "sums.cc",
        "threads.cc",
        "tiles.cc",
        "wave_box.cc",
        "wave_map.h",
        "waves.cc",
    ],
    hdrs = [
        "standalone.h",
        "step.h",
    ],
    deps = [
        ":table",
        "//runtime:abi",
    ],
)

cc_library(
    name = "thread_team",
    srcs = ["thread_team.cc"],
    hdrs = ["thread_team.h"],
    deps = [
        ":step",
        ":table",
    ],
)

# The library as one text, private to the file that `lamina compile` writes.
genrule(
    name = "source",
    # Headers come before their users: do not sort.
    srcs = [
        "table.h",
        "box.h",
        "step.h",
        "state.h",
        "wave_map.h",
        "standalone.h",
    ] + glob(
        ["*.cc"],
        exclude = ["thread_team.cc"],
    ),
    outs = ["source.txt"],
    cmd = """sed -e '/^#include "/d; /LAMINA_RUNTIME_STEP_/d' \\
        -e 's/^namespace lamina::step {/namespace { &/' \\
        -e 's|^}  // namespace lamina::step|}}|' $(SRCS) >$@""",
)

cc_embedded_text(
    name = "source_text",
    src = "source.txt",
    namespace = "lamina::step",
    symbol = "kSourceText",
)
