import os
from pathlib import Path

import pytest

from command import Runner


@pytest.fixture
def run(tmp_path):
    return Runner(tmp_path)


@pytest.fixture(scope="session")
def ranks():
    """The launcher of so many ranks, which may only talk through shared memory."""
    os.environ.setdefault("UCX_TLS", "self,sm")
    mpiexec = Path(os.environ["LAMINA_BUILD_ENV"], "bin/mpiexec")
    return lambda count: (str(mpiexec), "-n", str(count))
