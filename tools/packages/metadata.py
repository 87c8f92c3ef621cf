"""The distribution's name and requirements, from pyproject.toml."""

import tomllib
from pathlib import Path

# Not resolved, so that it stays inside a test's runfiles.
ROOT = Path(__file__).absolute().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# How the names of a wheel and a source archive start.
STEM = f"{PROJECT['name'].replace('-', '_')}-{PROJECT['version']}"


def core_metadata() -> str:
    """A wheel's METADATA, or a source archive's PKG-INFO."""
    lines = [
        "Metadata-Version: 2.2",
        f"Name: {PROJECT['name']}",
        f"Version: {PROJECT['version']}",
        f"Summary: {PROJECT['description']}",
        f"Requires-Python: {PROJECT['requires-python']}",
        "Description-Content-Type: text/markdown",
        *(f"Requires-Dist: {requirement}" for requirement in PROJECT["dependencies"]),
    ]
    for extra, requirements in PROJECT["optional-dependencies"].items():
        lines.append(f"Provides-Extra: {extra}")
        lines += [f'Requires-Dist: {item}; extra == "{extra}"' for item in requirements]
    return "\n".join([*lines, "", (ROOT / PROJECT["readme"]).read_text(encoding="utf-8")])
