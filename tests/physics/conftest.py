import pytest

from command import Runner


@pytest.fixture
def run(tmp_path, monkeypatch):
    # The grids are small, and other tests share the cores.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    return Runner(tmp_path)
