"""The PEP 517 backend. It runs on pip's Python, and leaves the work to tools/package."""

import io
import subprocess
import tarfile
from pathlib import Path

from metadata import ROOT, STEM, core_metadata


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    command = [str(ROOT / "tools/package"), "--only", "wheel", "--detached", wheel_directory]
    path = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return Path(path.strip()).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Holds the files that git tracks."""
    tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
    path = Path(sdist_directory, f"{STEM}.tar.gz")
    with tarfile.open(path, "w:gz", format=tarfile.PAX_FORMAT) as archive:
        for name in filter(None, tracked.split("\0")):
            archive.add(ROOT / name, f"{STEM}/{name}")
        contents = core_metadata().encode()
        entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
        entry.size = len(contents)
        archive.addfile(entry, io.BytesIO(contents))
    return path.name
