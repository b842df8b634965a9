import pytest

from tests.support.desk import Reviewer, add_item, colleague


@pytest.fixture
def item(world):
    return add_item(world.recording, "Why is the flask chilled?", spare=["So that the acid goes slowly"])


@pytest.fixture
def me(owner, item):
    return Reviewer(owner, item)


@pytest.fixture
def other(world, item):
    return Reviewer(colleague(world.project), item)
