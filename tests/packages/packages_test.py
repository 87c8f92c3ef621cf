"""The wheel and the tarball, used far from the checkout and the build environment."""

import json
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import numpy as np
import pytest
import ziglang

ROOT = Path.cwd()
ENVIRONMENT = Path(os.environ["LAMINA_BUILD_ENV"])
# Bazel keeps it inside the build environment.
SCRATCH = Path(os.environ["TEST_TMPDIR"]).resolve()
VERSION = tomllib.loads(Path("pyproject.toml").read_text())["project"]["version"]


def run(*command, cwd, **variables):
    """With nothing of the test's environment but its folders and a host compiler."""
    kept = {name: os.environ[name] for name in ("HOME", "TMPDIR", "LAMINA_CACHE_DIR", "PATH")}
    environment = {**kept, "OMP_NUM_THREADS": "1", **variables}
    return subprocess.check_output(command, cwd=cwd, env=environment, text=True)


def loaded_by(*command, cwd):
    """Every library that a command loads. What it runs must be in the cache already."""
    run(*command, cwd=cwd, LD_DEBUG="files", LD_DEBUG_OUTPUT=str(cwd / "loader"))
    log = "".join(path.read_text() for path in cwd.glob("loader.*"))
    return {Path(path).resolve() for path in re.findall("calling init: (.*)", log)}


def from_the_build(libraries):

    return {
        path
        for path in libraries
        if path.is_relative_to(ENVIRONMENT) and not path.is_relative_to(SCRATCH)
    }


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    paths = run(sys.executable, "-B", "tools/packages/package.py", "--built=.", folder, cwd=ROOT)
    return dict(zip(("wheel", "tarball"), paths.splitlines(), strict=True))


