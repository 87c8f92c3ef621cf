"""Inputs with an axis for the shots."""

import lamina
import numpy as np
import pytest
from small_survey import (
    COUNT,
    RECEIVERS,
    SHOT,
    SOURCES,
    STEPS,
    VP,
    Field,
    alone,
    assert_close,
    assert_same_bits,
    gathers,
    read_segy,
)

from command import EMULATED, REFERENCE

INPUTS = {"vp": VP, "src.coordinates": SOURCES}
OUTPUTS = ("rec", "u", "frames", "energy")


@pytest.mark.parametrize("threads", [1, 2, 3, 8])
def test_each_shot_has_the_bits_of_its_single_run(run, op, threads):
    got = run(SHOT, "--shots", COUNT, "--threads", threads, inputs=INPUTS, outputs=OUTPUTS)
    assert got.summary["shots"] == COUNT
    assert got.summary["shots_at_once"] == min(threads, COUNT)
    singles = [alone(op, shot, threads=threads) for shot in range(COUNT)]
    for name in OUTPUTS:
        assert_same_bits(got[name], np.stack([single[name] for single in singles]))


@pytest.mark.parametrize("target", [REFERENCE, EMULATED, (*EMULATED, "--devices", "0,0")])
def test_other_targets_take_shots(run, op, target):
    got = run(SHOT, "--shots", COUNT, "--select", "3,1", *target, inputs=INPUTS, outputs=["rec"])
    if "--emulate" in target:
        assert got.summary["shots_at_once"] == 2
    assert_close(got["rec"], np.stack([alone(op, shot)["rec"] for shot in (3, 1)]), 1e-5)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("vp", np.stack([VP, VP + 100, VP - 100])),
        ("u", np.random.default_rng(2).random((3, 61, 24))),
        ("f0", np.array([20.0, 25, 30])),
        ("src", np.random.default_rng(3).random((3, STEPS))),
        ("src", np.random.default_rng(4).random((3, STEPS, 1))),
        ("src.coordinates", SOURCES[:3, 0]),
        ("rec.coordinates", np.stack([one[:3] for one in RECEIVERS[:3]])),
    ],
)
def test_any_input_may_differ(op, name, values):
    got = op.run(shots=3, inputs={name: values})["rec"]
    assert_same_bits(got, np.stack([op.run(inputs={name: one})["rec"] for one in values]))


def test_receivers_as_many_as_the_shots_are_shared(op):
    got = op.run(shots=COUNT, vp=VP, src_coordinates=SOURCES, rec_coordinates=RECEIVERS[2])
    assert got["rec"].shape == (COUNT, STEPS, COUNT)


def test_encoded_sources_as_many_as_the_shots_are_shared(op):
    codes = np.random.default_rng(5).random((COUNT, STEPS, COUNT))
    got = op.run(shots=COUNT, src_coordinates=SOURCES[:, 0], src=codes)["rec"]
    assert_same_bits(got[3], op.run(src_coordinates=SOURCES[:, 0], src=codes[3])["rec"])


def test_lists_give_shots_of_differing_lengths(op):
    got = op.run(shots=COUNT, vp=VP, src_coordinates=SOURCES, rec_coordinates=RECEIVERS)
    assert "rec of 5 shots" in repr(got)
    assert got["u"].shape == (COUNT, 61, 24)
    for own, single in zip(got["rec"], gathers(op), strict=True):
        assert_same_bits(own, single)


@pytest.mark.parametrize(
    ("select", "shots"),
    [(slice(0, 99, 2), [0, 2, 4]), ([4, -4], [4, 1]), (range(1, 3), [1, 2]), (":1,3:", [0, 3, 4])],
)
def test_select(op, select, shots):
    got = op.run(shots=COUNT, select=select, outputs="rec", inputs=INPUTS)
    assert_same_bits(got["rec"], np.stack([alone(op, shot)["rec"] for shot in shots]))


def test_a_sum_has_no_axis_for_shots(run, op):
    flags = ("--shots", COUNT, "--sum", "image", "--out", "image=image.png")
    got = run(SHOT, *flags, inputs=INPUTS, outputs=["image"])
    want = sum(alone(op, shot)["image"].astype(float) for shot in range(COUNT))
    assert_same_bits(got["image"], want.astype(np.float32))
    assert (run.folder / "image.png").read_bytes().startswith(b"\x89PNG")


def test_gradients_of_shared_inputs_are_sums_and_others_are_not(op):
    wavelets = np.random.default_rng(6).random((COUNT, STEPS))
    data = op.run(shots=COUNT, src_coordinates=SOURCES, vp=1700.0)["rec"]
    names = ["vp", "src"]
    objective, got = op.gradient(
        names, observed={"rec": data}, shots=COUNT, src=wavelets, inputs=INPUTS
    )
    terms = [
        op.gradient(names, observed={"rec": data[i]}, vp=VP, src=wavelets[i], src_coordinates=at)
        for i, at in enumerate(SOURCES)
    ]
    assert objective == got.objective == pytest.approx(sum(one for one, _ in terms), rel=1e-14)
    assert_close(got["vp"], sum(one["vp"].astype(float) for _, one in terms))
    assert_same_bits(got["src"], np.stack([one["src"] for _, one in terms]))


