import pytest

from benchside.core.settings import get_settings
from tests.questions.bench import MODEL, Bench, change, reply


@pytest.fixture
def model(openai_server, world):
    get_settings.cache_clear()
    change(world.project, models={"questions": MODEL})
    openai_server.reply = reply
    return openai_server


@pytest.fixture
def bench(world, tmp_path):
    return Bench(tmp_path)
