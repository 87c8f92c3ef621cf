import pytest

from command import TARGETS, Runner


@pytest.fixture
def run(tmp_path):
    return Runner(tmp_path)


@pytest.fixture(params=TARGETS)
def target(request):
    return TARGETS[request.param]
