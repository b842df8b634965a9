import pytest
from tests.evaluation.conftest import evaluate  # noqa: F401

from tests.support.results import Bench


@pytest.fixture
def bench(world, tmp_path):
    return Bench.alone_in(world, tmp_path)
