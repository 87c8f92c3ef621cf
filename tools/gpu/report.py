"""Collects the results, so that no failure stops the rest."""

import json
import sys
import threading
import time
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from measure.command import Failure, Json

_LATE = {"status": "skipped", "why": "time ran out; raise --deadline, or use --only"}


def _speed(result: Json) -> str:
    if "run_seconds" in result:
        return ", ".join(f"{way} {time:.3f} s" for way, time in result["run_seconds"].items())
    if "share_of_copy" in result:
        text = f"{result['gpts_per_s']:7.2f} GPts/s  {result['share_of_copy']:4.0%} of copy"
        text += f" at {result['bytes_per_point']:3} bytes a point"
    elif "share_of_cublas" in result:
        text = f"{result['tflop_per_s']:7.2f} TFLOP/s  {result['share_of_cublas']:.2f}x cuBLAS"
        text += f" ({result['cublas_tflop_per_s']:.2f})"
    else:
        why = result["why_no_cublas"].partition("\n")[0]
        text = f"{result['tflop_per_s']:7.2f} TFLOP/s  (no cuBLAS figure: {why})"
    registers = max(kernel["registers"] for kernel in result["kernels"])
    spilled = sum(kernel["spill_bytes"] for kernel in result["kernels"])
    return f"{text}, {registers} registers" + (f", {spilled} bytes spilled" if spilled else "")


@dataclass
class Report:
    path: Path
    machine: Json
    deadline: float  # By time.monotonic.
    results: list[Json] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def attempt(self, part: str, name: str, job: Callable[[], Json]) -> None:
        """Writes the report anew, so that a run that is cut short still leaves one."""
        start = time.monotonic()
        result: Json = {"part": part, "name": name, "status": "passed"}
        try:
            result |= job() if start < self.deadline else _LATE
        except Failure as failure:
            cut_short = time.monotonic() >= self.deadline and str(failure).startswith("no result")
            result |= _LATE if cut_short else {"status": "failed", "output": str(failure)}
        except Exception as error:
            result |= {"status": "failed", "output": f"{error!r}\n{traceback.format_exc()}"}
        result["seconds"] = round(time.monotonic() - start, 2)
        with self.lock:
            self.results.append(result)
            self.write(finished=False)
        sys.stderr.write(f"{result['status']:8}{part} {name} ({result['seconds']:.1f} s)\n")

    def _with(self, status: str) -> list[Json]:
        return [result for result in self.results if result["status"] == status]

    @property
    def passed(self) -> bool:
        return not self._with("failed")

    def write(self, *, finished: bool) -> None:
        seconds = round(time.monotonic() - self.started, 1)
        report = {"passed": finished and self.passed, "finished": finished, "seconds": seconds}
        draft = self.path.with_name(f"{self.path.name}.partial")
        draft.write_text(json.dumps({**report, **self.machine, "results": self.results}, indent=1))
        draft.replace(self.path)

    def table(self) -> str:
        lines = [self.machine["device"]]
        if gpu := self.machine["gpu"]:
            lines[0] += f", {gpu['arch']}, copies at {gpu['copy_gb_per_s']:.0f} GB/s"
        for part in dict.fromkeys(result["part"] for result in self.results):
            results = [result for result in self.results if result["part"] == part]
            counts = Counter(result["status"] for result in results)
            line = f"{part:11} " + ", ".join(f"{counts[s]} {s}" for s in sorted(counts))
            if errors := [result["error"] for result in results if "error" in result]:
                line += f"; largest error that passed {max(errors):.1e}"
            lines.append(line + "".join(sorted({f"; {r['why']}" for r in results if "why" in r})))
            timed = [r for r in results if "gpts_per_s" in r or "run_seconds" in r]
            lines += [f"  {result['name']:44} {_speed(result)}" for result in timed]
        for result in self._with("failed"):
            cause = result["output"].partition("\n")[0]
            lines.append(f"FAILED {result['part']} {result['name']}: {cause:.200}")
        seconds = time.monotonic() - self.started
        verdict = "Passed" if self.passed else "FAILED"
        return "\n".join([*lines, f"{verdict} in {seconds:.0f} s. The report is {self.path}."])
