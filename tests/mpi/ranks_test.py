"""What a user of mpiexec sees: topologies, files, reports and faults."""

import json
import os
import re
import signal
import subprocess
import time

import numpy as np
import pytest
import segyio
from moving_shot import MOVING_SHOT, moving_inputs

from command import EMULATED, LAMINA, REFERENCE, UNOPTIMISED, assert_agree

SHOT = """
grid(shape=(31, 22, 19), spacing=10, space_order=4, dtype=float64, pad={x: 6, z: (0, 6)})
time(dt=0.001, steps=24)
field vp = 2000 + x
field u(time_order=2, outside={z: (odd, zero)})
field us(save=5)
points src(at=[(150, 105, 12)], interpolation=sinc) = ricker(60)
points rec(at=line((0, 100, 20), (300, 110, 20), 31))
u.forward = solve(u.dt2/vp**2 + 1e-4*(pad_x**2 + pad_z**2)*u.dtc - u.laplace, u.forward)
inject u.forward += src*dt**2*vp**2
sample rec = u
us = u
"""

DIFFUSION = """
grid(shape=(40, 12), space_order=8)
time(dt=0.05, steps=4)
field u(time_order=1) = sin(x + y)
u.forward = u + dt*u.laplace
"""


def test_mpi_can_be_given_the_devices_own_memory(run, ranks, monkeypatch):
    monkeypatch.setenv("LAMINA_MPI_DEVICE_POINTERS", "1")
    got = run(DIFFUSION, *EMULATED, outputs=["u"], launcher=ranks(3))
    assert_agree(got, run(DIFFUSION, *REFERENCE, outputs=["u"]), 1e-5)


def exchanges(run, text, topology):
    return run(text, "--topology", topology, verb="explain").summary["exchanges"]


def test_only_what_is_read_is_exchanged(run):
    (exchange,) = exchanges(
        run,
        """grid(shape=(64, 32))
        time()
        field m = x
        field u, v(time_order=1)
        u.forward = m.dx*u[x+2, y] + u[x, y-1] + v
        """,
        "4,4",
    )
    assert exchange["halos"] == [
        {"name": "u", "level": 0, "widths": [[0, 2], [1, 0]], "corners": False}
    ]
    assert exchange["overlaps"]
    assert (exchange["messages"], exchange["bytes"]) == (2, 4 * (2 * 8 + 16))


def test_corners_go_only_where_they_are_read_and_temporaries_never(run):
    text = """grid(shape=(64, 32))
        time()
        options({'cire-mode': 'x'})
        field u, v(time_order=1)
        u.forward = u.dx.dy + v.dx2
        """
    along_y, along_x = exchanges(run, text, "2,2")
    assert [halo["name"] for halo in along_y["halos"]] == ["u"]
    assert {halo["name"]: halo["corners"] for halo in along_x["halos"]} == {"u": True, "v": False}


def test_receivers_and_sources_add_no_exchange(run):
    (exchange,) = exchanges(run, SHOT, "2,2,1")
    assert exchange["halos"][0]["widths"] == [[2, 2]] * 3


def test_time_tiles_survive_decomposition(run):
    kernels = run(SHOT, "--topology", "2,1,1", verb="explain").summary["kernels"]
    assert any("skew(" in (kernel["plan"] or "") for kernel in kernels)


def test_a_written_skew_draws_a_warning_if_z_is_divided(run, ranks):
    text = SHOT + "plan u { skew(steps=2, x=8, y=8) }"
    errors = run(text, "--topology", "1,1,2", launcher=ranks(2)).errors
    assert errors.count("skew is ignored, since the ranks divide z") == 1


def test_a_written_skew_that_ranks_cannot_keep_draws_a_warning(run):
    text = DIFFUSION.replace("time_order=1", "time_order=1, outside={y: periodic}")
    text += "plan u { skew(steps=2, x=8) }"
    assert "skew is ignored" not in run(text, verb="explain").errors
    errors = run(text, "--topology", "2,1", verb="explain").errors
    assert "skew is ignored on several ranks" in errors and "periodic" in errors


@pytest.mark.parametrize(
    ("count", "flags", "topology"),
    [(2, [], [2, 1, 1]), (4, ["--topology", "1,0,2"], [1, 2, 2]), (3, ["--threads", 2], [3, 1, 1])],
)
def test_a_shot_gives_one_report_and_the_same_files(run, ranks, count, flags, topology):
    files = {"outputs": ["u", "u.backward", "us", "rec"]}
    want = run(SHOT, *REFERENCE, **files)
    got = run(SHOT, *flags, launcher=ranks(count), **files)
    assert_agree(got, want, 1e-11)
    assert np.abs(want["rec"]).max() > 1e-3
    assert (got.summary["ranks"], got.summary["topology"]) == (count, topology)
    assert 0 < got.summary["wait_share"] < 1
    assert got.errors == ""


