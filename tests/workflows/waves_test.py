"""Cutting sweeps at layers, fusing the layers' updates, and skipping zeros."""

import os

import numpy as np
import pytest
from random_wave import random_wave, tolerance
from random_workflow import with_time_tiles

from command import CPU, EMULATED, REFERENCE, UNOPTIMISED, WIDE, assert_agree, seeds

DENSE = ("--opt", "skip-zeros=False")
# A GPU skips on a small grid only if it is asked to.
ON_A_GPU = (*EMULATED, "--opt", "skip-zeros=True")


def assert_same(got, want, context=""):
    for name in want.values:
        assert np.array_equal(got[name], want[name]), f"{name}\n{context}"


@pytest.mark.parametrize("seed", seeds(10))
def test_random_waves_agree_with_the_interpreter_and_with_not_skipping(run, seed):
    wave = random_wave(seed)
    env = {"LAMINA_VECTOR_BYTES": str(16 << seed % 3), **(UNOPTIMISED if seed % 4 else {})}
    want = run(wave.text, *wave.flags, *REFERENCE, outputs=wave.outputs)
    for text in filter(None, [wave.text, with_time_tiles(wave, run)]):
        dense, one, three = (
            run(text, *wave.flags, *flags, env=env, outputs=wave.outputs)
            for flags in [DENSE, ("--threads", 1), ("--threads", 3)]
        )
        assert dense.summary["computed_share"] == 1
        assert_agree(dense, want, tolerance(wave), text)
        assert_same(one, dense, text)
        for name in wave.outputs:
            assert one[name].tobytes() == three[name].tobytes(), f"{name}\n{text}"


@pytest.mark.parametrize("seed", seeds(3))
def test_random_waves_on_a_gpu_agree_with_the_interpreter(run, seed):
    wave = random_wave(500 + seed)
    order = {"LAMINA_EMULATE_ORDER": ("forward", "reverse")[seed % 2]}
    got = run(wave.text, *wave.flags, *ON_A_GPU, env=order, outputs=wave.outputs)
    want = run(wave.text, *wave.flags, *REFERENCE, outputs=wave.outputs)
    assert_agree(got, want, tolerance(wave), wave.text)
    # Only an exact comparison sees the faint edge of a wave.
    if WIDE or "LAMINA_SEEDS" in os.environ:
        dense = run(wave.text, *wave.flags, *EMULATED, *DENSE, env=order, outputs=wave.outputs)
        assert_same(got, dense, wave.text)


SHOT = """
grid(shape=(150, 260), space_order=4, pad=12)
time(dt=0.3, steps=20)
field c = 1 + x/300
field u(time_order=2)
points src(at=[(3, 100)]) = ricker(0.2)
region top(x=(0, 12))
region bottom(x=(-12, None))
field b(axes=x) = exp(-pad_x)
field psi, zeta(on=(top, bottom))
psi = b*psi + (b - 1)*u.dx
zeta = b*zeta + (b - 1)*(u.dx2 + psi.dx)
u.forward = (2*u - u.backward + (dt*c)**2*(u.laplace + psi.dx + zeta))/(1 + pad_y)
inject u.forward += src
"""


def kernels(summary):
    return {kernel["name"]: kernel for kernel in summary["kernels"]}


def test_the_interior_costs_what_the_bare_kernel_does(run):
    bare = SHOT.replace(" + psi.dx + zeta))/(1 + pad_y)", "))")
    cut, want = (kernels(run(text, verb="explain").summary)["update_u"] for text in (SHOT, bare))
    assert {"psi", "zeta"} <= set(cut["reads"]) - set(want["reads"])
    costs = [key for key in want if key.startswith(("flops", "bytes"))]
    assert len(costs) == 2
    assert [cut[key] for key in costs] == [want[key] for key in costs]


def test_a_layer_joins_the_sweep_that_reads_it_at_the_same_point(run):
    fused = kernels(run(SHOT, verb="explain").summary)
    assert fused["update_u"]["writes"] == ["u", "zeta"]
    assert "update_zeta" not in fused
    assert fused["update_psi"]["writes"] == ["psi"]
    planned = run(SHOT + "plan zeta { vectorize(y) }\n", verb="explain").summary
    assert "update_zeta" in kernels(planned)