def test_shots_run_one_at_a_time_if_their_tapes_do_not_fit_together(run):
    flags = ("--shots", 2, "--threads", 2, "--shape", "400,250", "--steps", 300)
    flags += ("--seed", "rec=in_seed.npy", "--wrt", "vp=g.npy")
    np.save("in_seed.npy", np.ones((300, 13)))
    inputs = {"src.coordinates": SOURCES[:2]}
    roomy = run(SHOT, *flags, "--memory", "2G", inputs=inputs, verb="gradient").summary
    want = np.load("g.npy")
    tight = run(SHOT, *flags, "--memory", "250M", inputs=inputs, verb="gradient").summary
    assert (roomy["shots_at_once"], tight["shots_at_once"]) == (2, 1)
    assert_same_bits(np.load("g.npy"), want)


def test_a_picture_marks_the_points_of_all_the_shots(run):
    flags = ("--shots", COUNT, "--geometry", "--sum", "vp", "--out", "vp=vp.png")
    run(SHOT, *flags, inputs=INPUTS)
    marked = (run.folder / "vp.png").read_bytes()
    together = {"vp": COUNT * VP.astype(float), "src.coordinates": SOURCES[:, 0]}
    run(SHOT, "--steps", 0, "--geometry", "--out", "vp=vp.png", inputs=together)
    assert (run.folder / "vp.png").read_bytes() == marked


def test_a_raw_file_with_values_for_every_shot_is_divided(run, op):
    wavelets = np.random.default_rng(7).random((COUNT, STEPS, 1), np.float32)
    wavelets.tofile("src.bin")
    VP.tofile("vp.bin")
    SOURCES.astype(np.float32).tofile("at.bin")
    files = ("--in", "src=src.bin", "--in", "vp=vp.bin", "--in", "src.coordinates=at.bin")
    got = run(SHOT, "--shots", COUNT, *files, outputs=["rec"])
    assert_same_bits(got["rec"][3], alone(op, 3, src=wavelets[3])["rec"])


def test_tables_and_traces_hold_a_value_for_each_shot(run, op):
    wavelets = np.random.default_rng(8).random((COUNT, STEPS), np.float32)
    lamina.write("src.sgy", wavelets.T, dt=0.002)
    rows = "".join(f"{depth},{x}\n" for x, depth in SOURCES[:, 0])
    (run.folder / "at.csv").write_text("sz,sx\n" + rows)
    flags = ("--shots", COUNT, "--in", "src=src.sgy", "--in", "src.coordinates=at.csv")
    got = run(SHOT, *flags, "--out", "rec=rec.csv", inputs={"vp": VP}, outputs=["rec"])
    assert_same_bits(got["rec"][3], alone(op, 3, src=wavelets[3])["rec"])
    flags += ("--observed", "rec=rec.csv", "--wrt", "vp=g.npy")
    misfit = run(SHOT, *flags, inputs={"vp": VP}, verb="gradient").summary["objective"]
    assert misfit < 1e-9 * (got["rec"] ** 2).sum()


def test_sources_that_all_fire_in_every_shot_draw_a_warning(op):
    with pytest.warns(lamina.ProgramWarning, match="all 2 points of 'src' fire in each of the 3"):
        op.run(shots=3, f0=[20, 25, 30], src_coordinates=SOURCES[:2, 0])


def test_gathers_go_to_one_segy_file(run, op):
    run(SHOT, "--shots", COUNT, "--select", "1:", "--out", "rec=data.sgy", inputs=INPUTS)
    headers, traces = read_segy("data.sgy")
    assert [one[Field.FieldRecord] for one in headers] == list(np.repeat([2, 3, 4, 5], 13))
    assert_same_bits(traces, np.vstack([alone(op, shot)["rec"].T for shot in range(1, COUNT)]))
    assert_same_bits(op.run(survey="data.sgy", vp=VP)["rec"].swapaxes(1, 2).reshape(52, -1), traces)


@pytest.mark.parametrize("file", ["u.npz", "u.h5", "u.rsf"])
def test_other_formats_gain_the_axis_too(run, op, file):
    run(SHOT, "--shots", COUNT, "--out", f"u={file}", inputs=INPUTS)
    want = np.stack([alone(op, shot)["u"] for shot in range(COUNT)])
    assert_same_bits(np.asarray(lamina.read(file)), want)


def test_economies_apply_to_each_shot(run, op):
    flags = ("--shots", COUNT, "--out-steps", "frames=20:")
    got = run(SHOT, *flags, inputs=INPUTS, outputs=["frames"])
    assert_same_bits(got["frames"][2], alone(op, 2)["frames"][1:])


