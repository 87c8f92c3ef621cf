"""Writes a bundle as a wheel or as a tarball."""

import base64
import hashlib
import io
import tarfile
import time
import zipfile
from pathlib import Path

from bundle import LICENSES
from metadata import PROJECT, ROOT, STEM, core_metadata

# The glibc is that of the sysroot in environment.yml. ctypes suits every Python.
_TAG = "py3-none-manylinux_2_28_x86_64"


def _contents(folder: Path, prefix: str) -> dict[str, bytes]:
    files = [file for file in sorted(folder.rglob("*")) if file.is_file()]
    return {
        f"{prefix}{file.relative_to(folder)}": file.read_bytes()
        for file in files
        if file.name != "BUILD" and file.suffix != ".pyc"
    }


def _mode(contents: bytes) -> int:
    return 0o755 if contents.startswith(b"\x7fELF") else 0o644


def _record(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(contents)}\n"


def write_wheel(bundle: Path, destination: Path) -> Path:
    info = f"{STEM}.dist-info/"
    scripts = "".join(f"{name} = {entry}\n" for name, entry in PROJECT["scripts"].items())
    texts = {
        "METADATA": core_metadata(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: lamina\nRoot-Is-Purelib: false\nTag: {_TAG}\n",
        "entry_points.txt": f"[console_scripts]\n{scripts}",
    }
    files = {
        **_contents(ROOT / "python", ""),
        **_contents(bundle, "lamina/"),
        **_contents(LICENSES, f"{info}licenses/"),
        **{info + name: text.encode() for name, text in texts.items()},
    }
    records = "".join(_record(name, contents) for name, contents in files.items())
    files[f"{info}RECORD"] = f"{records}{info}RECORD,,\n".encode()

    path = destination / f"{STEM}-{_TAG}.whl"
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100000 | _mode(contents)) << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return path


def write_tarball(bundle: Path, destination: Path) -> Path:
    top = f"lamina-{PROJECT['version']}-linux-x86_64"
    files = _contents(bundle, f"{top}/") | _contents(LICENSES, f"{top}/share/licenses/")
    path = destination / f"{top}.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, contents in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(contents), _mode(contents), int(time.time())
            archive.addfile(entry, io.BytesIO(contents))
    return path
