"""The `lamina` command reads what segyio writes, and segyio reads what it writes."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import segyio
from numpy.testing import assert_allclose, assert_array_equal
from segyio import su

LAMINA = Path(os.environ["LAMINA"]).absolute()

# By SEG-Y's format code. 1 is IBM's floats.
DTYPES = {1: "f4", 2: "i4", 3: "i2", 5: "f4", 6: "f8", 8: "i1", 9: "i8"}
DTYPES |= {10: "u4", 11: "u2", 12: "u8", 16: "u1"}


def model(axes):
    """A program that leaves `vp` as it came, with whatever shape its file has."""
    return f"""
        grid(shape={(3,) * axes}, dtype=float64)
        field vp, twice
        twice = 2*vp
    """


def survey(axes):
    """A program whose positions all come from files."""
    return f"""
        grid(shape={(5,) * axes}, spacing=1000, origin=-2000, dtype=float64)
        field u(time_order=1)
        points src = 1
        points rec
        inject u.forward += src
        sample rec = u
    """


def shot(axes, dt=0.001, steps=20, wave="t"):
    """Each receiver records `wave` plus its own x."""
    source, first, last = (
        "(12.5, 40.125)" if axes == 2 else "(12.5, 30.25, 40.125)",
        "(2.5, 7.25)" if axes == 2 else "(2.5, 10.5, 7.25)",
        "(42.5, 9.25)" if axes == 2 else "(42.5, 20.5, 9.25)",
    )
    return f"""
        grid(shape={(2,) * axes}, spacing=50, dtype=float64)
        time(dt={dt}, steps={steps})
        field u, v
        points src(at=[{source}]) = 1
        points rec(at=line({first}, {last}, 5))
        u = x + {wave}
        inject v += src
        sample rec = u
    """


def playback(dt, steps):
    """`rec` records the two traces of `src`."""
    return f"""
        grid(shape=(2, 2), dtype=float64)
        time(dt={dt}, steps={steps})
        field u
        points src(at=[(0, 0), (1, 1)])
        points rec(at=[(0, 0), (1, 1)])
        u = 0
        inject u += src
        sample rec = u
    """


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def attempt(program, flags):
    Path("p.stencil").write_text(program)
    command = [LAMINA, "run", "p.stencil", "--target", "reference", *flags.split()]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def run(program, flags):
    result = attempt(program, flags)
    assert result.returncode == 0, result.stderr


def refusal(program, flags):
    """The message of a run that must end with status 2 and write nothing."""
    before = set(os.listdir())
    result = attempt(program, flags)
    assert result.returncode == 2, result.stderr
    assert set(os.listdir()) - before <= {"p.stencil"}
    return result.stderr


def write(path, traces, headers=None, *, code=5, endian="big", texts=0, interval=1000):
    spec = segyio.spec()
    spec.format, spec.endian, spec.ext_headers = code, endian, texts
    spec.tracecount, spec.samples = len(traces), range(traces.shape[1])
    with segyio.create(path, spec) as file:
        file.bin.update(hdt=interval)
        for i in range(texts):
            file.text[1 + i] = f"Extended header {i}".ljust(3200)
        for i, trace in enumerate(traces):
            file.header[i] = headers[i] if headers else {}
            file.trace[i] = np.array(trace, DTYPES[code])


def write_cube(path, cube, places=None, **options):
    """Writes the traces at `places`, which are all of them by inline by default."""
    places = places or list(np.ndindex(cube.shape[:2]))
    headers = [{su.iline: 100 + 2 * i, su.xline: 7 + 5 * j} for i, j in places]
    write(path, np.array([cube[place] for place in places]), headers, **options)


def values(shape, code=5):
    """Numbers that the format holds exactly."""
    random, dtype = np.random.default_rng(0), np.dtype(DTYPES[code])
    if dtype.kind == "f":
        return random.integers(-(2**19), 2**19, shape) / 64
    limits = np.iinfo(dtype)
    return random.integers(limits.min, limits.max, shape, dtype, endpoint=True)


def read_model(path, axes):
    run(model(axes), f"--in vp={path} --out vp=out.npy")
    return np.load("out.npy")


def read_positions(axes):
    run(
        survey(axes),
        "--in rec.coordinates=f.sgy --in src.coordinates=f.sgy:source "
        "--out rec.coordinates=rec.npy --out src.coordinates=src.npy",
    )
    return np.load("rec.npy"), np.load("src.npy")


def scaled(file, field, scalar_field=su.scalco):
    scalars = file.attributes(scalar_field)[:].astype(float)
    return file.attributes(field)[:] * np.abs(scalars) ** np.sign(scalars)


@pytest.mark.parametrize("endian", ["big", "little"])
@pytest.mark.parametrize("code", DTYPES)
def test_reads_every_format(code, endian):
    cube = values((3, 4, 11), code)
    write_cube("f.sgy", cube, code=code, endian=endian)
    assert_array_equal(read_model("f.sgy", 3), cube.astype(float))


def test_reads_ibm_floats_as_segyio_does():
    random = np.random.default_rng(1)
    write("f.sgy", random.normal(size=(4, 500)) * 10 ** random.uniform(-30, 30, (4, 500)), code=1)
    with segyio.open("f.sgy", ignore_geometry=True) as file:
        assert_array_equal(read_model("f.sgy", 2), file.trace.raw[:])


@pytest.mark.parametrize("endian", ["big", "little"])
@pytest.mark.parametrize("texts", [1, 3])
def test_skips_extended_text_headers(texts, endian):
    cube = values((3, 4, 40))  # A text header is as long as eight of these traces.
    write_cube("f.sgy", cube, texts=texts, endian=endian)
    assert_array_equal(read_model("f.sgy", 3), cube)


@pytest.mark.parametrize("direction", [1, -1])
def test_reads_a_cube_sorted_by_crossline(direction):
    cube = values((3, 4, 5))
    write_cube("f.sgy", cube, [(i, j) for j in range(4) for i in range(3)][::direction])
    with segyio.open("f.sgy") as file:
        assert file.sorting == segyio.TraceSortingFormat.CROSSLINE_SORTING
    assert_array_equal(read_model("f.sgy", 3), cube)


@pytest.mark.parametrize("name", ["f.sgy", "F.SGY", "f.segy", "f.SegY"])
def test_reads_a_line_with_no_line_numbers(name):
    line = values((6, 9))
    write(name, line)
    assert_array_equal(read_model(name, 2), line)


@pytest.mark.parametrize("endian", ["big", "little"])
@pytest.mark.parametrize("samples", [40_000, 70_000])
def test_reads_long_traces(samples, endian):
    line = values((2, samples))
    write("f.sgy", line, endian=endian)
    assert_array_equal(read_model("f.sgy", 2), line)


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize(
    ("scalar", "factor", "depth_scalar", "depth_factor"),
    [(-100, 0.01, 10, 10), (0, 1, -10, 0.1), (10, 10, 0, 1)],
)
def test_reads_positions(axes, scalar, factor, depth_scalar, depth_factor):
    receivers = np.array([(15, -25, 35), (-45, 55, 65), (75, 85, 0), (15, -25, 35)])
    sources = np.array([(90, 11, 12), (90, 11, 12), (-13, 14, 15), (90, 11, 12)])
    headers = [
        {su.gx: gx, su.gy: gy, su.gelev: -gz, su.sx: sx, su.sy: sy, su.sdepth: sz + 4, su.selev: 4}
        | {su.scalco: scalar, su.scalel: depth_scalar}
        for (gx, gy, gz), (sx, sy, sz) in zip(receivers, sources, strict=True)
    ]
    write("f.sgy", values((4, 3)), headers)
    rec, src = read_positions(axes)
    factors, kept = [factor, factor, depth_factor], [0, 2] if axes == 2 else [0, 1, 2]
    assert_allclose(rec, (receivers * factors)[:, kept], rtol=1e-12)
    # Each source once, in order of first appearance.
    assert_allclose(src, (sources[[0, 2]] * factors)[:, kept], rtol=1e-12)


@pytest.mark.parametrize("axes", [2, 3])
def test_segyio_reads_a_gather(axes):
    run(shot(axes, dt=0.0005), "--out rec=f.sgy --out rec=rec.npy --segy-source src")
    x = np.linspace(2.5, 42.5, 5)
    y, source_y = (np.linspace(10.5, 20.5, 5), 30.25) if axes == 3 else (0, 0)
    with segyio.open("f.sgy") as file:
        assert_array_equal(file.trace.raw[:], np.load("rec.npy").T.astype("f4"))
        assert segyio.dt(file) == 500
        assert_array_equal(file.attributes(su.dt)[:], 500)
        assert_array_equal(file.attributes(su.ns)[:], 20)
        assert_array_equal(file.attributes(su.tracl)[:], [1, 2, 3, 4, 5])
        assert_allclose(scaled(file, su.gx), x)
        assert_allclose(scaled(file, su.gy), y)
        assert_allclose(scaled(file, su.gelev, su.scalel), -np.linspace(7.25, 9.25, 5))
        assert_allclose(scaled(file, su.sx), 12.5)
        assert_allclose(scaled(file, su.sy), source_y)
        assert_allclose(scaled(file, su.sdepth, su.scalel), 40.125)
        offsets = np.hypot(x - 12.5, y - source_y) if axes == 3 else x - 12.5
        assert_allclose(file.attributes(su.offset)[:], offsets, atol=0.5)
        assert b"Lamina" in file.text[0]


def test_a_gather_gives_back_its_positions():
    run(shot(3), "--out rec=f.sgy --out rec.coordinates=first.npy --segy-source src")
    rec, src = read_positions(3)
    assert_allclose(rec, np.load("first.npy"))
    assert_allclose(src, [(12.5, 30.25, 40.125)])


@pytest.mark.parametrize("shape", [(6, 9), (3, 4, 5)])
def test_segyio_reads_a_model(shape):
    np.save("vp.npy", values(shape))
    run(model(len(shape)), "--in vp=vp.npy --out vp=F.SGY --spacing 12.5 --origin 100")
    with segyio.open("F.SGY") as file:
        cube = segyio.tools.cube(file)
        assert_array_equal(cube if len(shape) == 3 else cube.squeeze(), values(shape))
        assert_allclose(file.samples, 100 + 12.5 * np.arange(shape[-1]))
        places = 100 + 12.5 * np.indices(shape[:-1])
        for field, place in zip([su.cdpx, su.cdpy], places, strict=False):
            assert_allclose(scaled(file, field), place.ravel())
    assert_array_equal(read_model("F.SGY", len(shape)), values(shape))


def test_reads_source_traces():
    traces = values((2, 30))
    write("f.sgy", traces, code=1, interval=2000)
    run(playback(0.002, 30), "--in src=f.sgy --out rec=rec.npy")
    assert_array_equal(np.load("rec.npy"), traces.T)


@pytest.mark.parametrize("dt", [0.0013, 0.005])
def test_resamples_an_input(dt):
    def wavelets(t):
        r = np.pi * 15 * (t - np.array([[0.15], [0.22]]))
        return (1 - 2 * r**2) * np.exp(-(r**2))

    write("f.sgy", wavelets(0.004 * np.arange(101)), interval=4000)
    steps = int(0.39 / dt)
    run(playback(dt, steps), "--in src=f.sgy --resample src=0.004 --out rec=rec.npy")
    assert_allclose(np.load("rec.npy"), wavelets(dt * np.arange(steps)).T, atol=2e-4)


def test_resamples_an_output_without_aliasing():
    # At 4 ms, 200 Hz would pass for 50 Hz.
    program = shot(2, dt=0.00070001, steps=601, wave="sin(2*pi*30*t) + sin(2*pi*200*t)")
    run(program, "--out rec=f.sgy --resample rec=0.004")
    with segyio.open("f.sgy") as file:
        assert_allclose(file.samples, 4 * np.arange(106))
        wanted = scaled(file, su.gx)[:, None] + np.sin(2 * np.pi * 30 * file.samples / 1000)
        assert_allclose(file.trace.raw[:][:, 30:-30], wanted[:, 30:-30], atol=2e-4)


@pytest.mark.parametrize("size", [100, 3700, 4000, -1])
def test_refuses_a_truncated_file(size):
    write_cube("f.sgy", values((3, 4, 5)))
    Path("f.sgy").write_bytes(Path("f.sgy").read_bytes()[:size])
    message = refusal(model(3), "--in vp=f.sgy --out vp=out.npy")
    assert "f.sgy" in message
    assert "truncated" in message


@pytest.mark.parametrize(
    ("places", "cause"),
    [
        ([(0, 0), (0, 1), (1, 1)], "no trace at inline 102, crossline 7"),
        ([(0, 0), (0, 1), (0, 1), (1, 1)], "both at inline 100, crossline 12"),
        ([(0, 0), (1, 0), (3, 0)], "inline numbers step unevenly"),
    ],
)
def test_refuses_an_irregular_cube(places, cause):
    write_cube("f.sgy", values((4, 2, 5)), places)
    assert cause in refusal(model(3), "--in vp=f.sgy --out vp=out.npy")


def test_refuses_traces_of_differing_lengths():
    write("f.sgy", values((4, 5)), [{su.ns: count} for count in (5, 4, 5, 5)])
    assert "differ in length" in refusal(model(2), "--in vp=f.sgy --out vp=out.npy")


def test_refuses_a_line_for_a_cube():
    write("f.sgy", values((6, 5)))
    assert "no inline and crossline" in refusal(model(3), "--in vp=f.sgy --out vp=out.npy")


def test_refuses_a_model_of_the_wrong_shape():
    write_cube("f.sgy", values((3, 4, 5)))
    message = refusal(model(3), "--in vp=f.sgy --shape 4,3,5 --out vp=out.npy")
    assert "f.sgy" in message
    assert "(3, 4, 5)" in message


def test_refuses_a_gather_with_the_wrong_number_of_traces():
    write("f.sgy", values((3, 30)))
    assert "f.sgy" in refusal(playback(0.001, 30), "--in src=f.sgy --out rec=rec.npy")


def test_refuses_to_write_too_many_samples():
    assert "65535 samples" in refusal(shot(2, steps=65536), "--out rec=f.sgy")


@pytest.mark.parametrize("dt", [0.0012345, 1e-7, 2])
def test_refuses_to_write_an_interval_that_does_not_fit(dt):
    message = refusal(shot(2, dt=dt), "--out rec=f.sgy --out rec=rec.npy")
    assert "microseconds" in message
    assert "--resample" in message