def test_rows_after_a_stop_are_zeros_with_a_warning():
    text = "grid(shape=4)\ntime(steps=5)\nparam a = 1\nfield u\n"
    text += "u += a\nreduce m = max(u)\nstop if m > 3"
    with pytest.warns(lamina.ProgramWarning, match="shot 1: `stop` ended"):
        got = lamina.compile(text, "reference").run(shots=2, a=[0.5, 2])
    assert got["m"].tolist() == [[0.5, 1, 1.5, 2, 2.5], [2, 4, 0, 0, 0]]


def test_a_step_that_follows_the_model_is_the_same_in_every_shot(run):
    text = SHOT.replace("time(dt=0.002, steps=60)\n", "").replace(
        "vp = 1500 + y", "vp\ntime(duration=0.1, dt=0.4*h_x/max(vp))"
    )
    op = lamina.compile(text, "reference")
    VP.tofile("vp.bin")
    for model in ("vp.bin", 1700.0):
        got = op.run(shots=COUNT, select=[0, 2], vp=model, src_coordinates=SOURCES)
        assert_same_bits(got["rec"][1], alone(op, 2, vp=model)["rec"])
    with pytest.warns(lamina.ProgramWarning, match="the shots differ in dt"):
        got = op.run(shots=2, vp=np.stack([VP, 2 * VP]), outputs="rec")["rec"]
    assert_same_bits(got[1], op.run(vp=2 * VP)["rec"])


def test_a_program_keeps_its_own_names():
    op = lamina.compile("grid(shape=2)\nparam shots = 1\nfield sum\nsum += shots", "reference")
    assert op.run(shots=3, sum=[1, 2])["sum"].tolist() == [4, 5]


def test_explain_counts_all_the_shots(run, op):
    flags = ("--shots", COUNT, "--select", "1:", "--out", "rec=r.npy")
    report = run(SHOT, *flags, inputs=INPUTS, verb="explain").summary
    assert report["survey"]["varying"] == ["src.coordinates"]
    assert report["survey"]["shares_model"]
    run(SHOT, *flags, inputs=INPUTS)
    assert report["disk"]["bytes"] == (run.folder / "r.npy").stat().st_size
    assert "shots    5 of 5" in op.explain(wrt="vp", shots=COUNT, inputs=INPUTS)


def test_one_progress_covers_the_survey_and_can_cancel_it(op):
    seen = []
    op.run(shots=COUNT, inputs=INPUTS, progress=lambda *now: seen.append(now))
    assert seen[-1] == (COUNT * STEPS, COUNT * STEPS)
    with pytest.raises(ZeroDivisionError):
        op.run(shots=COUNT, inputs=INPUTS, steps=10**5, outputs="u", progress=lambda *_: 1 / 0)


def test_shots_that_are_all_alike_draw_a_warning(op):
    with pytest.warns(lamina.ProgramWarning, match="all 2 shots have the same inputs"):
        op.run(shots=2)


OUTSIDE = SOURCES + np.array([0, 0, 0, 900, 0])[:, None, None]
UNSTABLE = np.stack([VP, VP, 9 * VP, VP, VP])


@pytest.mark.parametrize(
    ("flags", "inputs", "words"),
    [
        ("--shots 5", {"src.coordinates": OUTSIDE}, ["shot 3: ", "outside the domain"]),
        ("--shots 5", {"vp": UNSTABLE}, ["shot 2: ", "finite"]),
        ("--shots 4", INPUTS, ["(5, 1, 2)", "has 4 shots"]),
        ("--shots 0", {}, ["cannot run 0 shots"]),
        ("--shots 99999999999", {}, ["from 1 to 16777216"]),
        ("--shots 5 --select 5", INPUTS, ["from 0 to 4"]),
        ("--shots 5 --select 1,0:2", INPUTS, ["shot 1 twice"]),
        ("--shots 5 --select 7:", INPUTS, ["names none"]),
        ("--shots 5 --select a", INPUTS, ["0:100:4"]),
        ("--shots 5 --sum u", INPUTS, ["--out u=FILE"]),
        ("--shots 5 --out u=u.png", INPUTS, ["--select one shot"]),
        ("--shots 5 --out u=in_vp.npy", INPUTS, ["in_vp.npy"]),
        ("--shots 5 --out u=out_rec.npy", INPUTS, ["the same file"]),
        ("--survey in_vp.npy", INPUTS, ["no trace headers"]),
        ("--survey-sources src", {}, ["--survey FILE"]),
    ],
)
def test_refusals(run, flags, inputs, words):
    errors = run.refusal(SHOT, *flags.split(), inputs=inputs, outputs=["rec"])
    assert all(word in errors for word in words), errors
    assert run.leftovers() == []


def test_only_gradients_take_shots(op):
    with pytest.raises(ValueError, match="only 'run', 'gradient' and 'explain'"):
        op.vjp("vp", shots=COUNT, inputs=INPUTS)
