"""The interface: options, arguments, refusals and `install`."""

import sys
import types
from concurrent.futures import ThreadPoolExecutor

import devito
import lamina
import numpy as np
import pytest
import sympy
from devito import Eq, Inc
from devito.exceptions import ExecutionError, InvalidOperator
from devito.ir.iet import FindNodes, Iteration
from lamina.devito import FallbackWarning, Operator, UnsupportedError

from tests.devito.support import DevitoOperator, Pair, assert_close, field, make_grid, points, wave

MODE = "x|y|z:stag,y|z:center,x|y|z:interp"


def nest(grid):
    """The specification's interpolation of a centred derivative of a staggered one."""
    x, _, z = grid.dimensions
    u, v = wave("u", grid), wave("v", grid)
    inner = u.dx(x0=x + x.spacing / 2).dy
    return u, v, inner.diff(z, deriv_order=0, fd_order=2, x0={z: z + z.spacing / 2})


def temporaries(text):
    clusters = lamina.compile(text).explain(json=True)["clusters"]
    return [[len(one["temporaries"]) for one in cluster["passes"]] for cluster in clusters]


def test_the_specifications_example():
    _, v, value = nest(make_grid((9, 8, 10)))
    equations = [Eq(v.forward, v + value)]
    pair = Pair(equations)
    pair.ours = Operator(equations, opt=("advanced", {"expand": False, "cire-mode": MODE}))
    pair.check(time_M=2)
    assert pair.ours.backend == "lamina"
    assert "pass 3, x|y|z:interp" in pair.ours.explain()
    assert temporaries(str(pair.ours))[-1] == [1, 1, 1]


def test_a_tuple_counts_the_users_clusters():
    grid = make_grid((9, 8, 10))
    u, v, value = nest(grid)
    w = wave("w", grid)
    equations = [
        Eq(w.forward, u.dx.dy, subdomain=grid.interior),
        Eq(u.forward, w.forward.dx.dy),
        Eq(v.forward, value + u.forward.dz),
    ]
    options = {"expand": False, "cire-mode": ("1pass", "1pass", MODE)}
    pair = Pair(equations)
    pair.ours = Operator(equations, opt=("advanced", options))
    *earlier, last = temporaries(pair.check(time_M=1))
    assert not any(map(any, earlier))
    assert last[0] == 1
    assert all(last)


@pytest.mark.parametrize(
    "mode",
    [
        *("x:stag,,y:interp", "x:staggered", "(x:interp):2", "1pass,1pass", "x:stag,1pass"),
        *("automatic:200", ("1pass", "x:staggered"), ()),
    ],
)
def test_invalid_modes_raise_when_built(mode, installed):
    f = field("f", make_grid((6, 6, 6)))
    for kind in (Operator, devito.Operator):
        with pytest.raises(ValueError, match=r"cire-mode|automatic|1pass"):
            kind(Eq(f, 1), opt=("advanced", {"expand": False, "cire-mode": mode}))


def test_devitos_own_options_are_checked():
    f = field("f", make_grid())
    Operator(Eq(f, 1), opt=("advanced", {"cire-rotate": True}), target="reference").apply()
    assert (f.data == 1).all()
    with pytest.raises(InvalidOperator, match="cire_mode"):
        Operator(Eq(f, 1), opt=("advanced", {"cire_mode": "x"}))


@pytest.fixture(scope="module")
def shot():
    grid = make_grid()
    u, m = wave("u", grid), field("m", grid, "edge")
    src, c = points("src", grid, [(4.2, 5.1)]), devito.Constant(name="c", value=0.1)
    dt = grid.time_dim.spacing
    equations = [Eq(u.forward, u + c * dt * (m * u.dx).dx), src.inject(u.forward, src)]
    return types.SimpleNamespace(grid=grid, u=u, m=m, pair=Pair(equations, target="cpu"))


