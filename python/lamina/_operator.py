"""A compiled program."""

import copy
import functools
import json
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, SupportsFloat, SupportsIndex, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from lamina import _arguments, _errors, _library, _survey
from lamina._derivatives import Pullback, linear_operator
from lamina._foreign import adopt, gpus_of
from lamina._library import library
from lamina._names import Names
from lamina._progress import Observer, Progress
from lamina._result import Result
from lamina._run import TRIMS, Run, observing
from lamina._survey import SurveyRun

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

Input = ArrayLike | os.PathLike[str]
Method = TypeVar("Method", bound=Callable[..., Any])


def _mapping(argument: str, value: object) -> Mapping[Any, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping):
        raise TypeError(f"'{argument}' must be a dict, not {type(value).__name__}")
    return value


def _is_names(value: object) -> bool:
    names = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(name, str) and not name.endswith((".npy", ".sgy")) for name in names)


def _warn(diagnostics: Iterable[str], stacklevel: int) -> None:
    for text in diagnostics:
        warnings.warn(text.removeprefix("warning: "), _errors.ProgramWarning, stacklevel + 1)


def _on_variant(method: Method) -> Method:
    """Runs the method on the operator whose lists and GPU are those of the call's arrays."""

    @functools.wraps(method)
    def fitted(self: "Operator", /, *positional: Any, **arguments: Any) -> Any:
        positional = tuple(adopt("", value) for value in positional)
        for key, value in arguments.items():
            arguments[key] = adopt(key, value, to_fill=key == "out")
        options = (*self._lengths(arguments), *self._gpu((positional, arguments)))
        if options and options not in self._variants:
            self._variants[options] = Operator(self._text, self._file, [*self._options, *options])
        return method(self._variants.get(options, self), *positional, **arguments)

    return cast("Method", fitted)


