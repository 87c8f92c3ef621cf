"""The tutorials' commands run, and their excerpts are still in the programs."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from command import LAMINA

FOLDER = Path("docs/tutorials")
PAGES = sorted(page.name for page in FOLDER.glob("*.md") if page.name != "README.md")
# tests/python and tests/frameworks run the pages that are Python scripts.
COMMAND_PAGES = [page for page in PAGES if "\nimport lamina\n" not in (FOLDER / page).read_text()]
each_page = pytest.mark.parametrize("page", COMMAND_PAGES)


def blocks(text, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


def statements(program):
    return {line.partition("#")[0].strip() for line in program.splitlines()} - {""}


def test_the_index_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", (FOLDER / "README.md").read_text(), re.MULTILINE)
    assert listed and sorted(listed) == PAGES


@each_page
def test_the_excerpts_are_lines_of_the_programs(page):
    text = (FOLDER / page).read_text()
    programs = "".join(Path(p).read_text() for p in re.findall(r"kernels/[\w/]+\.stencil", text))
    quoted = statements(blocks(text, "python"))
    assert quoted and quoted - statements(programs) == set()


@each_page
def test_the_commands_draw_the_picture(page, tmp_path):
    text = (FOLDER / page).read_text()
    (tmp_path / "kernels").symlink_to(Path("kernels").resolve())
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/lamina").symlink_to(LAMINA)
    path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euc", blocks(text, "sh")],
        cwd=tmp_path,
        env={**os.environ, "PATH": path, "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr
    (picture,) = re.findall(r'src="\.\./images/(.*?)"', text)
    assert (tmp_path / picture).read_bytes().startswith(b"\x89PNG")
