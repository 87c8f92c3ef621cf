import lamina
import numpy as np
import pytest
import torch
from torch.autograd import gradcheck


def leaf(values, dtype=torch.float64):
    return torch.tensor(values, dtype=dtype, requires_grad=True)


def record(op, **arguments):
    return lamina.torch.run(op, outputs=["rec"], **arguments)["rec"]


def expected(op, vp):
    """The gradient of the sum of the gather."""
    return op.gradient("vp", seed={"rec": 1}, vp=vp)[1]["vp"]


def test_gradcheck_in_both_modes_for_every_kind_of_input(op, vp):
    def run(vp, src, loss, older):
        inputs = {"u.backward": older}
        out = lamina.torch.run(op, outputs=["rec", "u"], vp=vp, src=src, loss=loss, inputs=inputs)
        return out["rec"], out["u"]

    inputs = leaf(vp), leaf(np.sin(np.arange(8.0))[:, None]), leaf(0.3), leaf(vp - 1)
    assert gradcheck(run, inputs, check_forward_ad=True, fast_mode=True)


def test_gradcheck_of_the_whole_jacobian(op, vp):
    assert gradcheck(lambda vp: record(op, vp=vp), leaf(vp))


@pytest.mark.parametrize("name", ["vp", "src", "u", "u_backward"])
def test_a_number_that_fills_a_variable(op, name):
    assert gradcheck(lambda value: record(op, **{name: value}), leaf(1.2), check_forward_ad=True)


def test_a_run_that_stops(decay):
    assert record(decay, rate=leaf(0.5)).shape == (3, 1)
    assert gradcheck(lambda rate: record(decay, rate=rate), leaf(0.5), check_forward_ad=True)


def test_the_default_outputs_are_those_of_run(op, vp):
    got, want = lamina.torch.run(op, vp=torch.tensor(vp), steps=5), op.run(vp=vp, steps=5)
    assert list(got) == list(want)
    for name in want:
        np.testing.assert_array_equal(got[name], want[name])


def test_tensors_are_not_copied(op, vp, lent):
    strided = torch.tensor(vp.T.copy()).T
    rec = record(op, vp=strided)
    ((arguments, result),) = lent
    assert arguments["inputs"]["vp"].ctypes.data == strided.data_ptr()
    assert result["rec"].ctypes.data == rec.data_ptr()


def test_run_itself_takes_and_fills_tensors(op, vp):
    rec = torch.zeros(8, 2, dtype=torch.float64)
    op.run(vp=torch.tensor(vp), out={"rec": rec})
    np.testing.assert_array_equal(rec, op.run(vp=vp)["rec"])
    with pytest.raises(TypeError, match="resolve_neg"):
        op.run(out={"rec": (1j * rec).conj().imag})


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_a_gradient_has_the_type_of_its_input(op, vp, dtype):
    narrow = leaf(vp, dtype)
    record(op, vp=narrow).sum().backward()
    want = expected(op, narrow.detach().double().numpy())
    torch.testing.assert_close(narrow.grad, torch.tensor(want).to(dtype))


def test_only_what_requires_a_gradient_is_differentiated(op, vp, tapes):
    where = torch.tensor([[12, 12]])
    record(op, vp=leaf(vp), loss=torch.tensor(0.1), src_coordinates=where, dt=torch.tensor(0.25))
    assert [wrt for wrt, _ in tapes] == [["vp"]]


def test_nothing_is_taped_without_a_gradient(op, vp, tapes):
    assert not record(op, vp=torch.tensor(vp)).requires_grad
    assert not record(op, vp=vp, memory="1G").requires_grad
    for mode in (torch.no_grad, torch.inference_mode):
        with mode():
            assert not record(op, vp=leaf(vp)).requires_grad
    assert tapes == []


def test_the_tape_lasts_as_long_as_the_graph(op, vp, tapes):
    model = leaf(vp)
    total = record(op, vp=model).sum()
    total.backward(retain_graph=True)
    total.backward()
    ((_, tape),) = tapes
    assert tape() is None
    np.testing.assert_allclose(model.grad, 2 * expected(op, vp), rtol=1e-12)
    with pytest.raises(RuntimeError, match="second time"):
        total.backward()


def test_dropping_the_outputs_frees_the_tape(op, vp, tapes):
    rec = record(op, vp=leaf(vp))
    assert tapes[0][1]() is not None
    del rec
    assert tapes[0][1]() is None


def test_hooks_may_replace_the_saved_tensors(op, vp):
    model = leaf(vp)
    with torch.autograd.graph.saved_tensors_hooks(torch.clone, lambda packed: packed):
        rec = record(op, vp=model)
    rec.sum().backward()
    np.testing.assert_allclose(model.grad, expected(op, vp), rtol=1e-12)


def test_an_output_may_be_changed_in_place(op, vp):
    model = leaf(vp)
    record(op, vp=model).mul_(3).sum().backward()
    np.testing.assert_allclose(model.grad, 3 * expected(op, vp), rtol=1e-12)


def test_changing_an_input_before_the_backward_pass_raises(op, vp):
    model = leaf(vp) * 1
    rec = record(op, vp=model)
    model += 1
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        rec.sum().backward()


def test_a_second_derivative_raises(op, vp):
    model = leaf(vp)
    (gradient,) = torch.autograd.grad(record(op, vp=model).sum(), model, create_graph=True)
    with pytest.raises(NotImplementedError, match="no second derivatives"):
        (gradient * model).sum().backward()


def test_the_options_of_the_tape_reach_it(op, vp):
    with pytest.raises(ValueError, match="memory"):
        record(op, vp=leaf(vp), memory="plenty")


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"vpp": leaf(1.0)}, ValueError, "did you mean 'vp'"),
        ({"dt": leaf(0.1)}, ValueError, "differentiated by 'dt'"),
        ({"sponge": leaf(2.0)}, ValueError, "sponge"),
        ({"src_coordinates": leaf([[12.0, 12.0]])}, ValueError, "src.coordinates"),
        ({"loss": leaf([1.0, 2.0])}, TypeError, "takes a number"),
        ({"vp": torch.ones(6, 5, dtype=torch.complex64)}, TypeError, "real numbers"),
        ({"vp": leaf(1.0), "inputs": {"vp": 1}}, TypeError, "given twice"),
        ({"out": {"rec": torch.zeros(8, 2)}}, TypeError, "'out' cannot be used"),
    ],
)
def test_refusals(op, arguments, error, message):
    with pytest.raises(error, match=message):
        record(op, **arguments)
