"""The example of inversion, and the code in the manual."""

import re
import runpy
from pathlib import Path

import numpy as np


def test_inversion_recovers_the_disc(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["fwi.py", str(tmp_path / "fwi.png")])
    names = runpy.run_path("examples/fwi.py", run_name="__main__")
    true, found, start = names["true"], names["found"], 2.0
    assert np.linalg.norm(found - true) < 0.4 * np.linalg.norm(start - true)
    disc = true > start
    assert abs(found[disc].mean() - 2.2) < 0.03
    assert ((found > 2.1) != disc).sum() < 0.1 * disc.sum()
    assert (tmp_path / "fwi.png").read_bytes().startswith(b"\x89PNG")
    assert len(Path("examples/fwi.py").read_text().splitlines()) < 60


def test_the_manual_of_pictures_runs(tmp_path, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", Path("docs/pictures.md").read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks), {})
    assert (tmp_path / "ripple.gif").read_bytes().startswith(b"GIF89a")


def test_the_readme_runs(tmp_path, monkeypatch):
    section = Path("README.md").read_text().split("## A shot, a gradient and a survey")[1]
    program, script = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)[:2]
    monkeypatch.chdir(tmp_path)
    Path("shot.stencil").write_text(program)
    names = {}
    exec(script, names)
    assert (names["data"][1] == names["gather"]).all()
    assert names["misfit"] > 0 and names["gradients"]["vp"][:, 38:42].any()


def test_the_manual_runs(tmp_path, monkeypatch):
    blocks = re.findall(r"```python\n(.*?)```", Path("docs/python.md").read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("".join(blocks), names)
    assert names["result"]["rec"].any() and (tmp_path / "gather.png").exists()