@pytest.mark.parametrize(
    "text",
    [
        SHOT,
        SHOT + "plan u { vectorize(y)\n skew(steps=4, x=16, y=64) }\n",
        SHOT.replace("ricker(0.2)", "where(t < 3, 0, 1)"),
        SHOT.replace("time_order=2", "time_order=2, outside={x: odd, y: edge}"),
        SHOT.replace("steps=20", "steps=20, direction=backward")
        .replace("u.backward", "u.older")
        .replace("u.forward", "u.backward")
        .replace("u.older", "u.forward"),
    ],
    ids=["plain", "tiled", "late", "mirrors", "backward"],
)
def test_a_shot_skips_what_it_has_not_reached(run, text):
    got = run(text, outputs=["u"], env=UNOPTIMISED)
    assert 0.05 < got.summary["computed_share"] < 0.3
    assert np.abs(got["u"]).max() > 1e-3
    assert_same(got, run(text, *DENSE, outputs=["u"], env=UNOPTIMISED))


def test_a_gpu_skips_on_a_large_grid_or_if_asked(run):
    unasked, got = (
        run(SHOT, *flags, "--keep-pad", outputs=["u", "psi"]) for flags in [EMULATED, ON_A_GPU]
    )
    assert unasked.summary["computed_share"] == 1
    assert 0.1 < got.summary["computed_share"] < 0.4
    assert np.abs(got["psi"]).max() > 1e-6
    assert_same(got, unasked)
    large = run(SHOT, *EMULATED, "--shape", "2100,2100", "--steps", 3) if WIDE else got
    assert large.summary["computed_share"] < 0.4


VOLUME = """
grid(shape=(36, 40, 100), space_order=4)
time(dt=0.3, steps=4)
field c = 1 + y/100
field u(time_order=2)
points src(at=[(25, 28, 81)]) = 1
u.forward = 2*u - u.backward + dt**2*u.laplace
inject u.forward += src
"""
TENSOR_PLAN = """
plan u {
  xx = split(x, 16); yy = split(y, 8); zz = split(z, 32); lanes = split(zz, 4)
  reorder(x, y, z, yy, zz, xx, lanes)
  bind({x: BLOCK_Z, y: BLOCK_Y, z: BLOCK_X, yy: THREAD_Y, zz: THREAD_X})
  vectorize(lanes)
  cache(u, index=lanes, double_buffer=True, copy=TENSOR)
}
"""
NESTED = VOLUME.replace("u.laplace", "((c*u.dx).dx + (c*u.dy).dy + (c*u.dz).dz)")
VOLUMES = {
    "tensor copies": VOLUME + TENSOR_PLAN,
    "default plan": VOLUME,
    "windows": NESTED,
    "arrays": NESTED + "options({'cire-mode': 'x|y|z'})",
    "16 bits": VOLUME.replace("time_order=2", "time_order=2, storage=bfloat16"),
    "moving": VOLUME.replace("(25, 28, 81)", "(25 - 20*t, 28, 81)"),
}


@pytest.mark.parametrize("name", VOLUMES if WIDE else list(VOLUMES)[:3])
def test_a_gpu_starts_its_tiles_where_the_box_does(run, name):
    got = run(VOLUMES[name], *ON_A_GPU, outputs=["u"])
    assert got.summary["computed_share"] < 0.7
    assert np.count_nonzero(got["u"]) > 50
    assert_same(got, run(VOLUMES[name], *EMULATED, outputs=["u"]))


@pytest.mark.parametrize("target", [CPU, ON_A_GPU], ids=["cpu", "gpu"])
def test_a_region_gets_the_wave_that_it_copies_from_its_own_level(run, target):
    text = SHOT + "region far(x=(-2, None))\nu.forward = u.forward[x-158, y] on far\n"
    got = run(text, *target, "--keep-pad", outputs=["u"], env=UNOPTIMISED)
    assert np.abs(got["u"][-2:]).max() > 1e-3
    assert_agree(got, run(text, *REFERENCE, "--keep-pad", outputs=["u"]), 1e-5)


def test_a_gpu_sees_a_force_that_is_gone_by_the_end_of_the_step(run):
    text = (
        SHOT
        + """
    field kick, total
    kick = max(9 - (x - 140)**2 - (y - 250)**2, 0) every 3
    total += kick.dx + u
    kick = 0*u
    """.replace("\n    ", "\n")
    )
    got = run(text, *ON_A_GPU, outputs=["total"])
    assert got.summary["computed_share"] < 0.9
    assert_agree(got, run(text, *REFERENCE, outputs=["total"]), 1e-5)


def test_rates_count_only_the_computed_points(run):
    sparse, dense = (run(SHOT, *flags, env=UNOPTIMISED).summary for flags in [(), DENSE])
    for rate in ["gb_per_s", "gflop_per_s"]:
        share = sparse[rate] * sparse["run_seconds"] / (dense[rate] * dense["run_seconds"])
        assert share == pytest.approx(sparse["computed_share"], rel=0.2)