def test_overrides(shot):
    pair, other = shot.pair, make_grid((15, 9), origin=(1, -1), extent=(20, 12))
    pair.check(dt=0.5, c=0.2, h_x=2, o_y=0.5, autotune=False)
    pair.check(dt=0.5, c=devito.Constant(name="d", value=0.3), src=np.ones((8, 1)))
    pair.check(dt=0.5, m=np.array(field("n", shot.grid, "random").data_with_halo))
    src = points("s", other, [(5, 2), (9.5, 7.5)], 5)
    pair.check(dt=0.5, u=wave("w", other), m=field("n", other, "edge"), src=src)


def test_a_number_for_a_field_and_arrays_that_are_not_contiguous(shot):
    start = np.array(shot.u.data_with_halo)
    strided = np.zeros(start.shape[::-1], start.dtype).T[:, ::-1]
    strided[...] = start
    uniform = field("n", shot.grid)
    uniform.data_with_halo[:] = 1.5
    shot.pair.theirs.apply(dt=0.5, u=start, m=uniform)
    shot.pair.ours.apply(dt=0.5, u=strided, m=1.5)
    assert_close(strided, start)


def test_bad_arguments_are_named(shot):
    memory = np.array(shot.m.data_with_halo)
    cases = [
        (ValueError, "'mm': did you mean 'm'", {"mm": shot.m}),
        (ValueError, "'m' has 4 points", {"m": np.ones(shot.grid.shape)}),
        (ValueError, "'m' must have 2 axes", {"m": memory[0]}),
        (TypeError, "'m' must be float64", {"m": memory.astype(np.float32)}),
        (TypeError, "'m' must be a Function", {"m": "m.npy"}),
        (TypeError, "'u' must be a Function", {"u": 1.0}),
        (TypeError, "'c' must be a number", {"c": shot.m}),
        (TypeError, "'time_M' must be an integer", {"time_M": 2.5}),
        (ValueError, "'u' must have 2 time levels", {"u": wave("w", shot.grid, time_order=2)}),
        (ValueError, "'time_M' is 8, past the 8 levels of 'src'", {"time_M": 8}),
        (ValueError, "'time_M' is 1, below 'time_m'", {"time_m": 4, "time_M": 1}),
        (ValueError, "'src' needs", {"src": np.ones((8, 2))}),
        (UnsupportedError, "'src_coords'", {"src_coords": np.ones((1, 2))}),
        (ValueError, "'dt'", {"dt": None}),
        (
            UnsupportedError,
            "'m' that has another halo",
            {"m": field("n", shot.grid, space_order=6)},
        ),
        (UnsupportedError, "same memory", {"m": shot.u.data_with_halo[0]}),
    ]
    before = shot.u.data.copy()
    for kind, message, arguments in cases:
        with pytest.raises(kind, match=message):
            shot.pair.ours.apply(**{"dt": 0.5, **arguments})
    np.testing.assert_array_equal(shot.u.data, before)


def test_summary(shot):
    summary = shot.pair.ours(dt=0.5)
    assert (
        list(summary.timings) == list(summary.gflopss) == list(summary.oi) == [("section0", None)]
    )
    assert summary.globals["fdlike"].gpointss > 0


def test_threads_share_an_operator(shot):
    waves = [wave("w", shot.grid) for _ in range(5)]
    shot.pair.theirs.apply(dt=0.5, u=waves[0])
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda u: shot.pair.ours.apply(dt=0.5, u=u), waves[1:]))
    for u in waves[1:]:
        assert_close(u.data, waves[0].data)


def test_equal_operators_share_their_compiled_code(monkeypatch, tmp_path):
    monkeypatch.setenv("LAMINA_CACHE_DIR", str(tmp_path))
    for size, thickness, speed in ((12, 2, 0.1), (31, 5, 0.2)):
        grid = make_grid((size, size + 3), extent=(thickness, size))
        x = grid.dimensions[0]
        u, c = wave("u", grid), devito.Constant(name="c", value=speed)
        inner = devito.SubDimension.middle("inner", x, thickness, thickness)
        update = Eq(u.forward, u + c * grid.time_dim.spacing * u.dx).subs(x, inner)
        Operator(update, subs=grid.spacing_map).apply(time_M=size, dt=speed / size)
        assert len(list(tmp_path.glob("*.so"))) == 1


