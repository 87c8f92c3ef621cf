"""Bad input raises an exception that names the argument in Python's terms."""

import lamina
import numpy as np
import pytest
from programs import COUNTER, WAVE, compiled

FIELD = np.ones((24, 20), np.float32)


@pytest.mark.parametrize(
    ("arguments", "error", "pattern"),
    [
        ({"m": np.ones(5)}, ValueError, r"'m' has shape \(5,\)"),
        ({"m": FIELD, "shape": (30, 30)}, ValueError, r"'m' has shape .* `shape` is"),
        ({"m": FIELD, "u_backward": FIELD.T}, ValueError, "'u_backward' has shape"),
        ({"m": np.ones((0, 20))}, ValueError, "'m'"),
        ({"m": np.ones((1,) * 9)}, ValueError, "'m' has 9 axes"),
        ({"m": FIELD * 1j}, TypeError, "'m' .* complex"),
        ({"m": FIELD.astype(str)}, TypeError, "'m'"),
        ({"m": None}, TypeError, "'m'"),
        ({"m": [[1], [1, 2]]}, ValueError, "'m'"),
        ({"m": np.ma.masked_equal(FIELD, 1)}, ValueError, "'m' has masked"),
        ({"m": FIELD * np.nan}, ValueError, "'m' .* not finite"),
        ({"m": 1e300}, ValueError, "'m' .* not finite(.|\n)*dtype='float64'"),
        ({"m": "missing.npy"}, ValueError, "missing.npy"),
        ({"m": "a\0b"}, ValueError, "'m'"),
        ({"src": np.ones((3, 1))}, ValueError, "'src'(.|\n)*steps=3"),
        ({"src": np.ones((12, 2))}, ValueError, "'src'"),
        ({"src_coordinates": np.ones((2, 3))}, ValueError, "'src_coordinates'"),
        ({"src_coordinates": 1.0}, ValueError, "'src_coordinates'"),
        ({"rec_coordinates": [(-500, 0)]}, ValueError, "'rec'"),
        ({"v0": FIELD}, TypeError, "'v0' is a parameter"),
        ({"v0": "fast"}, TypeError, "'v0'"),
        ({"v0": np.inf}, ValueError, "'v0'"),
        ({"v00": 1}, ValueError, "'v00': did you mean 'v0'"),
        ({"step": 1}, ValueError, "'step': did you mean 'steps'"),
        ({"u_backward": 1, "inputs": {"u.backward": 2}}, TypeError, "'u_backward' is given twice"),
        ({"inputs": [FIELD]}, TypeError, "'inputs'"),
        ({"inputs": {1: FIELD}}, TypeError, "'inputs'"),
        ({"steps": -1}, ValueError, "'steps'"),
        ({"steps": 2.5}, ValueError, "'steps'"),
        ({"steps": 10**400}, TypeError, "'steps'"),
        ({"steps": range(0, 9, 2)}, ValueError, "'steps'"),
        ({"steps": range(9, 2)}, ValueError, "'steps'"),
        ({"dt": np.inf}, ValueError, "'dt'"),
        ({"dt": "small"}, TypeError, "'dt'"),
        ({"dt": 1, "steps": 99}, ValueError, "'u' stopped being finite(.|\n)*`dt`"),
        ({"shape": (24,)}, ValueError, "`shape`"),
        ({"shape": (24, -1)}, ValueError, "shape"),
        ({"shape": (10**7, 10**7)}, ValueError, "memory"),
        ({"spacing": np.nan}, ValueError, "'spacing'"),
        ({"origin": ()}, ValueError, "'origin'"),
        ({"threads": 0}, ValueError, "`threads`"),
        ({"progress": "yes"}, TypeError, "'progress'"),
        ({"outputs": ["rek"]}, ValueError, "'rek', in 'outputs'.*'rec'"),
        ({"outputs": 3}, TypeError, "'outputs'"),
        ({"out": FIELD}, TypeError, "'out'"),
        ({"out": {"u": FIELD.T.copy()}}, ValueError, r"'u' has shape \(20, 24\)"),
        ({"out": {"u": FIELD.astype(int)}}, TypeError, r"out\['u'\]"),
        ({"out": {"u": np.broadcast_to(1.0, (24, 20))}}, ValueError, r"out\['u'\] is read-only"),
    ],
)
def test_run(arguments, error, pattern):
    with pytest.raises(error, match=pattern) as caught:
        compiled(WAVE).run(**arguments)
    assert "--" not in str(caught.value)


def test_a_default_that_a_setting_spoils_is_shown():
    with pytest.raises(ValueError, match=r"steps is 2.66(.|\n)*steps=8/dt"):
        compiled(COUNTER).run(dt=3)


@pytest.mark.parametrize(
    ("arguments", "error", "pattern"),
    [
        ({"program": b"grid"}, TypeError, "'program'"),
        ({"program": ""}, ValueError, "empty"),
        ({"program": "grid(\0\udcff)"}, ValueError, "note:"),
        ({"program": "missing.stencil"}, FileNotFoundError, "missing.stencil"),
        ({"target": "gpu"}, ValueError, "'target'(.|\n)*cuda"),
        ({"dtype": "int32"}, ValueError, "'dtype'"),
        ({"dtype": "wide"}, TypeError, "'dtype'"),
        ({"emulate": True}, ValueError, "target='cuda'"),
        ({"target": "cuda", "arch": "hopper"}, ValueError, "`arch`"),
        ({"cire_mode": "x:staggered"}, ValueError, "staggered"),
        ({"cire_mode": ()}, ValueError, "'cire_mode'"),
        ({"cire_mode": ("x", 2)}, TypeError, "'cire_mode'"),
        ({"options": {"cire-mode": ("1pass", "w")}}, ValueError, "cire-mode"),
        ({"options": {"expnad": False}}, ValueError, "expnad"),
    ],
)
def test_compile(arguments, error, pattern):
    with pytest.raises(error, match=pattern) as caught:
        lamina.compile(**{"program": WAVE, **arguments})
    assert "--" not in str(caught.value)


def test_a_diagnostic_quotes_the_program_as_it_is():
    with pytest.raises(lamina.InputError) as caught:
        lamina.compile("grid(shape=4); field u\nu = 1 --dt + speed")
    assert str(caught.value).splitlines()[:3] == [
        "<program>:2:14: error: unknown name 'speed'",
        "u = 1 --dt + speed",
        "             ^~~~~",
    ]


def test_points_with_no_coordinates_draw_a_warning():
    op = lamina.compile("grid(shape=4); field u; points p; sample p = u", "reference")
    with pytest.warns(lamina.ProgramWarning, match="inputs={'p.coordinates'") as caught:
        op.run()
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("arguments", "pattern"),
    [
        ({"labels": ["x"]}, "'labels'"),
        ({"colors": "jet"}, "'colors'"),
        ({"limits": 1}, "'limits'"),
        ({"array": np.ones((0, 3))}, "shape|empty"),
        ({"path": "no/such/folder.png"}, "folder.png"),
    ],
)
def test_plot(arguments, pattern, tmp_path):
    with pytest.raises(ValueError, match=pattern):
        lamina.plot(**{"array": FIELD, "path": tmp_path / "a.png", **arguments})
    assert not list(tmp_path.iterdir())
