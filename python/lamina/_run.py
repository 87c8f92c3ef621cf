"""One lamina_run, with the arrays that it borrows."""

import contextlib
import json
import os
from collections.abc import Generator, Iterable, Mapping
from ctypes import c_char_p, c_double
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lamina import _arguments, _device_array, _errors, _file, _library
from lamina._device_array import DeviceArray
from lamina._library import check, encode, library
from lamina._progress import Progress


def _watch(progress: Progress, raised: list[BaseException]) -> Generator[int, Any, None]:
    """A lamina_observer that cancels the run on any exception, and keeps it in `raised`.

    Python handles a waiting Ctrl-C as soon as it has control. A function would raise that
    before reaching its `try`, and ctypes would swallow it; a generator resumes inside one.
    """
    try:
        while True:
            now = (yield 1).contents
            progress.update(now.done, now.steps, now.seconds)
    except GeneratorExit:
        return
    except BaseException as error:
        raised.append(error)
    while True:
        yield 0


@contextlib.contextmanager
def observing(progress: Progress) -> Generator[Any, None, None]:
    """Gives a lamina_observer, and raises whatever made it cancel."""
    raised: list[BaseException] = []
    watcher = _watch(progress, raised)
    next(watcher)
    try:
        yield _library.Observer(watcher.send)
    except RuntimeError:
        if not raised:
            raise
    finally:
        watcher.close()
        progress.erase()
    if raised:
        raise raised.pop()


TRIMS = ("out_steps", "out_region", "out_bits")
_TYPES: dict[int, type[np.floating]] = {2: np.float16, 4: np.float32, 8: np.float64}


def _trim_text(keyword: str, value: object) -> str:
    """As the command's flag takes it."""
    if keyword != "out_steps":
        return str(value)
    if not isinstance(value, range | slice) or value.step not in (1, None):
        raise TypeError(f"'out_steps' takes ranges or slices that ascend by 1, not {value!r}")
    return ":".join("" if end is None else str(end) for end in (value.start, value.stop))


