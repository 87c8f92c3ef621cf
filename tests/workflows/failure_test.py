"""Runs that end early say why, and leave the files as they were."""

import contextlib
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest

from command import CPU, REFERENCE

GROWING = """
param rate = 0
param passes = 1
grid(shape=(16, 16))
time(dt=0.25, steps=1000)
field calm(time_order=1) = 1
field u(time_order=1) = 1
field us(save=7)
us = u
calm.forward = calm/2
repeat passes { u.forward = u + rate*u }
"""


def assert_untouched(run):
    assert run.leftovers() == ["out_u.npy"]
    assert (run.folder / "out_u.npy").read_text() == "earlier"


@pytest.fixture(autouse=True)
def earlier_output(run):
    (run.folder / "out_u.npy").write_text("earlier")


def wait_for_the_first_step(process, folder):
    """The frames' header is written just before it, to a file that may have no name yet."""
    for _ in range(6000):
        assert process.poll() is None
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            with contextlib.suppress(FileNotFoundError):
                path = link.readlink()
                unfinished = path.parent == folder and path.name.startswith(("#", ".lamina"))
                if unfinished and link.stat().st_size > 0:
                    return
        time.sleep(0.01)
    pytest.fail("the run did not start")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("flags", [REFERENCE, CPU], ids=["reference", "cpu"])
@pytest.mark.parametrize("passes", [10_000, 2_000_000_000], ids=["steps", "one-repeat"])
def test_an_interrupted_run_leaves_no_file(run, flags, passes, number):
    endless = ["--steps", 1_000_000, "--set", f"passes={passes}", "--threads", 1]
    with subprocess.Popen(
        run.command(GROWING, *flags, *endless, outputs=["u", "us"]),
        cwd=run.folder,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_for_the_first_step(process, run.folder)
            process.send_signal(number)
            assert process.wait(timeout=60) == -number
        finally:
            process.kill()
    assert_untouched(run)


@pytest.mark.parametrize("name", ["us", "calm"])
def test_a_full_disk_leaves_no_file(run, name):
    result = run.attempt(GROWING, *REFERENCE, "--out", f"{name}=/dev/full", outputs=["u"])
    assert result.status == 1
    assert "the disk is full" in result.errors
    assert_untouched(run)


@pytest.mark.parametrize("output", ["us=out_us.npy", "us=out_us.png", "calm=out_calm.sgy"])
def test_a_limit_on_file_size_leaves_no_file(run, output):
    done = subprocess.run(
        run.command(GROWING, *REFERENCE, "--steps", 50, "--out", output, outputs=["u"]),
        cwd=run.folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert f"cannot write '{output.split('=')[1]}'" in done.stderr
    assert_untouched(run)


def test_an_unstable_run_names_the_field_and_the_steps(run, target):
    errors = run.refusal(GROWING, *target, "--set", "rate=1", outputs=["u", "us"])
    found = re.search(r"field 'u' stopped being finite between steps (\d+) and (\d+)", errors)
    assert found, errors
    # 2**128 overflows float32, and the next frame is looked at.
    assert int(found[1]) < 128 <= int(found[2]) <= 134
    assert "--dt smaller than 0.25" in errors
    assert_untouched(run)


@pytest.mark.parametrize("operation", ["sum", "min", "max"])
def test_a_reduction_does_not_hide_a_nan(run, operation):
    text = f"grid(shape=9); reduce e = {operation}(sqrt(abs(x - 4) - 0.5))"
    assert "reduction 'e' stopped being finite" in run.refusal(text, *REFERENCE)
