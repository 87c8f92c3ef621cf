"""What `lamina compile` writes builds with no warning and no Lamina, and links from C."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

LAMINA = Path(os.environ["LAMINA"]).resolve()
HERE = Path(__file__).parent.absolute()
NVCC = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
STRICT = ["-Wall", "-Wextra", "-Werror"]

# What decay.stencil leaves out.
ADJOINT = """
grid(shape=(20, 21, 22), space_order=4, pad={x: 3, z: (0, 3)})
time(dt=0.1, steps=9, direction=backward)
field a(axes=z) = pad_z
field mu(average=harmonic, outside=edge) = 1 + x
field v(time_order=1, staggered=x, outside={z: (odd, zero)})
field us(save=2)
points rec(at=[(1, 2, 0.5)], interpolation=sinc) = 1
v.backward = exp(-a)*(v + dt*mu*v.dz)
inject v.backward += rec*us
"""


def call(folder, *words):
    done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def generate(folder, program, *flags):
    call(folder, LAMINA, "compile", program, "--quiet", "-o", "tests/embedding", *flags)


@pytest.fixture
def caller(tmp_path):
    """Compiles decay_test.c as C, once the header exists."""

    def compile_caller():
        c99 = ["-x", "c", "-std=c99", "-pedantic", "-I."]
        call(tmp_path, "c++", *STRICT, *c99, "-c", HERE / "decay_test.c", "-o", "caller.o")
        return "caller.o"

    return compile_caller


@pytest.mark.parametrize("compiler", ["c++", "clang++"])
def test_a_plain_compiler_builds_it_and_it_runs(tmp_path, caller, compiler):
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    generate(tmp_path, HERE / "decay.stencil", "--dtype", "float64")
    flags = [*STRICT, "-std=c++17", "-march=native", "-Wno-unknown-pragmas"]
    call(tmp_path, compiler, *flags, "tests/embedding/decay.cc", caller(), "-o", "decay")
    call(tmp_path, "./decay")


def test_an_adjoint_has_no_warning(tmp_path):
    (tmp_path / "adjoint.stencil").write_text(ADJOINT)
    generate(tmp_path, "adjoint.stencil")
    flags = [*STRICT, "-std=c++17", "-march=native", "-fopenmp"]
    call(tmp_path, "c++", *flags, "-fno-exceptions", "-c", "tests/embedding/adjoint.cc")
    # A C program links it with no C++ library.
    symbols = (tmp_path / "adjoint.o").read_bytes()
    assert not any(name in symbols for name in (b"__gxx_", b"__cxa_", b"_Znw", b"_ZSt"))


TRAIL = """grid(shape=16, dtype=float64); time(dt=1, steps=4)
param k = 1
series gain = 1 + t
points src(at=[5 + t], attributes={size: x}) = 1
field trail
inject trail += src*src.size*gain
trail *= 2 every 3*k
"""
TRAIL_CALLER = """#include <cstdio>
#include <initializer_list>
#include "tests/embedding/trail.h"
int main() {
  const lamina_program* p = trail_program();
  const double path[] = {1, 1, 2, 9}, other_k = 2;
  lamina_setup setup = *p->defaults;
  lamina_state* s;
  for (int moved = 0; moved < 2; ++moved) {
    if (p->create(&setup, nullptr, &s) || (moved && p->move_points(s, 0, path, 4))) return 1;
    for (const char* name : {"src", "gain", "src.size"}) p->fill_default(s, name);
    lamina_buffer trail;
    if (p->prepare(s, &setup) || p->advance(s, 0, 4) || p->buffer(s, "trail", 0, &trail)) return 1;
    for (int i = 0; i < 10; ++i) std::printf("%g ", static_cast<double*>(trail.data)[i]);
    p->destroy(s);
  }
  setup.parameters = &other_k;
  return p->create(&setup, nullptr, &s) != LAMINA_BAD_ARGUMENT;
}
"""


def test_points_move_by_their_text_or_by_the_callers_path_and_a_period_stays(tmp_path):
    (tmp_path / "trail.stencil").write_text(TRAIL)
    (tmp_path / "main.cc").write_text(TRAIL_CALLER)
    generate(tmp_path, "trail.stencil")
    flags = [*STRICT, "-std=c++17", "-march=native", "-Wno-unknown-pragmas", "-I."]
    call(tmp_path, "c++", *flags, "tests/embedding/trail.cc", "main.cc", "-o", "trail")
    printed = subprocess.check_output([tmp_path / "trail"], text=True)
    assert printed == "0 0 0 0 0 20 20 30 40 0 " + "0 8 6 0 0 0 0 0 0 8 "


@pytest.mark.skipif(NVCC is None, reason="there is no nvcc")
def test_nvcc_builds_it_and_links_it_with_c(tmp_path, caller):
    (tmp_path / "adjoint.stencil").write_text(ADJOINT)
    generate(tmp_path, "adjoint.stencil", "--target", "cuda", "--arch", "sm_90")
    generate(tmp_path, HERE / "decay.stencil", "--target", "cuda", "--arch", "sm_90")
    sources = ["tests/embedding/adjoint.cu", "tests/embedding/decay.cu", caller()]
    flags = [
        "-std=c++17",
        "-arch=sm_90",
        "-Werror=all-warnings",
        "-Xcompiler=-Wall,-Wextra,-Werror",
    ]
    call(tmp_path, NVCC, *flags, *sources, "-o", "decay")
    assert b"decay_kernel_update_absorbed_and_others" in (tmp_path / "decay").read_bytes()