class Operator:
    """A compiled program, from `compile`. Threads can share one, and it can be pickled."""

    def __init__(self, text: str, file: str, options: Sequence[tuple[str, object]]) -> None:
        self._text = text
        self._file = file
        self._options = options
        self._handle = _library.OperatorHandle()
        source = text.encode(errors="surrogateescape")
        name, listed = _library.encode("program", file), _library.option_list(options)
        with observing(Progress(False)) as observer:
            arguments = (source, len(source), name, listed, observer, None, self._handle)
            _library.check(library.lamina_compile_observed(*arguments))
        description = json.loads(library.lamina_operator_describe(self._handle))
        self._names = Names(description)
        if description["imports"]:
            # A pickled copy must not depend on files that may change or be elsewhere.
            kept = [option for option in options if option[0] != "imports"]
            self._options = [*kept, ("imports", json.dumps(description["imports"]))]
        self._variants: dict[tuple[tuple[str, object], ...], Operator] = {}
        self._can_stop = description["can_stop"]
        self._devices: list[int] | None = description["devices"]  # None unless it needs a GPU.
        _warn([_errors.reword(text, {}) for text in description["warnings"]], stacklevel=3)

    @property
    def text(self) -> str:
        """The program's source."""
        return self._text

    @property
    def parameters(self) -> tuple[str, ...]:
        return self._names.parameters

    @property
    def variables(self) -> tuple[str, ...]:
        """Every name that can be an input or an output, such as `u.backward`."""
        return self._names.variables

    @_on_variant
    def run(
        self,
        /,
        *,
        steps: SupportsIndex | range | None = None,
        dt: SupportsFloat | None = None,
        shape: ArrayLike | None = None,
        spacing: ArrayLike | None = None,
        origin: ArrayLike | None = None,
        threads: SupportsIndex | None = None,
        keep_pad: bool | None = None,
        resample: Mapping[str, float] | None = None,
        progress: bool | Observer | None = None,
        outputs: str | Iterable[str] | None = None,
        out: Mapping[str, NDArray[Any]] | None = None,
        inputs: Mapping[str, Input] | None = None,
        **more: Any,
    ) -> Result:
        """Runs the program. Whatever is left out keeps the value in its text.

        Args:
          steps: How many to run, or a range of them.
          dt: The time step.
          shape: The grid's. By default the inputs decide it.
          spacing: One number, or one for each axis.
          origin: Likewise.
          threads: CPU threads. The default is OMP_NUM_THREADS, or every core.
          keep_pad: Whether output fields include the grid's padding.
          resample: For point sets, the interval between their rows if it is not `dt`.
          progress: Whether to draw a bar, or a function of the steps done and the steps in
            all. By default there is a bar in a terminal or a notebook.
          outputs: The names to return. The default is all that the program writes.
          out: Arrays to fill in place, by name. They are returned too.
          inputs: By name, an array, the path of a file in any format, or a number, which
            sets a parameter or fills a variable. Arrays may be of any library with DLPack, and
            on a GPU.
          **more: More inputs, with `src_coordinates` for `src.coordinates`. With
            `check_finite=False`, values that are not finite only draw a warning. `on_device`
            says whether new outputs are DeviceArrays, as they are by default if a run on a GPU
            has an input there. Unless the program declares these names, they make outputs smaller:
              out_steps: For fields with frames, the range of steps to keep.
              out_region: For fields, the name of the region to keep.
              out_bits: For any output, 16, 32 or 64.
            And these make it a survey:
              shots: How many. An input with one more leading axis differs among them, and so
                does a list of files, or of arrays that differ in shape. Outputs gain that axis,
                or are lists if they differ in shape.
              survey: A SEG-Y or SU file, whose shots place the points.
              survey_sources, survey_receivers: The point sets to place, if there are several.
              select: The shots to run, as a list or a slice.
              sum: The outputs to add up over the shots.
              aperture: How far to the sides of its points each shot is run.
              resume: A folder that keeps finished shots.
              executor: One of concurrent.futures, which then runs the shots.

        Raises:
          ValueError: A name, a shape or a value is wrong, or a field stops being finite.
          TypeError: An argument has the wrong type.
        """
        bar = Progress(progress)
        arrays = self._destinations(outputs, out)
        run = self._bind(
            [array for array in arrays.values() if array is not None],
            steps=steps,
            dt=dt,
            shape=shape,
            spacing=spacing,
            origin=origin,
            threads=threads,
            keep_pad=keep_pad,
            resample=resample,
            inputs=inputs,
            **more,
        )
        return Result(self._finish(run, arrays, bar), run.report)

    @_on_variant
    def gradient(
        self,
        wrt: str | Iterable[str],
        /,
        *,
        observed: Mapping[str, Input] | None = None,
        seed: Mapping[str, Input] | None = None,
        **arguments: Any,
    ) -> tuple[float, Result]:
        """An objective, and its gradients by name.

        Args:
          wrt: The inputs and parameters to differentiate by.
          observed: For each output, adds `0.5*sum((output - values)**2)` to the objective.
          seed: For each output, adds `sum(output*values)`.
          **arguments: Those of `run`, and of `vjp`. Arrays in `out` are filled.
        """
        terms = {"observed": _mapping("observed", observed), "seed": _mapping("seed", seed)}
        of = [self._names.output(role, name) for role in terms for name in terms[role]]
        if not of:
            raise ValueError("there is no objective to differentiate: give 'observed' or 'seed'")
        progress = arguments.pop("progress", None)
        arrays = self._destinations(
            arguments.pop("outputs", None) or [], arguments.pop("out", None)
        )
        names = self._inputs(wrt)
        run = self._derivative(names.values(), of, arrays, arguments, keep_pages=True, shots=True)
        for role, given in terms.items():
            for name, values in given.items():
                run.give_as(role, name, values)
        if isinstance(run, SurveyRun):
            wanted = arrays | {f"gradient:{name}": None for name in names.values()}
            found = self._finish(run, wanted, Progress(progress))
            by_key = {key: found[f"gradient:{name}"] for key, name in names.items()}
            gradients = Result.of_summary(by_key, run.report("summary.json"))
        else:
            self._finish(run, arrays, Progress(progress))
            gradients = Pullback(run, names, of, progress)({})
        return gradients.objective, gradients

    @_on_variant
    def vjp(self, wrt: str | Iterable[str], /, **arguments: Any) -> tuple[Result, Pullback]:
        """Runs the program. Also gives a function from seeds of its outputs to gradients.

        Args:
          wrt: The inputs and parameters to differentiate by.
          **arguments: Those of `run`, and these:
            memory: A bound on the whole process, in bytes or as text such as "8G".
            scratch: A folder where the tape may go, if it does not fit in memory.
            every: Approximate: adds up gradients at every so many steps.
            tape_bits: Approximate: tapes block-scaled integers of 16 or 8 bits.
        """
        progress = arguments.pop("progress", None)
        arrays = self._destinations(arguments.pop("outputs", None), arguments.pop("out", None))
        names = self._inputs(wrt)
        run = self._derivative(names.values(), arrays, arrays, arguments)
        results = self._finish(run, arrays, Progress(progress))
        result = Result.of_summary(results, run.report("summary.json"))
        return result, Pullback(run, names, arrays, progress)

    @_on_variant
    def jvp(self, changes: Mapping[str, Input], /, **arguments: Any) -> tuple[Result, Result]:
        """Runs the program. Also gives the outputs' derivatives along `changes` of the inputs.

        `arguments` are those of `vjp`.
        """
        progress = Progress(arguments.pop("progress", None))
        arrays = self._destinations(arguments.pop("outputs", None), arguments.pop("out", None))
        names = self._inputs(list(_mapping("changes", changes)))
        run = self._derivative(names.values(), arrays, arrays, arguments)
        for keyword, name in names.items():
            run.give_as("change", name, changes[keyword])
        both = self._finish(run, arrays | {f"change:{name}": None for name in arrays}, progress)
        summary = run.report("summary.json")
        values, slopes = ({name: both[role + name] for name in arrays} for role in ("", "change:"))
        return Result.of_summary(values, summary), Result.of_summary(slopes, summary)

    @_on_variant
    def jacobian(self, wrt: str, of: str, /, **arguments: Any) -> "LinearOperator":
        """The derivative of one output by one input, both flattened, for SciPy's solvers.

        `arguments` are those of `vjp`. The first `rmatvec` records a tape, which later ones use.
        """
        arguments = copy.deepcopy({**arguments, "progress": None}) | {
            "outputs": [self._names.output("of", of)],
            "progress": arguments.get("progress"),
        }
        linearized = functools.cache(lambda: self.vjp(wrt, **arguments))
        (name,) = self._inputs(wrt).values()
        plain = {key: arguments[key] for key in arguments if key not in ("outputs", "progress")}
        run = self._derivative([name], [of], {}, plain)
        shape, dtype = run.layout(of)
        return linear_operator(
            [
                linearized()[0][of].shape if self._can_stop else shape,
                run.layout(f"gradient:{name}")[0],
            ],
            np.dtype(dtype),
            lambda change: self.jvp({wrt: change}, **arguments)[1][of],
            lambda seed: linearized()[1]({of: seed})[wrt],
        )

    @_on_variant
    def explain(
        self, /, *, json: bool = False, wrt: str | Iterable[str] | None = None, **arguments: Any
    ) -> Any:
        """What the compiler decided: as text, or with `json` as a dict.

        `arguments` are the settings and inputs of `run`, and decide the sizes shown. With
        `wrt` they are those of `vjp`, and the gradient is explained too.
        """
        if wrt is None:
            run = self._bind([], **arguments)
        elif "wrt" in self._names.parameters + self._names.variables and not _is_names(wrt):
            run = self._bind([], wrt=wrt, **arguments)
        else:
            of = self._destinations(arguments.pop("outputs", None) or [], None)
            run = self._derivative(self._inputs(wrt).values(), of, {}, arguments, shots=True)
        return run.report("explain.json" if json else "explain")

    def _lengths(self, arguments: Mapping[str, Any]) -> tuple[tuple[str, object], ...]:
        """The options that make its lists as long as those of a call."""
        if not self._names.lists:
            return ()
        given = {**_mapping("inputs", arguments.get("inputs")), **arguments}
        return tuple(
            ("length", f"{name}={length}")
            for name, own in self._names.lists.items()
            if name in given and (length := len(_arguments.numbers(name, given[name]))) != own
        )

    def _gpu(self, arguments: object) -> tuple[tuple[str, object], ...]:
        """The option that moves it to the GPU of a call's arrays, unless one was chosen."""
        gpus = sorted(set(gpus_of(arguments))) if self._devices == [] else []
        if len(gpus) > 1:
            raise ValueError(
                f"the arrays lie on GPUs {' and '.join(map(str, gpus))}: move them to one, "
                "or choose where to run with `devices` of lamina.compile"
            )
        return tuple(("devices", gpu) for gpu in gpus if gpu != 0)

    def _results_gpu(self, on_device: object, inputs: object) -> int | None:
        if on_device is None and self._devices is None:
            return None
        if not isinstance(on_device, bool | np.bool_ | None):
            raise TypeError(f"'on_device' must be True or False, not {on_device!r}")
        own = next(gpus_of(inputs), None)
        if on_device and own is None:
            return (self._devices or [0])[0]
        return own if on_device is None or on_device else None

    def _inputs(self, wrt: str | Iterable[str]) -> dict[str, str]:
        """The program's name for each of the caller's."""
        if not isinstance(wrt, Iterable):
            raise TypeError(f"'wrt' must be a list of names, not {wrt!r}")
        return {key: self._names.input(key) for key in ([wrt] if isinstance(wrt, str) else wrt)}

    def _derivative(
        self,
        wrt: Iterable[str],
        of: Iterable[str],
        arrays: Mapping[str, NDArray[Any] | None],
        arguments: dict[str, Any],
        keep_pages: bool = False,
        shots: bool = False,
    ) -> Run:
        options: list[tuple[str, object]] = [("keep-pages", keep_pages)]
        options += [("wrt", name) for name in wrt] + [("of", name) for name in of]
        for key in ("memory", "scratch", "every", "tape_bits"):
            options.append((key.replace("_", "-"), arguments.pop(key, None)))
        run = self._bind([array for array in arrays.values() if array is not None], **arguments)
        if isinstance(run, SurveyRun) and not shots:
            raise ValueError("only 'run', 'gradient' and 'explain' take shots: loop over them here")
        run.differentiate(options)
        return run

    def _finish(
        self, run: Run, arrays: Mapping[str, NDArray[Any] | None], bar: Progress
    ) -> dict[str, NDArray[Any]]:
        _warn(run.warnings(), stacklevel=4)
        results = {name: run.provide(name, array) for name, array in arrays.items()}
        run.finish(bar)
        _warn(run.warnings(), stacklevel=4)
        if self._can_stop:
            return {name: run.cut(name, array) for name, array in results.items()}
        return results

    def _destinations(
        self, outputs: str | Iterable[str] | None, out: object
    ) -> dict[str, NDArray[Any] | None]:
        if outputs is None:
            outputs = self._names.written
        elif isinstance(outputs, str):
            outputs = [outputs]
        elif not isinstance(outputs, Iterable):
            raise TypeError(f"'outputs' must be a list of names, not {outputs!r}")
        arrays = dict.fromkeys([self._names.output("outputs", name) for name in outputs])
        for name, array in _mapping("out", out).items():
            _arguments.check_destination(self._names.output("out", name), array)
            arrays[name] = array
        return arrays

    def _bind(
        self,
        destinations: Sequence[NDArray[Any]],
        /,
        *,
        steps: object = None,
        resample: object = None,
        inputs: object = None,
        **more: Any,
    ) -> Run:
        keys = ("dt", "shape", "spacing", "origin", "threads", "keep_pad")
        settings = {key: more.pop(key, None) for key in keys}
        if not self._names.declares("check_finite") and not more.pop("check_finite", True):
            settings["check_finite"] = False
        on_device = None if self._names.declares("on_device") else more.pop("on_device", None)
        if isinstance(steps, range) and steps.step != 1:
            raise ValueError(f"'steps' must ascend by 1, even in a backward program: {steps}")
        settings["steps"] = (steps.start, steps.stop) if isinstance(steps, range) else steps
        for name, interval in _mapping("resample", resample).items():
            settings[f"resample.{self._names.output('resample', name)}"] = interval

        own = [key for key in _survey.KEYWORDS if key in more and not self._names.declares(key)]
        choices = {key: value for key in own if (value := more.pop(key)) is not None}

        trims = {
            key: {self._names.output(key, name): value for name, value in given.items()}
            for key in TRIMS
            if not self._names.declares(key) and (given := _mapping(key, more.pop(key, None)))
        }

        values: dict[str, object] = {}
        keywords: dict[str, str] = {}
        for keyword, value in self._items([*_mapping("inputs", inputs).items(), *more.items()]):
            name = self._names.input(keyword)
            if name in values:
                raise TypeError(f"'{keyword}' is given twice, the first time as '{keywords[name]}'")
            values[name], keywords[name] = value, keyword

        run = (
            SurveyRun(self, self._handle, keywords, choices)
            if choices
            else Run(self._handle, keywords)
        )
        run.results_gpu = self._results_gpu(on_device, values)
        if trims:
            run.trim(trims)
        for key, value in settings.items():
            if value is not None:
                run.set(key, value)
        for name, value in values.items():
            safe = _arguments.detached(value, destinations)
            run.give(name, safe, is_parameter=name in self._names.parameters)
        return run

    def _items(self, given: Iterable[tuple[str, object]]) -> Iterator[tuple[str, object]]:
        """The same keywords, with a parameter for each item of a list."""
        for keyword, value in given:
            if keyword not in self._names.lists:
                yield keyword, value
                continue
            items = _arguments.numbers(keyword, value)
            if len(items) != (own := self._names.lists[keyword]):
                raise ValueError(
                    f"'{keyword}' has {len(items)} values, but here it must have {own}: "
                    f"compile with options={{'length': '{keyword}={len(items)}'}}"
                )
            yield from ((f"{keyword}_{i}", item) for i, item in enumerate(items))

    def __repr__(self) -> str:
        return f"<lamina.Operator from {self._file}, writing {', '.join(self._names.written)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Operator, (self._text, self._file, self._options)


