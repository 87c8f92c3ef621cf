import devito
import lamina.devito
import pytest

from tests.devito.support import WIDE

devito.configuration["log-level"] = "ERROR"


@pytest.fixture(autouse=True)
def quick_compiler():
    """On these tiny grids, Devito's time goes to its C compiler."""
    flags = devito.configuration["compiler"].cflags
    if not WIDE:
        flags[:] = ["-Og" if flag == "-O3" else flag for flag in flags if flag != "-g"]


@pytest.fixture
def installed():
    lamina.devito.install()
    yield
    lamina.devito.uninstall()