def test_segy_models_and_pictures_are_those_of_one_rank(run, ranks):
    model = np.random.default_rng(0).uniform(1500, 2500, (31, 22, 19)).astype(np.float32)
    segyio.tools.from_array3D(run.folder / "vp.sgy", model)
    names = ["vp.sgy", "u.sgy", "rec.sgy", "vp.png", "us.png"]
    for stem, launcher in [("one", ()), ("four", ranks(4))]:
        flags = [word for name in names for word in ("--out", f"{name[:-4]}={stem}_{name}")]
        if launcher:
            flags += ["--topology", "2,1,2"]
        run(SHOT, "--in", "vp=vp.sgy", *flags, launcher=launcher)
    for name in names:
        one, four = (run.folder / f"{stem}_{name}" for stem in ("one", "four"))
        if name.startswith("vp"):
            assert one.read_bytes() == four.read_bytes(), name
        elif name.endswith(".sgy"):
            with (
                segyio.open(one, ignore_geometry=True) as a,
                segyio.open(four, ignore_geometry=True) as b,
            ):
                np.testing.assert_allclose(b.trace.raw[:], a.trace.raw[:], atol=1e-6)
        else:
            assert four.read_bytes().startswith(b"\x89PNG")


def test_a_movie_is_that_of_one_rank(run, ranks):
    text = "grid(shape=(24, 6)); time(steps=3); field us(save=1); us = x*y - 32*t"
    run(text, *REFERENCE, "--out", "us=one.gif")
    run(text, "--out", "us=two.gif", launcher=ranks(2))
    assert (run.folder / "two.gif").read_bytes() == (run.folder / "one.gif").read_bytes()


def test_ranks_share_a_file_of_any_format(run, ranks):
    model = np.random.default_rng(0).uniform(1500, 2500, (31, 22, 19)).astype(np.float32)
    np.savez(run.folder / "in.npz", vp=model, other=[1])
    names = ["vp.bin", "vp.rsf", "vp.h5", "vp.npz", "vp.csv", "vp.su"]
    for stem, launcher in [("one", ()), ("four", ranks(4))]:
        flags = [word for name in names for word in ("--out", f"vp={stem}_{name}")]
        run(SHOT, "--in", "vp=in.npz:vp", "--steps", "1", *flags, launcher=launcher)
    np.testing.assert_array_equal(np.load(run.folder / "four_vp.npz")["vp"], model)
    for name in names:
        one, four = (run.folder / f"{stem}_{name}" for stem in ("one", "four"))
        assert one.read_bytes() == four.read_bytes(), name


def test_each_rank_writes_its_share_of_a_cut_output(run, ranks):
    # The first rank holds none of the region, and the run stops inside the range.
    text = DIFFUSION + "region r(x=(20, 33), y=(2, 9)); field us(save=2); us = u; stop if t > 0.32"
    flags = ["--steps", 20, "--topology", "3,1", "--out", "us=us.png"]
    flags += ["--out-steps", "us=1:12", "--out-region", "us=r", "--out-bits", "us=16"]
    whole = run(text, "--steps", 20, *REFERENCE, outputs=["us"])["us"]
    got = run(text, *flags, outputs=["us"], launcher=ranks(3))["us"]
    assert (got.shape, got.dtype) == ((3, 13, 7), np.float16)
    np.testing.assert_allclose(got, whole[1:, 20:33, 2:9], atol=1e-3)


def test_regions_thinner_than_the_halo_or_on_one_rank(run, ranks):
    text = (
        DIFFUSION
        + """
        region seam(x=(13, 14))
        region corner(x=(-3, None), y=(0, 2))
        field psi(time_order=1, on=(seam, corner)) = 1
        psi.forward = psi/2 + u.forward.dx
        u.forward += (psi.forward.dx).dy on seam
        reduce least = min(u.forward) on corner
        """
    )
    files = {"outputs": ["u", "psi", "least"]}
    assert_agree(run(text, launcher=ranks(3), **files), run(text, *REFERENCE, **files), 1e-5)


def test_stop_ends_every_rank_at_one_step(run, ranks):
    text = DIFFUSION + "reduce peak = max(abs(u.forward))\nstop if peak < 0.5\n"
    want = run(text, "--steps", 100, *REFERENCE, outputs=["peak"])
    got = run(text, "--steps", 100, outputs=["peak"], launcher=ranks(3))
    assert 1 < got.summary["steps"] == want.summary["steps"] < 100
    assert_agree(got, want, 1e-5)


