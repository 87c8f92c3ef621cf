"""`lamina gradient`, `explain --wrt` and `compile --wrt`."""

import subprocess
from pathlib import Path

import lamina
import numpy as np
import pytest
from shots import SHOT

from checks import assert_close
from command import REFERENCE, WIDE

FRAMES = f"""{SHOT}
field us(save=50)
field image
image += us*u
reduce energy = sum(u**2)
points echo(at=[(105, 155), (200, 325)], interpolation=sinc) = 0.01
inject u.forward += sin(echo)/9
sample echo = u
inject u.forward += tanh(echo*vp/999)/9
sample echo = u.forward
"""


def differentiate(run, text, wrt, *flags, **more):
    """The summary, and the gradients by name."""
    files = [word for name in wrt for word in ("--wrt", f"{name}=out_{name}_gradient.npy")]
    result = run(text, *files, *flags, verb="gradient", **more)
    return result, {name: np.load(run.folder / f"out_{name}_gradient.npy") for name in wrt}


@pytest.fixture
def data(run):
    values = np.random.default_rng(0).standard_normal((150, 14)).astype(np.float32)
    np.save(run.folder / "data.npy", values)
    return values


def test_the_objective_its_gradients_and_the_outputs(run, data):
    flags = ["--observed", "rec=data.npy", "--seed", "rec=data.npy", *REFERENCE]
    result, gradients = differentiate(run, SHOT, ["vp", "src", "f0"], *flags, outputs=["rec"])
    rec = result["rec"].astype(float)
    assert result.summary["objective"] == pytest.approx(
        0.5 * ((rec - data) ** 2).sum() + (rec * data).sum()
    )
    assert result.summary["tape"].keys() >= {"strategy", "bytes", "recomputed_steps", "exact"}
    _, want = lamina.compile(SHOT, "reference").gradient(["vp", "src", "f0"], seed={"rec": rec})
    for name in want:
        assert_close(gradients, {name: want[name]}, 1e-5)


def test_segy_in_and_out(run):
    run(SHOT, "--out", "rec=data.sgy", "--out", "vp=vp.sgy", *REFERENCE)
    flags = ["--observed", "rec=data.sgy", "--set", "f0=14", "--in", "vp=vp.sgy", *REFERENCE]
    files = ["--wrt", "vp=g.sgy", "--wrt", "vp=g.png", "--wrt", "src=s.sgy"]
    _, gradients = differentiate(run, SHOT, ["vp"], *flags, *files)
    back = run(SHOT, "--in", "vp=g.sgy", "--steps", 0, *REFERENCE, outputs=["vp"])
    assert gradients["vp"].any() and np.array_equal(back["vp"], gradients["vp"])


@pytest.mark.parametrize("topology", ["3,1", *["1,3"] * WIDE])
def test_ranks_give_one_ranks_gradient(run, ranks, data, topology):
    np.save(run.folder / "image.npy", np.ones((40, 50)))
    np.save(run.folder / "energy.npy", np.full(150, 1e-3))
    flags = ["--observed", "rec=data.npy", "--observed", "image=image.npy"]
    flags += ["--seed", "energy=energy.npy", "--dtype", "float64", "--threads", 1]
    wrt, more = ["vp", "src", "f0", "b", "us", "echo"], {"inputs": {"us": np.ones((3, 40, 50))}}
    one, want = differentiate(run, FRAMES, wrt, *flags, *REFERENCE, **more)
    more |= {"launcher": ranks(3), "env": {"LAMINA_CXXFLAGS": "-O0"}}
    many, got = differentiate(run, FRAMES, wrt, *flags, "--topology", topology, **more)
    assert many.summary["objective"] == pytest.approx(one.summary["objective"], rel=1e-10)
    for name in wrt:
        assert_close(got, {name: want[name]}, 1e-10)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--observed rec=data.npy", "nothing to differentiate"),
        ("--wrt vp=out_g.npy", "no objective"),
        ("--wrt vp --seed rec=data.npy", "has no file"),
        ("--wrt vq=out_g.npy --seed rec=data.npy", "'vq', which is no field"),
        ("--wrt vp=out_g.npy --seed rek=data.npy", "did you mean 'rec'"),
        (
            "--wrt vp=out_g.npy --seed u=data.npy",
            "shape (150, 14), but that output has shape (40, 50)",
        ),
        ("--wrt rec.coordinates=out_g.npy --seed rec=data.npy", "sets positions"),
        ("--wrt f0=out_g.png --seed rec=data.npy", "one number"),
        ("--wrt vp=data.npy --seed rec=data.npy", "data.npy"),
        ("--wrt vp=out_g.npy --out u=out_g.npy --seed rec=data.npy", "the same file"),
        ("--wrt vp=out_g.npy --seed rec=data.npy --memory 1M", "the least possible is --memory"),
        ("--wrt vp=out_g.npy --seed rec=data.npy --memory much", "such as 512M"),
        ("--wrt vp=out_g.npy --seed rec=data.npy --scratch nowhere", "'nowhere'"),
        ("--wrt vp=out_g.npy --seed rec=data.npy --every 0", "--every cannot be 0"),
        ("--wrt vp=out_g.npy --seed rec=data.npy --tape-bits 4", "16 or 8"),
    ],
)
def test_bad_input_is_refused(run, data, flags, words):
    assert words in run.refusal(SHOT, *flags.split(), *REFERENCE, verb="gradient")
    assert not run.leftovers() and np.array_equal(np.load(run.folder / "data.npy"), data)


def test_a_full_scratch_disk_leaves_nothing(run, data):
    (run.folder / "scratch").mkdir()
    flags = ["--wrt", "vp=out_g.npy", "--seed", "rec=data.npy", "--shape", "400,400", *REFERENCE]
    flags += ["--memory", "150M", "--scratch", "scratch"]
    small_files = ("bash", "-c", 'trap "" XFSZ; ulimit -f 4000; exec "$@"', "bash")
    assert "cannot keep the tape" in run.refusal(
        SHOT, *flags, verb="gradient", launcher=small_files
    )
    assert not run.leftovers() and not list((run.folder / "scratch").iterdir())


def test_generated_source_gives_the_gradient_to_a_c_caller(run):
    files = run(SHOT, "--wrt", "vp", "--wrt", "src", "-o", ".", verb="compile").summary["files"]
    strict = ["c++", "-Wall", "-Wextra", "-Werror", "-I."]
    caller = Path(__file__).absolute().with_name("caller.c")
    sources = [file for file in files if file.endswith(".cc")]
    for words in (
        [*strict, "-x", "c", "-std=c99", "-pedantic", "-c", caller],
        [*strict, "-std=c++17", "-march=native", "-fopenmp", *sources, "caller.o"],
    ):
        subprocess.run(words, cwd=run.folder, check=True)
    printed = subprocess.check_output("./a.out", cwd=run.folder).split()
    inputs = {"vp": np.full((56, 58), 1500), "src": np.eye(150)[3], "shape": (40, 50)}
    _, want = lamina.compile(SHOT, "reference").gradient(
        ["vp", "src"], observed={"rec": 0}, **inputs
    )
    got = dict(zip(want, np.split(np.array(printed, float), [56 * 58]), strict=True))
    for name in want:
        assert_close(got, {name: want[name].ravel()}, 1e-4)