@pytest.fixture(scope="module")
def moved(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    run("tar", "-xf", packages["tarball"], cwd=folder)
    return (folder / f"lamina-{VERSION}-linux-x86_64").rename(folder / "moved here")


@pytest.fixture(scope="module")
def venv(packages, tmp_path_factory):
    folder = tmp_path_factory.mktemp("venv")
    run(sys.executable, "-m", "venv", "--without-pip", ".", cwd=folder)
    # NumPy is linked in, so that the test downloads nothing.
    (site,) = folder.glob("lib/python*/site-packages")
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (site / part.name).symlink_to(part)
    pip = [sys.executable, "-m", "pip", "--python", "bin/python"]
    run(*pip, "install", "--no-index", "--no-compile", packages["wheel"], cwd=folder)
    return folder


@pytest.fixture(scope="module")
def gather(tmp_path_factory):
    """What the build's own command makes of the manual's job."""
    folder = tmp_path_factory.mktemp("expected")
    (folder / "lamina").symlink_to(ROOT / "driver/lamina")
    return follow_the_manual(folder, folder)


def follow_the_manual(programs, folder):
    (script,) = [block for block in blocks("install.md", "sh") if "lamina kernels" in block]
    run("sh", "-ec", script, cwd=folder, PATH=f"{programs}:{os.environ['PATH']}")
    assert (folder / "gather.png").read_bytes().startswith(b"\x89PNG")
    values = np.load(folder / "gather.npy")
    assert values.any()
    return values


def test_a_moved_tarball_runs_the_main_job(moved, gather, tmp_path):
    np.testing.assert_array_equal(follow_the_manual(moved / "bin", tmp_path), gather)
    command = [moved / "bin/lamina", "run", "layered_shot.stencil", "--steps=5", "--out=u=u.png"]
    libraries = loaded_by(*command, cwd=tmp_path)
    assert any(path.is_relative_to(moved) for path in libraries)
    assert not from_the_build(libraries)


def test_loads_its_own_hdf5_and_libzip_only_for_their_files(moved, tmp_path):
    values = np.arange(12.0).reshape(3, 4)
    np.savez_compressed(tmp_path / "a.npz", values)
    convert = [moved / "bin/lamina", "convert"]
    lazy = {moved / "lib/liblamina-hdf5.so.310", moved / "lib/liblamina-zip.so.5"}
    assert not lazy & loaded_by(moved / "bin/lamina", "--version", cwd=tmp_path)
    run(*convert, "a.npz", "b.h5", cwd=tmp_path)
    libraries = loaded_by(*convert, "b.h5", "c.npz", cwd=tmp_path)
    assert lazy <= libraries and not from_the_build(libraries)
    np.testing.assert_array_equal(np.load(tmp_path / "c.npz")["data"], values)


def test_does_not_look_for_nvrtc_in_the_build_environment(moved, tmp_path):
    run(moved / "bin/lamina", "kernels", "diffusion_2d", "-o", ".", cwd=tmp_path)
    # It fails on a machine with no CUDA Toolkit.
    script = '"$0" explain diffusion_2d.stencil --target cuda || true'
    assert not from_the_build(loaded_by("sh", "-c", script, moved / "bin/lamina", cwd=tmp_path))


def test_no_file_names_the_build_environment(moved):
    files = [path for path in moved.rglob("*") if path.is_file()]
    key = ENVIRONMENT.name.encode()
    assert files and not [path for path in files if key in path.read_bytes()]


def test_the_library_exports_the_header_and_nothing_else(moved):
    nm = ENVIRONMENT / "bin/x86_64-conda-linux-gnu-nm"
    exported = run(nm, "-Dj", "--defined-only", "lib/liblamina.so", cwd=moved).split()
    declared = re.findall(r"(lamina_\w+)\(", (moved / "include/lamina.h").read_text())
    assert sorted(exported) == sorted(declared)


def test_the_c_example_builds_against_the_tarball(moved, tmp_path):
    (tmp_path / "heat.c").write_text(blocks("c-interface.md", "c")[0])
    # The tests are sure of a compiler only under this name.
    script = 'cc() { c++ -xc -Wall -Werror "$@"; }\n' + blocks("c-interface.md", "sh")[0]
    printed = run("sh", "-ec", script, cwd=tmp_path, LAMINA=str(moved))
    assert printed == blocks("c-interface.md", "text")[0]


def test_the_wheel_has_the_command(venv, gather, tmp_path):
    np.testing.assert_array_equal(follow_the_manual(venv / "bin", tmp_path), gather)
    assert run(venv / "bin/lamina", "--version", cwd=tmp_path) == f"lamina {VERSION}\n"
    assert subprocess.run([venv / "bin/lamina", "kernels", "absent"]).returncode == 2


_SCRIPT = """
import ctypes, json, re, shutil, sys
import numpy

def libraries():
    paths = re.findall(r"/.*[.]so.*", open("/proc/self/maps").read())
    return {path for path in paths if "lib-dynload" not in path}  # Those are Python's own.

# Another C++ library is there first, as it is after importing SciPy or PyTorch.
ctypes.CDLL(sys.argv[1], int(sys.argv[2]))
before = libraries()
import lamina
result = lamina.compile("layered_shot.stencil").run(steps=200)
lamina.plot(result["rec"], "rec.png", title="A gather")
assert lamina.plot(result["rec"][-3:], movie=True).data.startswith(b"GIF89a")
numpy.save("rec.npy", result["rec"])
print(json.dumps([lamina.__version__, lamina.__file__, sorted(libraries() - before)]))
"""


@pytest.mark.parametrize("mode", [os.RTLD_LOCAL, os.RTLD_GLOBAL])
def test_the_wheel_has_the_module(venv, gather, tmp_path, mode):
    run(venv / "bin/lamina", "kernels", "layered_shot", "-o", ".", cwd=tmp_path)
    other = run("c++", "-print-file-name=libstdc++.so.6", cwd=tmp_path).strip()
    printed = run(venv / "bin/python", "-c", _SCRIPT, other, str(mode), cwd=tmp_path)
    version, file, libraries = json.loads(printed)
    assert version == VERSION and Path(file).is_relative_to(venv)
    assert not from_the_build(map(Path, libraries))
    np.testing.assert_array_equal(np.load(tmp_path / "rec.npy"), gather[:200])


def test_the_compiler_extra_serves_where_path_has_no_compiler(venv, gather, tmp_path):
    command = [venv / "bin/lamina", "run", "layered_shot.stencil", "--steps=600", "--threads=2"]
    run(venv / "bin/lamina", "kernels", "layered_shot", "-o", ".", cwd=tmp_path)
    bare = {"PATH": str(venv / "bin"), "HOME": "/absent"}
    refusal = subprocess.run(command, cwd=tmp_path, env=bare, capture_output=True, text=True)
    assert refusal.returncode == 2 and "lamina-stencil[compiler]" in refusal.stderr

    (tmp_path / "ziglang").symlink_to(Path(ziglang.__file__).parent)
    extra = {**bare, "PYTHONPATH": str(tmp_path)}
    report = json.loads(run(*command, "--json", "--out=rec=rec.npy", cwd=tmp_path, **extra))
    assert report["threads"] == 2 and not report["cache_warm"]
    limit = 1e-4 * np.abs(gather).max()
    np.testing.assert_allclose(np.load(tmp_path / "rec.npy"), gather, rtol=0, atol=limit)
    script = "import lamina; print(lamina.compile('grid(8); field f; f = exp(x)').run()['f'][1])"
    printed = run(venv / "bin/python", "-c", script, cwd=tmp_path, **extra)
    assert float(printed) == pytest.approx(np.e)


def test_the_wheel_carries_its_types_and_licences(packages):
    with zipfile.ZipFile(packages["wheel"]) as wheel:
        names = set(wheel.namelist())
    info = f"lamina_stencil-{VERSION}.dist-info"
    linked = re.findall(r"\]\((\S+)\)", (ROOT / "third_party/notices/README.md").read_text())
    assert linked and {"lamina/py.typed", *(f"{info}/licenses/{name}" for name in linked)} <= names


def test_lists_and_copies_every_kernel(moved, tmp_path):
    lamina = moved / "bin/lamina"
    listed = json.loads(run(lamina, "kernels", "--json", cwd=tmp_path))["kernels"]
    shipped = {path.stem: path.read_text() for path in (ROOT / "kernels").glob("*.stencil")}
    assert {kernel["name"] for kernel in listed} == set(shipped)
    for kernel in listed:
        name = kernel["name"]
        run(lamina, "kernels", name, "-o", "new/folder", cwd=tmp_path)
        assert (tmp_path / f"new/folder/{name}.stencil").read_text() == shipped[name]
        assert kernel["summary"] and shipped[name].startswith("# " + kernel["summary"][:30])
    assert run(lamina, "kernels", name, cwd=tmp_path) == shipped[name]

    edited = tmp_path / f"{name}.stencil"
    edited.write_text("# Mine.\n")
    assert subprocess.run([lamina, "kernels", name, "-o", tmp_path]).returncode == 2
    assert edited.read_text() == "# Mine.\n"