def refusals():
    grid = make_grid()
    x, y = grid.dimensions
    u, v, f, g = wave("u", grid), wave("v", grid), field("f", grid), field("g", grid)
    mask, z = field("mask", grid, dtype=np.int32), field("z", grid, dtype=np.complex128)
    k, s = devito.Dimension("k"), devito.types.Symbol("s", dtype=np.float64)
    stack = field("stack", grid, dimensions=(k, x, y), shape=(3, *grid.shape))
    many = field("many", grid, dimensions=(k,), shape=(600,))
    first = field("first", grid, dimensions=(devito.Dimension("a"), x, y), shape=(2, *grid.shape))
    saved, sinc = (
        wave("saved", grid, save=4),
        points("p", grid, [(5, 5)], interpolation="sinc", r=2),
    )
    line = field("line", grid, dimensions=(y,), shape=grid.shape[1:])
    even = devito.ConditionalDimension("even", parent=y, factor=2)
    third = devito.ConditionalDimension("third", parent=grid.time_dim, factor=3)
    border = devito.Border(grid, 2, corners="overlap")
    return {
        "'erf'": Eq(f, devito.erf(g)),
        "'Mod' or 'IntDiv' of more": Eq(f, sympy.Mod(mask.indexify(), 2)),
        "integer division": Eq(f, x / (y + 1)),
        "may not be whole in the integer 'mask'": Eq(mask, f),
        "overwrites 'f'": Eq(f, f.laplace),
        "overwrites 'v'": Eq(v.forward, (g * v.forward.dx).dx),
        "levels of the saved 'saved'": [Eq(saved.backward, 1), Eq(saved.forward, 2)],
        "overwrites 'g'": [Eq(f, g[x - 1, y]), Eq(g, 1)],
        "overwrites the complex 'z'": Eq(z, sympy.I * (z[x - 1, y] + z[x + 1, y])),
        "while it reads its neighbours": [Eq(s, f[x - 1, y] + f[x + 1, y]), Eq(f, s)],
        "'s' outside the loops": [Eq(s, f), Eq(g, s, subdomain=grid.interior)],
        "forward for 'u' and back for 'v'": [Eq(u.forward, u), Eq(v.backward, v)],
        "no time dimension between": [Eq(u.forward, u), Eq(f, 1), Eq(v.forward, v)],
        "'u', which is written and indexed in two ways": Eq(u.forward, u[0, x, y]),
        "beyond the halo of 'g'": Eq(f, g[x + 5, y]),
        "'steady', which has no time": points("steady", grid, [(5, 5)], None).interpolate(u),
        "puts inside another loop": [Eq(saved.forward, saved), Inc(first, saved)],
        "or splits": [
            Eq(saved.forward, v.forward.dy),
            Eq(wave("frames", grid, save=2, time_dim=third), saved.dy),
            Inc(v.forward, saved.dx),
        ],
        "depend on each other through 'f'": [Eq(f, stack), Inc(stack, f)],
        "depend on each other through 'g'": [Eq(e, 1 + g, subdomain=border) for e in (g, f)],
        "'line' beside a loop that sums": [Inc(line, f), Eq(g, line)],
        "'many' that also reads it": Inc(many[0], f * many[1]),
        "an assignment to .* y_M": [Eq(y.symbolic_max, 3), Eq(f, 1)],
        "'even', which names 'y'": Inc(f, 1, subdomain=grid.interior, implicit_dims=even),
        "more than 512 passes": Inc(f, many),
        "not linear": sinc.inject(u, sinc**2),
    }


def test_unsupported_constructs_are_named():
    for message, equations in refusals().items():
        with pytest.raises(UnsupportedError, match=message):
            Operator(equations, target="reference")
            pytest.fail(f"it was translated, despite {message}")


def test_install_falls_back_with_a_warning(installed):
    grid = make_grid()
    f, g = field("f", grid), field("g", grid)
    with pytest.warns(FallbackWarning, match="'Odd' runs on Devito.*'atan'"):
        op = devito.Operator(
            Eq(f, devito.atan(g)), name="Odd", opt=("advanced", {"cire-mode": "x"})
        )
    op.apply()
    assert op.backend == "devito"
    assert_close(f.data, np.arctan(g.data))