class Run:
    def __init__(self, operator: _library.OperatorHandle, keywords: Mapping[str, str]) -> None:
        """`keywords` has the caller's spellings, for messages."""
        self._handle = _library.RunHandle()
        self._keywords = keywords
        self.results_gpu: int | None = None  # Where new outputs go, if not to the host.
        self._warned = 0
        self._keeps_inputs = False
        self._lends_float16 = False
        self._outputs: dict[str, NDArray[Any]] = {}
        self._borrowed: list[NDArray[Any] | DeviceArray] = []
        # Stand-ins for the outputs that the library cannot write.
        self._staged: dict[str, NDArray[Any]] = {}
        check(library.lamina_run_create(operator, self._handle))

    def _call(self, function: Any, *arguments: object) -> None:
        check(function(self._handle, *arguments), self._keywords)

    def set(self, key: str, value: object) -> None:
        numbers = _arguments.numbers(key, value)
        values = (c_double * len(numbers))(*numbers)
        self._call(library.lamina_run_set, encode(key, key), values, len(numbers))

    def trim(self, keywords: Mapping[str, Mapping[str, object]]) -> None:
        """`keywords` has some of TRIMS, each with a value for some outputs."""
        options = [
            (keyword.replace("_", "-"), f"{name}={_trim_text(keyword, value)}")
            for keyword, values in keywords.items()
            for name, value in values.items()
        ]
        self._call(library.lamina_run_trim, _library.option_list(options))
        self._lends_float16 = True

    def give(self, name: str, value: object, *, is_parameter: bool) -> None:
        keyword = self._keywords.get(name, name)
        if isinstance(value, float) or (isinstance(value, int) and abs(value) < 1e300):
            self._call(library.lamina_run_value, name.encode(), value)
        elif isinstance(value, str | os.PathLike) and not is_parameter:
            self._give_file(name, keyword, value)
        elif (array := _arguments.input_array(keyword, value)).ndim == 0:
            self._call(library.lamina_run_value, name.encode(), float(np.asarray(array)))
        elif is_parameter:
            raise TypeError(f"'{keyword}' is a parameter, so it takes a number, not an array")
        else:
            self._lend(name, array)

    def _give_file(self, key: str, argument: str, path: object) -> None:
        file = _file.encode_path(argument, path)
        options = _library.option_list(_file.options_of(path))
        self._call(library.lamina_run_file_as, key.encode(), file, options)

    def differentiate(self, options: Iterable[tuple[str, object]]) -> None:
        self._call(library.lamina_run_differentiate, _library.option_list(options))
        self._keeps_inputs = True

    def give_as(self, role: str, name: str, value: object) -> None:
        """A seed, observed values or a change. A number stands for a whole array."""
        key = f"{role}:{name}"
        if isinstance(value, str | os.PathLike):
            self._give_file(key, name, value)
            return
        array = _arguments.input_array(f"{role} of {name}", value)
        if array.ndim == 0:
            shape = self.layout(f"gradient:{name}" if role == "change" else name)[0]
            array = np.broadcast_to(array, shape)
        self._lend(key, array)

    def new_output(self, name: str) -> Any:
        shape, dtype = self.layout(name)
        gpu = self.results_gpu
        array = (
            np.empty(shape, dtype) if gpu is None else _device_array.empty(name, shape, dtype, gpu)
        )
        self._lend(name, array, to_fill=True)
        return array

    @contextlib.contextmanager
    def lending(self) -> Generator[None, None, None]:
        """What is lent inside serves only the pull that is made there."""
        count = len(self._borrowed)
        try:
            yield
        finally:
            self._call(library.lamina_run_withdraw)
            del self._borrowed[count:]

    def pull(self, progress: Progress) -> None:
        with observing(progress) as observer:
            self._call(library.lamina_run_pull, observer, None)

    def _lend(self, name: str, array: NDArray[Any] | DeviceArray, to_fill: bool = False) -> None:
        self._borrowed.append(array)
        if isinstance(array, DeviceArray):
            function = library.lamina_run_gpu_output if to_fill else library.lamina_run_gpu_input
            self._call(function, name.encode(), array._layout, array.gpu, None)
        else:
            function = library.lamina_run_output if to_fill else library.lamina_run_input
            self._call(function, name.encode(), _arguments.describe(array))

    def layout(self, name: str) -> tuple[list[int], type[np.floating]]:
        """An output's shape and type."""
        array = _library.Array()
        self._call(library.lamina_run_shape, name.encode(), array)
        return array.shape[: array.rank], _TYPES[array.element_bytes]

    def provide(self, name: str, array: NDArray[Any] | DeviceArray | None) -> Any:
        """Has the run fill `array`, or a new one, and gives it."""
        if array is None:
            return self.new_output(name)
        if isinstance(array, DeviceArray):
            self._lend(name, array, to_fill=True)
        else:
            self._collect(name, array)
        return array

    def cut(self, name: str, array: Any) -> Any:
        """The rows that a `stop` left."""
        rows = self.layout(name)[0][0]
        if rows >= len(array):
            return array
        is_on_gpu = isinstance(array, DeviceArray)
        return _device_array.first_rows(array, rows) if is_on_gpu else array[:rows]

    def _collect(self, name: str, array: NDArray[Any]) -> None:
        as_it_is = self._lends_float16 and array.dtype == np.float16 and array.flags.aligned
        if not as_it_is and not _arguments.can_lend(array):
            self._staged[name] = _arguments.lendable(array)
        # The library checks the arrays that it sees.
        for other, earlier in self._outputs.items() if self._staged else ():
            if np.shares_memory(array, earlier):
                raise ValueError(f"out['{name}'] overlaps out['{other}']: give each its own memory")
        self._outputs[name] = array
        self._lend(name, self._staged.get(name, array), to_fill=True)

    def finish(self, progress: Progress) -> None:
        with observing(progress) as observer:
            self._call(library.lamina_run_finish, observer, None)
        for name, values in self._staged.items():
            dtype = self._outputs[name].dtype
            if np.abs(values).max(initial=0, where=np.isfinite(values)) > np.finfo(dtype).max:
                raise ValueError(f"'{name}' overflows out['{name}']: give it more than {dtype}")
        for name, values in self._staged.items():
            self._outputs[name][...] = values
        self._outputs.clear()
        if not self._keeps_inputs:
            self._borrowed.clear()
        self._staged.clear()

    def report(self, kind: str) -> Any:
        text = c_char_p()
        self._call(library.lamina_run_report, kind.encode(), text)
        decoded = (text.value or b"").decode(errors="replace")
        return json.loads(decoded) if kind.endswith(".json") else decoded

    def warnings(self) -> list[str]:
        """Those that are new since the last call."""
        texts = self.report("warnings.json")[self._warned :]
        self._warned += len(texts)
        return [_errors.reword(text, self._keywords) for text in texts]
