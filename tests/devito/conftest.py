import devito
import lamina.devito
import pytest

devito.configuration["log-level"] = "ERROR"


@pytest.fixture
def installed():
    lamina.devito.install()
    yield
    lamina.devito.uninstall()
