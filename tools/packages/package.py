"""Builds a wheel and a relocatable tarball, and prints their paths."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from archives import write_tarball, write_wheel
from bundle import bundle
from metadata import ROOT

_WRITERS = {"wheel": write_wheel, "tarball": write_tarball}


def _build(scratch: Path, *, detached: bool) -> Path:
    """Returns the folder of Bazel's outputs."""
    startup = ["--batch", f"--output_base={scratch / 'output'}"] if detached else []
    links = scratch if detached else ROOT
    command = [str(ROOT / "tools/bazel"), *startup, "build", f"--symlink_prefix={links}/bazel-"]
    targets = ["//driver", "//api/c:liblamina.so"]
    if status := subprocess.call([*command, *targets], cwd=ROOT, stdout=sys.stderr):
        sys.exit(status)
    return links / "bazel-bin"


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/package", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "build/packages")
    parser.add_argument("--only", choices=_WRITERS)
    parser.add_argument(
        "--detached", action="store_true", help="leave no Bazel server or outputs behind"
    )
    parser.add_argument("--built", type=Path, help="take the binaries from here, as in bazel-bin")
    arguments = parser.parse_args()

    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="lamina-package-") as name:
        scratch = Path(name)
        bundle(arguments.built or _build(scratch, detached=arguments.detached), scratch / "bundle")
        for kind in [arguments.only] if arguments.only else _WRITERS:
            print(_WRITERS[kind](scratch / "bundle", arguments.folder))


if __name__ == "__main__":
    main()
