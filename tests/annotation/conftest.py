import pytest

from tests.support.studio import Studio


@pytest.fixture
def studio(owner, world):
    return Studio(owner, world.recording)
