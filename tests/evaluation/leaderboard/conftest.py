import pytest

from tests.support.results import Bench


@pytest.fixture
def bench(world, tmp_path):
    return Bench.alone_in(world, tmp_path)
