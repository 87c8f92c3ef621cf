"""A run of many shots, here or on an executor's workers."""

import concurrent.futures
import ctypes
import functools
import itertools
import os
import pickle
import time
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lamina import _arguments, _library
from lamina._device_array import DeviceArray
from lamina._library import library
from lamina._progress import Progress
from lamina._run import Run, observing

KEYWORDS = (
    *("shots", "survey", "survey_sources", "survey_receivers"),
    *("select", "sum", "aperture", "resume", "executor"),
)
# An executor holds a copy of the shared inputs for each shot that it has been given.
_MOST_SUBMITTED = 512
_POLL_SECONDS = 0.1

# A method of SurveyRun, and its arguments.
_Call = tuple[Any, ...]


def _text(keyword: str, value: object) -> str:
    """As the command's flag takes it."""
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if keyword in ("survey", "resume"):
        raise TypeError(f"'{keyword}' must be a path, not {type(value).__name__}")
    if isinstance(value, slice):
        ends = (value.start, value.stop, value.step)
        return ":".join("" if end is None else str(end) for end in ends)
    if isinstance(value, Iterable):
        return ",".join(_text(keyword, item) for item in value)
    return str(value)


def _is_list_of_shots(value: object) -> bool:
    """Whether its items are files, or differ in shape. Any other list is an array."""
    if not isinstance(value, list | tuple):
        return False
    if any(isinstance(item, str | os.PathLike) for item in value):
        return True
    return len({np.shape(item) for item in value}) > 1


class SurveyRun(Run):
    def __init__(
        self,
        operator: Any,
        handle: _library.OperatorHandle,
        keywords: Mapping[str, str],
        choices: Mapping[str, Any],
    ) -> None:
        """`choices` has some of KEYWORDS. Workers get a copy of `operator`."""
        super().__init__(handle, keywords)
        self._operator = operator
        self._executor: Any = choices.get("executor")
        if self._executor is not None and not hasattr(self._executor, "submit"):
            raise TypeError(f"'executor' must be of concurrent.futures, not {self._executor!r}")
        self._choices = {key: _text(key, choices[key]) for key in choices if key != "executor"}
        self._choices.pop("survey", None)
        if not self._choices.get("sum"):
            self._choices.pop("sum", None)
        options = [(key.replace("_", "-"), text) for key, text in self._choices.items()]
        self._call(library.lamina_run_survey, _library.option_list(options))
        self._calls: list[_Call] = []
        self._inputs: dict[str, Any] = {}
        self._lists: list[str] = []  # The inputs that are lists of shots.
        self._products: list[str] = []
        if "survey" in choices:
            self.give("survey:file", choices["survey"])

    def set(self, key: str, value: object) -> None:
        self._calls.append(("set", key, value))
        super().set(key, value)

    def differentiate(self, options: Iterable[tuple[str, object]]) -> None:
        self._calls.append(("differentiate", options := list(options)))
        super().differentiate(options)

    def give_as(self, role: str, name: str, value: object) -> None:
        self.give(f"{role}:{name}", value)

    def give(self, name: str, value: Any, *, is_parameter: bool = False) -> None:
        if self._executor is not None and isinstance(value, DeviceArray):
            value = np.asarray(value)  # Its workers may be on other machines.
        self._inputs[name] = value
        if not _is_list_of_shots(value):
            return super().give(name, value, is_parameter=False)
        self._lists.append(name)
        for shot, item in enumerate(value):
            self.give_shot(name, shot, item)
        return None

    def give_shot(self, name: str, shot: int, value: Any) -> None:
        keyword, key = self._keywords.get(name, name), f"{name}[{shot}]"
        if isinstance(value, str | os.PathLike):
            self._give_file(key, keyword, value)
        else:
            self._lend(key, _arguments.input_array(keyword, value))

    def provide(self, name: str, array: NDArray[Any] | DeviceArray | None) -> Any:
        """Gives a list of the shots' arrays if they differ in shape."""
        self._products.append(name)
        if array is None:
            try:
                self.layout(name)
            except ValueError:
                selected = self.report("shots.json")["selected"]
                return [self.new_output(f"{name}[{shot}]") for shot in selected]
        return super().provide(name, array)

    def cut(self, name: str, array: Any) -> Any:
        return array

    def finish(self, progress: Progress) -> None:
        try:
            if self._executor is not None:
                self._share_out(progress)
                progress = Progress(False)
            super().finish(progress)
        finally:
            # A traceback may keep this run alive, and with it the lock of `resume`.
            self._call(library.lamina_run_withdraw)
            self._borrowed.clear()
            self._inputs.clear()

    def run_shot(self, shot: int, products: list[str]) -> bytes:
        results, size = ctypes.c_void_p(), ctypes.c_size_t()
        names = (ctypes.c_char_p * (len(products) + 1))(*(name.encode() for name in products))
        with observing(Progress(False)) as observer:
            self._call(library.lamina_run_shot, shot, names, observer, None, results, size)
        return bytes((ctypes.c_char * size.value).from_address(results.value or 0))

    def _task(self, shot: int, stacked: Iterable[str]) -> tuple[Any, ...]:
        """What a worker needs, with none of the other shots' values."""
        # An executor runs several tasks on each machine.
        calls = [("set", "threads", 1), *self._calls]
        for name, value in self._inputs.items():
            is_file = isinstance(value, str | os.PathLike)
            if name in self._lists or (name in stacked and not is_file):
                calls.append(("give_shot", name, shot, value[shot]))
            else:
                calls.append(("give", name, value))
        choices = self._choices | {"select": str(shot), "resume": ""}
        return self._keywords, choices, calls, shot, self._products

    def _share_out(self, progress: Progress) -> None:
        shots = self.report("shots.json")
        remaining = self.report("remaining.json")
        waiting, count = iter(remaining), len(shots["selected"])
        done = count - len(remaining)
        operator = pickle.dumps(self._operator)
        started = time.perf_counter()
        running: set[concurrent.futures.Future[bytes]] = set()
        try:
            while done < count:
                for shot in itertools.islice(waiting, _MOST_SUBMITTED - len(running)):
                    task = pickle.dumps(self._task(shot, shots["stacked"]), protocol=5)
                    running.add(self._executor.submit(_run_task, operator, task))
                ended, running = concurrent.futures.wait(
                    running, _POLL_SECONDS, concurrent.futures.FIRST_COMPLETED
                )
                # What has finished is kept, before a failure ends the survey.
                for future in sorted(ended, key=lambda one: one.exception() is not None):
                    results = future.result()
                    self._call(library.lamina_run_accept, results, len(results))
                    done += 1
                progress.update(done, count, time.perf_counter() - started, "shot")
        finally:
            progress.erase()
            for future in running:
                future.cancel()


@functools.lru_cache(maxsize=4)
def _load(operator: bytes) -> Any:
    return pickle.loads(operator)


def _run_task(operator: bytes, task: bytes) -> bytes:
    """Runs on a worker."""
    keywords, choices, calls, shot, products = pickle.loads(task)
    op = _load(operator)
    run = SurveyRun(op, op._handle, keywords, {key: text for key, text in choices.items() if text})
    for method, *arguments in calls:
        getattr(run, method)(*arguments)
    return run.run_shot(shot, products)