def refusal(run, text, *flags, **more):
    errors = run.refusal(text, *flags, outputs=["u"], **more)
    assert errors.count("error:") == 1, errors
    assert run.leftovers() == []
    return errors


def test_a_thin_part_is_refused_with_a_topology_that_works(run, ranks):
    errors = refusal(run, DIFFUSION, "--topology", "1,4", launcher=ranks(4))
    assert "3 points thick" in errors
    assert "use --topology 4,1" in errors
    errors = refusal(run, DIFFUSION, "--shape", "9,5", launcher=ranks(3))
    assert "run on 2 ranks with --topology 2,1" in errors
    assert "among 2 ranks" in refusal(run, DIFFUSION, "--topology", "3,1", launcher=ranks(2))


def test_a_fault_that_every_rank_sees_is_reported_once(run, ranks):
    assert "unknown name 'v'" in refusal(run, DIFFUSION + "u = v\n", launcher=ranks(3))
    assert "--shape takes" in refusal(run, DIFFUSION, "--shape", "wide", launcher=ranks(3))
    assert "one rank" in refusal(run, DIFFUSION, *REFERENCE, launcher=ranks(2))
    unstable = refusal(run, DIFFUSION, "--dt", 9, "--steps", 200, launcher=ranks(3))
    assert "'u' stopped being finite" in unstable


def test_a_fault_on_the_last_rank_ends_them_all(run, ranks):
    u = np.zeros((40, 12))
    u[39, 5] = np.nan
    assert "[39, 5]" in refusal(run, DIFFUSION, inputs={"u": u}, launcher=ranks(3))


def each(ranks, words, count=2):
    """Adds `words` to the command, with $R as the rank."""
    return (*ranks(count), "sh", "-c", f'R=$PMI_RANK; exec "$@" {words}', "sh")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--steps $((3 + R))", "differ in their steps"),
        ("--dtype float$((32 + 32*R))", "differ in their options"),
        ("--out u=out_$R.npy", "differ in their outputs"),
        ("--out-bits u=$((16 + 16*R))", "differ in their outputs"),
        ("$([ $R = 0 ] || echo --keep-pad)", "differ in their outputs"),
        ("$([ $R = 0 ] || echo --target cuda --emulate)", "differ in their targets"),
        ("$([ $R = 0 ] || echo --in u=u.npy)", "differ in their inputs"),
        ("$([ $R = 0 ] || echo --shape wide)", "--shape takes"),
    ],
)
def test_ranks_with_different_flags_are_refused(run, ranks, words, message):
    np.save(run.folder / "u.npy", np.zeros((40, 12)))
    assert message in refusal(run, DIFFUSION, launcher=each(ranks, words))


def test_ranks_with_different_programs_are_refused(run, ranks):
    (run.folder / "other").mkdir()
    (run.folder / "other/p.stencil").write_text(DIFFUSION.replace("sin", "cos"))
    launcher = (*ranks(2), "sh", "-c", '[ $PMI_RANK = 0 ] || cd other; exec "$@"', "sh")
    assert "differ in their programs" in refusal(run, DIFFUSION, launcher=launcher)


def test_copies_of_an_input_must_hold_the_same_bytes(run, ranks):
    # Ranks 0 and 2 share the reading of one copy, which has three blocks.
    launcher = each(ranks, "--in u=u$((R % 2)).npy", count=3)
    u = np.random.default_rng(0).random((600, 500))
    for copy in ("u0.npy", "u1.npy"):
        np.save(run.folder / copy, u)
    got = run(DIFFUSION, "--steps", 0, outputs=["u"], launcher=launcher)
    np.testing.assert_array_equal(got["u"], u.astype(np.float32))
    (run.folder / "out_u.npy").unlink()
    u[300, 7] += 1e-9
    np.save(run.folder / "u1.npy", u)
    assert "differ in their files for u" in refusal(run, DIFFUSION, launcher=launcher)


FAKE_AFFINITY = """
#include <stdlib.h>
#include <string.h>
int sched_getaffinity(int process, size_t bytes, unsigned long* mask) {
  memset(mask, 0, bytes);
  *mask = strtoul(getenv("CORES"), NULL, 2);
  return 0;
}
"""