def _read(program: object) -> tuple[str, str]:
    """The text, and what diagnostics call it."""
    if not isinstance(program, str | os.PathLike):
        raise TypeError(f"'program' must be text or a path, not {type(program).__name__}")
    if isinstance(program, str):
        is_path = "\n" not in program and (program.endswith(".stencil") or os.path.isfile(program))
        if not is_path:
            return program, "<program>"
    path = os.fsdecode(program)
    return Path(path).read_text(encoding="utf-8", errors="surrogateescape"), path


def _modes(mode: object) -> list[tuple[str, object]]:
    modes = [mode] if isinstance(mode, str) else mode
    if not isinstance(modes, tuple | list) or not all(isinstance(item, str) for item in modes):
        raise TypeError(f"'cire_mode' must be a string or a tuple of strings, not {mode!r}")
    if not modes:
        raise ValueError("'cire_mode' is empty: give one mode, or one for each cluster")
    return [("cire-mode", item) for item in modes]


def _dtype_name(dtype: DTypeLike) -> str:
    try:
        return np.dtype(dtype).name
    except TypeError:
        raise TypeError(f"'dtype' must be float32 or float64, not {dtype!r}") from None


def compile(
    program: str | os.PathLike[str],
    target: str = "cpu",
    *,
    cire_mode: str | Sequence[str] | None = None,
    dtype: DTypeLike | None = None,
    options: Mapping[str, object] | None = None,
    emulate: bool = False,
    arch: str | None = None,
    devices: int | Sequence[int] | None = None,
) -> Operator:
    """Compiles a program, or finds it in the cache of compiled code.

    Args:
      program: Its text, or the path of a .stencil file.
      target: "cpu", "cuda", or "reference" for the interpreter.
      cire_mode: Replaces the program's. A tuple has one for each cluster.
      dtype: Replaces the program's, with float32 or float64.
      options: Keys of `options({...})`.
      emulate: Runs the CUDA text on the host, slowly, to check it.
      arch: The GPU to compile for, such as "sm_90".
      devices: The GPU to run on, by its number, or several that share a survey's shots. The
        default is the one that a run's arrays lie on, or else the first.

    Raises:
      ValueError: The program or an option is wrong. The message says where and why.
      TypeError: An argument has the wrong type.
    """
    keys = dict(_mapping("options", options))
    modes = keys.pop("cire-mode", None)
    modes = modes if cire_mode is None else cire_mode
    listed = [
        ("target", target),
        ("arch", arch),
        ("devices", None if devices is None else ",".join(map(str, np.ravel(devices)))),
        ("emulate", bool(emulate)),
        ("dtype", None if dtype is None else _dtype_name(dtype)),
        *([] if modes is None else _modes(modes)),
        *keys.items(),
    ]
    return Operator(*_read(program), listed)
