from concurrent.futures import ThreadPoolExecutor

import pytest

from benchside.core.errors import NotFoundError
from benchside.db import lock_row, transaction
from benchside.db.tables import Project, new_id
from tests.support.world import rows


def test_each_holder_of_a_row_sees_what_the_last_one_wrote(world):
    def add_one(_):
        with transaction() as db:
            before = lock_row(db, Project, world.project.id)["reviewers_needed"]
            db.get(Project, world.project.id).reviewers_needed = before + 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(20)))
    assert rows(Project)[0].reviewers_needed == 21


def test_a_row_that_has_gone_cannot_be_locked(world):
    with transaction() as db, pytest.raises(NotFoundError, match="no such project"):
        lock_row(db, Project, new_id())
