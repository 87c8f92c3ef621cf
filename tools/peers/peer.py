"""Installs a peer, and talks to a process that runs it.

The process stays alive between timings, so that the two sides can take turns.
"""

import fcntl
import hashlib
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure.command import ROOT, Failure, run


def install(name: str, requirements: Sequence[str]) -> Path:
    """The Python of a virtual environment in the user's cache, which is made on first use."""
    key = hashlib.sha256(repr([sys.version, *requirements]).encode()).hexdigest()[:12]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lamina-peers")
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / f"{name}-{key}"
    python, marker = folder / "bin/python", folder / ".complete"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not marker.exists():
            print(f"Installing {name} in {folder} (first use only)...", file=sys.stderr)
            run([sys.executable, "-m", "venv", "--clear", folder])
            run([python, "-m", "pip", "install", "--quiet", *requirements])
            marker.touch()
    return python


@dataclass(frozen=True)
class Worker:
    process: subprocess.Popen[str]

    def call(self, method: str, **arguments: object) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps([method, arguments], default=str), file=self.process.stdin, flush=True)
        reply = self.process.stdout.readline()
        if not reply:
            raise Failure(f"the peer ended with status {self.process.wait()} during '{method}'")
        return json.loads(reply)


@contextmanager
def start(
    python: Path, module: str, environment: Mapping[str, str | None], **settings: object
) -> Iterator[Worker]:
    """`settings` go to the class that `module` serves. None removes an environment variable."""
    merged = {**os.environ, **environment}
    with subprocess.Popen(
        [python, "-B", "-m", module, json.dumps(settings, default=str)],
        env={name: value for name, value in merged.items() if value is not None},
        cwd=ROOT / "tools",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        yield Worker(process)


def serve(make: Callable[..., object]) -> None:
    """The worker's half. Whatever else it prints goes to standard error."""
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)
        server = make(**json.loads(sys.argv[1]))
        for line in sys.stdin:
            method, arguments = json.loads(line)
            print(json.dumps(getattr(server, method)(**arguments)), file=replies, flush=True)