@pytest.mark.parametrize(
    "change",
    [
        ("u(time_order=2)", "u(time_order=2) = 1 + sin(x + y)/2"),
        ("2*u - ", "2*u + 1e-3 - "),
        ("2*u - ", "2*u + where(t > 2, 1e-3, 0) - "),
    ],
    ids=["dense start", "zeros do not stay", "zeros stay only at first"],
)
def test_nothing_is_skipped_that_is_not_zero(run, change):
    text = SHOT.replace(*change)
    got = run(text, outputs=["u"], env=UNOPTIMISED)
    assert got.summary["computed_share"] == 1
    assert_agree(got, run(text, *REFERENCE, outputs=["u"]), 1e-4)


def test_zero_over_zero_is_noticed_far_from_the_wave(run):
    text = SHOT.replace("(1 + pad_y)", "where(x + y > 390, c - c, 1)")
    assert "'u'" in run.attempt(text, env=UNOPTIMISED).errors


def test_a_threshold_trades_a_small_error_for_fewer_points(run):
    text = SHOT.replace("steps=20", "steps=120")
    exact, loose = (
        run(text, *flags, outputs=["u"], env=UNOPTIMISED)
        for flags in [(), ("--opt", "zero-threshold=1e-9")]
    )
    assert loose.summary["computed_share"] < 0.8 * exact.summary["computed_share"]
    assert_agree(loose, exact, 1e-5)
    assert "from 0 to" in run.refusal(text, "--opt", "zero-threshold=-1")


def test_trying_each_way_to_run_changes_no_value(run):
    text = SHOT.replace("steps=20", "steps=400")
    plain = text + "plan psi { vectorize(y) }\n"
    assert_same(*(run(t, "--threads", 2, outputs=["u"], env=UNOPTIMISED) for t in (text, plain)))


def test_trying_narrower_tiles_changes_no_value(run):
    text = """
    grid(shape=(12, 70, 20), space_order=4)
    time(dt=0.1, steps=30)
    field u(time_order=1) = sin(x + y + z)
    u.forward = u + dt*((1 + x/12)*u.dy).dy
    options({'cire-mode': 'y'})
    """.replace("\n    ", "\n")
    got = run(text, "--threads", 2, outputs=["u"], env=UNOPTIMISED)
    assert_agree(got, run(text, *REFERENCE, outputs=["u"]), 1e-5)


def test_the_declared_shape_gives_the_values_of_any_other(run):
    other = SHOT.replace("(150, 260)", "(150, 300)")
    assert_agree(run(SHOT, outputs=["u"]), run(other, "--shape", "150,260", outputs=["u"]), 1e-6)


def source_of(run, text):
    run(text, "-o", ".", verb="compile", env={"LAMINA_VECTOR_BYTES": "32"})
    return (run.folder / "p.cc").read_text()


def test_only_a_sizeable_grid_gets_a_copy_with_constant_strides(run):
    assert "if (kUsualShape) stride_x = 288;" in source_of(run, SHOT)
    assert "kUsualShape" not in source_of(run, SHOT.replace("(150, 260)", "(20, 110)"))


def test_sinc_taps_are_taken_a_vector_at_a_time(run):
    text = SHOT.replace("100)])", "100)], interpolation=sinc)")
    text += "points rec(at=[(5, 5)], interpolation=sinc)\nsample rec = u\n"
    source = source_of(run, text)
    assert source.count("sum(load<f32x8>(&sums[0]))") == 1
    assert "load<f32x8>(&src_weight_y0[" in source


@pytest.mark.parametrize(
    "plan",
    [
        "yy = split(y, 12)\nvectorize(yy)",
        "reorder(y, x)\nvectorize(x)",
        "yy = split(y, 100)\nvectorize(yy)",
    ],
    ids=["short rows", "across rows", "long rows"],
)
def test_unaligned_vectors_round_alike_wherever_a_launch_begins(run, plan):
    text = SHOT.replace("(1 + pad_y)", "(1.01 + pad_x + pad_y)").replace("steps=20", "steps=120")
    text = text.replace("(3, 100)", "(3, 250)") + f"plan u {{\n{plan}\n}}\n"
    dense = run(text, *DENSE, "--threads", 1, outputs=["u"], env=UNOPTIMISED)
    assert_same(run(text, "--threads", 3, outputs=["u"], env=UNOPTIMISED), dense)