def test_ranks_share_the_cores_that_they_are_bound_to(run, ranks, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    build = ["c++", "-shared", "-fPIC", "-x", "c", "-", "-o", run.folder / "cores.so"]
    subprocess.run(build, input=FAKE_AFFINITY, text=True, check=True)

    def threads(*masks):
        # The shell stays as each rank's parent.
        script = f"CORES=$(echo {' '.join(masks)} | cut -d' ' -f$((PMI_RANK + 1)))"
        script += ' LD_PRELOAD=./cores.so "$@"; exit'
        launcher = (*ranks(len(masks)), "sh", "-c", script, "sh")
        return run(DIFFUSION, launcher=launcher).summary["threads"]

    if threads("11111111") < 8:
        pytest.skip("a CPU quota is tighter than these cores")
    assert threads("00000111", "11111000") == 3
    assert threads("00001111", "00001111") == 2


def test_the_memory_of_a_machines_ranks_is_added_up(run, ranks):
    errors = refusal(run, DIFFUSION, "--shape", "2000000,1000000", launcher=ranks(2))
    alone = refusal(run, DIFFUSION, "--shape", "2000000,1000000")
    size = re.search("needs at least (.*) of memory", alone)[1]
    assert f"the 2 ranks on this machine need at least {size} of" in errors


def test_a_program_on_standard_input_reaches_every_rank(ranks):
    done = subprocess.run(
        [*ranks(2), LAMINA, "run", "/dev/stdin", "--json"],
        input=DIFFUSION,
        capture_output=True,
        text=True,
        check=True,
        timeout=60,
    )
    assert json.loads(done.stdout)["ranks"] == 2


def test_without_its_mpi_it_refuses_and_runs_no_copies(run, ranks):
    errors = refusal(run, DIFFUSION, launcher=ranks(2), env={"LAMINA_MPICC": "/no/such/mpicc"})
    assert "cannot load MPI" in errors


def test_another_launchers_ranks_are_refused(run):
    environment = {
        "OMPI_COMM_WORLD_RANK": "0",
        "OMPI_COMM_WORLD_SIZE": "4",
        "LAMINA_MPICC": os.environ["LAMINA_BUILD_ENV"] + "/bin/mpicc",
        "UCX_TLS": "self,sm",
    }
    errors = refusal(run, DIFFUSION, env=environment)
    assert "not the launcher's MPI" in errors and "LAMINA_MPI=off" in errors
    assert run(DIFFUSION, env={**environment, "LAMINA_MPI": "off"}).summary["ranks"] == 1


def test_an_mpicc_whose_own_compiler_is_absent_gets_the_hosts(run, ranks):
    mpicc = run.folder / "mpicc"
    mpich = os.environ["LAMINA_BUILD_ENV"]
    real = f"{mpich}/bin/mpicc -Wl,-rpath,{mpich}/lib"
    mpicc.write_text(f'#!/bin/sh\nMPICH_CC=${{OMPI_CC:-absent-cc}} exec {real} "$@"\n')
    mpicc.chmod(0o755)
    assert run(DIFFUSION, launcher=ranks(2), env={"LAMINA_MPICC": str(mpicc)}).summary["ranks"] == 2


def test_ctrl_c_leaves_no_file(run, ranks):
    text = DIFFUSION + "field us(save=100000)\nus = u\n"
    command = run.command(text, "--steps", 2_000_000_000, outputs=["us"], launcher=ranks(2))
    with subprocess.Popen(command, cwd=run.folder, stdout=subprocess.DEVNULL) as process:
        # Frames are on their way to a shared file.
        while process.poll() is None and not has_frames(run):
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) != 0
    assert run.leftovers() == []


def has_frames(run):
    try:
        return any((run.folder / name).stat().st_size > 0 for name in run.leftovers())
    except FileNotFoundError:
        return False


def test_points_move_from_rank_to_rank_with_their_attributes_and_gradients(run, ranks):
    inputs = moving_inputs()
    flags = ["--set", f"rate={inputs.pop('rate')}", "--seed", "rec=seed.npy"]
    flags += ["--seed", "twice=twice.npy"]
    np.save(run.folder / "seed.npy", np.random.default_rng(1).normal(size=(9, 3)))
    np.save(run.folder / "twice.npy", np.ones((9, 1)))
    wrt = ["gain", "c", "src.size", "rec.a", "rate"]
    flags += [word for name in wrt for word in ("--wrt", f"{name}=by_{name}.npy")]
    more = {"inputs": inputs, "outputs": ["rec", "u"], "verb": "gradient", "env": UNOPTIMISED}
    results = []
    for own, launcher in [(REFERENCE, ()), (("--topology", "2,1"), ranks(2))]:
        results.append(run(MOVING_SHOT, *flags, *own, launcher=launcher, **more))
        results[-1].values |= {name: np.load(run.folder / f"by_{name}.npy") for name in wrt}
    assert_agree(results[1], results[0], 1e-11)