def test_install_falls_back_for_one_call(installed):
    grid = make_grid()
    f, g = field("f", grid), field("g", grid)
    op = devito.Operator(Eq(f, 2 * g), target="reference")
    expected = 2 * f.data
    with pytest.warns(FallbackWarning, match="same memory"):
        op.apply(g=f)
    assert op.backend == "devito"
    assert_close(f.data, expected)
    op.apply()
    assert op.backend == "lamina"
    assert_close(f.data, 2 * g.data)


@pytest.mark.filterwarnings("error::lamina.devito.FallbackWarning")
def test_install_reaches_earlier_imports_and_spares_builtins(monkeypatch):
    script = types.ModuleType("script")
    script.Operator = DevitoOperator
    monkeypatch.setitem(sys.modules, "script", script)
    f = field("f", make_grid())
    lamina.devito.install()
    try:
        assert script.Operator is devito.Operator
        assert issubclass(script.Operator, Operator)
        assert devito.norm(f) == pytest.approx(np.linalg.norm(f.data))
    finally:
        lamina.devito.uninstall()
    assert script.Operator is devito.Operator is DevitoOperator


@pytest.mark.filterwarnings("error::lamina.devito.FallbackWarning")
def test_a_translated_operator_answers_as_devitos_does(installed, monkeypatch):
    f = field("f", make_grid())
    op = devito.Operator(Eq(f, 2 * f), target="reference", language="openmp")
    assert [loop.dim.name for loop in FindNodes(Iteration).visit(op)] == ["x", "y"]
    assert op.body.body and op.nthreads.name == "nthreads" and op.arguments()["x_M"] == 11
    assert "for (int x" in str(op.ccode)
    assert isinstance(op, DevitoOperator) and op.backend == "lamina"

    def fail(*_, **__):
        raise AttributeError("the true cause")

    monkeypatch.setattr(DevitoOperator, "_build", fail)
    with pytest.raises(AttributeError, match="the true cause"):
        _ = devito.Operator(Eq(f, 3 * f), target="reference").body
    with pytest.raises(AttributeError, match="the true cause"), pytest.warns(FallbackWarning):
        devito.Operator(Eq(f, devito.atan(f)))


def test_a_run_that_blows_up_warns_after_install(installed):
    grid = make_grid(dtype=np.float32)
    u = wave("u", grid, save=9)
    u.data[0, :6] = 0
    growth = Eq(u.forward, 1e10 * u)
    with pytest.raises(ValueError, match="stopped being finite"):
        Operator(growth).apply()
    with pytest.raises(ExecutionError):
        devito.Operator(growth, opt=("advanced", {"errctl": "max"})).apply()
    op = devito.Operator(growth)
    for first in (0, 5):  # The second run starts from infinities.
        with pytest.warns(lamina.ProgramWarning, match="finite"):
            op.apply(time_m=first)
        assert op.backend == "lamina" and np.isfinite(u.data[:4]).all()
        assert np.isposinf(u.data[4:, 6:]).all() and not u.data[:, :6].any()
        u.data[6:] = 1


def test_a_wave_of_nans_is_not_said_to_be_at_rest(installed):
    grid = make_grid()
    u, src = wave("u", grid), points("src", grid, [(4, 5)], 40)
    u.data[:] = np.nan
    op = devito.Operator([Eq(u.forward, 0.5 * u), src.inject(u.forward, src)], target="reference")
    with pytest.warns(lamina.ProgramWarning) as caught:
        op.apply()
    assert ["finite" in str(one.message) for one in caught] == [True]


def test_safe_math_rounds_each_operation():
    grid = make_grid((40, 40), np.float32)
    a, b, f = (field(name, grid) for name in "abf")
    c = devito.Constant(name="c", value=3, dtype=np.float32)
    with devito.switchconfig(safe_math=True):
        Operator(Eq(f, a * b / c - a)).apply()
    np.testing.assert_array_equal(f.data, a.data * b.data / np.float32(3) - a.data)
