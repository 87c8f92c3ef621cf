"""Compiles a `.stencil` program into a library with a C interface.

    lamina_library(
        name = "wave",
        src = "wave.stencil",
        flags = ["--dtype", "float64"],
    )

Dependents include `<package>/wave.h` and call `wave_program()`.
"""

load("@rules_cc//cc:defs.bzl", "cc_library")

def _lamina_source_impl(ctx):
    header, source = ctx.outputs.header, ctx.outputs.source

    # `lamina compile` names its files and its entry point after the program's.
    program = ctx.file.src
    wanted = header.basename.removesuffix(".h") + ".stencil"
    if program.basename != wanted:
        program = ctx.actions.declare_file("%s/%s" % (ctx.label.name, wanted))
        ctx.actions.symlink(output = program, target_file = ctx.file.src)

    ctx.actions.run(
        executable = ctx.executable.lamina,
        arguments = ["compile", program.path, "--quiet", "-o", header.dirname] +
                    [ctx.expand_location(flag, ctx.attr.data) for flag in ctx.attr.flags],
        env = {"LAMINA_VECTOR_BYTES": str(ctx.attr.vector_bytes)},
        inputs = [program] + ctx.files.data,
        outputs = [header, source],
        mnemonic = "LaminaCompile",
        progress_message = "Compiling " + ctx.file.src.short_path,
    )

_lamina_source = rule(
    implementation = _lamina_source_impl,
    attrs = {
        "data": attr.label_list(allow_files = True),
        "flags": attr.string_list(),
        "header": attr.output(),
        # In the "exec" configuration the whole compiler would be built twice.
        "lamina": attr.label(allow_single_file = True, cfg = "target", executable = True),
        "source": attr.output(),
        "src": attr.label(allow_single_file = [".stencil"]),
        "vector_bytes": attr.int(values = [16, 32, 64]),
    },
)

def lamina_library(
        name,
        src,
        target = "cpu",
        flags = [],
        data = [],
        vector_bytes = 16,
        openmp = True,
        arch = "sm_90",
        cuda_home = "/usr/local/cuda",
        copts = [],
        lamina = Label("//driver"),
        **kwargs):
    """A `cc_library` of what `lamina compile` writes.

    Args:
      name: A C identifier: the header is `name.h`, and it declares `name_program()`.
      src: The program.
      target: `cpu` or `cuda`.
      flags: More words for `lamina compile`, which may use `$(location)` of `data`.
      data: Files that `flags` name.
      vector_bytes: The CPU's vector width. Every 64-bit processor has 16; for 32
        or 64, also give `copts` the matching `-march`.
      openmp: Whether CPU code uses threads.
      arch: The GPU to compile for.
      cuda_home: The CUDA toolkit, for nvcc and its runtime library.
      copts: More flags for the C++ compiler, or for nvcc.
      lamina: The command. A cross-compilation needs one that runs where it builds.
      **kwargs: Attributes of every rule, such as `visibility` and `tags`.
    """
    if target not in ["cpu", "cuda"]:
        fail("target must be 'cpu' or 'cuda', not %r" % target)
    if not name.replace("_", "a").isalnum() or name[0].isdigit():
        fail("%r cannot start the name of a C function: use letters, digits and _" % name)
    cuda = target == "cuda"
    header = name + ".h"
    source = name + (".cu" if cuda else ".cc")
    _lamina_source(
        name = name + "_source",
        src = src,
        data = data,
        flags = ["--target", target] + (["--arch", arch] if cuda else []) + flags,
        header = header,
        lamina = lamina,
        source = source,
        vector_bytes = vector_bytes,
        **kwargs
    )
    if not cuda:
        cc_library(
            name = name,
            srcs = [source],
            hdrs = [header],
            copts = [
                "-O2",
                "-ffp-contract=fast",
                "-fno-math-errno",
                "-fopenmp" if openmp else "-Wno-unknown-pragmas",
            ] + copts,
            linkopts = ["-fopenmp"] if openmp else [],
            **kwargs
        )
        return

    native.genrule(
        name = name + "_nvcc",
        srcs = [source, header],
        outs = [name + ".pic.o"],
        cmd = " ".join([
            "'%s/bin/nvcc' -std=c++17 -arch=%s" % (cuda_home, arch),
            "-ftz=true -prec-div=false -Xcompiler -fPIC",
        ] + copts + ["-c $(location %s) -o $@" % source]),
        **kwargs
    )
    cc_library(
        name = name,
        srcs = [name + ".pic.o"],
        hdrs = [header],
        linkopts = [cuda_home + "/lib64/libcudart_static.a", "-ldl", "-lpthread", "-lrt"],
        linkstatic = True,
        **kwargs
    )
