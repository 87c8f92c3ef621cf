"""Installs a peer, and talks to a process that runs it.

The process stays alive between timings, so that the two sides can take turns.
"""

import fcntl
import hashlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from measure.command import ROOT, Failure, run


def _create(folder: Path, conda: Sequence[str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # What an interrupted attempt left.
    if not conda:
        run([sys.executable, "-m", "venv", folder])
    elif tool := next(filter(shutil.which, ("micromamba", "mamba", "conda")), None):
        run(
            [tool, "create", "-y", "-p", folder, "--override-channels", "-c", "conda-forge", *conda]
        )
    else:
        raise Failure("this peer needs one of micromamba, mamba and conda on PATH")


def install(name: str, requirements: Sequence[str], conda: Sequence[str] = ()) -> Path:
    """The Python of an environment in the user's cache, which is made on first use.

    `requirements` come from PyPI. With `conda`, those packages stand in for this Python.
    """
    key = hashlib.sha256(repr([sys.version, *requirements, *conda]).encode()).hexdigest()[:12]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lamina-peers")
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / f"{name}-{key}"
    python, marker = folder / "bin/python", folder / ".complete"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not marker.exists():
            print(f"Installing {name} in {folder} (first use only)...", file=sys.stderr)
            _create(folder, conda)
            run([python, "-m", "pip", "install", "--quiet", *requirements])
            marker.touch()
    return python


@dataclass(frozen=True)
class Worker:
    process: subprocess.Popen[str]
    replies: IO[str]

    def call(self, method: str, **arguments: object) -> Any:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # The missing reply will show it.
            request = json.dumps([method, arguments], default=str) + "\n"
            os.write(self.process.stdin.fileno(), request.encode())
        reply = self.replies.readline()
        if not reply:
            raise Failure(f"the peer ended with status {self.process.wait()} during '{method}'")
        return json.loads(reply)


@contextmanager
def start(
    python: Path, module: str, environment: Mapping[str, str | None], **settings: object
) -> Iterator[Worker]:
    """`settings` go to the class that `module` serves. None removes an environment variable."""
    merged = {**os.environ, **environment}
    # Replies have a pipe of their own, because the peers print as they please.
    ours, theirs = os.pipe()
    process = subprocess.Popen(
        [python, "-B", "-m", module, str(theirs), json.dumps(settings, default=str)],
        env={name: value for name, value in merged.items() if value is not None},
        cwd=ROOT / "tools",
        stdin=subprocess.PIPE,
        stdout=sys.stderr,
        pass_fds=[theirs],
        text=True,
    )
    os.close(theirs)
    with process, os.fdopen(ours) as replies:
        yield Worker(process, replies)


def serve(make: Callable[..., object]) -> None:
    """The worker's half."""
    with os.fdopen(int(sys.argv[1]), "w") as replies:
        server = make(**json.loads(sys.argv[2]))
        for line in sys.stdin:
            method, arguments = json.loads(line)
            print(json.dumps(getattr(server, method)(**arguments)), file=replies, flush=True)
