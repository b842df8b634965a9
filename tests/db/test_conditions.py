import pytest
from sqlalchemy import text
from sqlmodel import select

from benchside.db import on_postgresql, transaction
from benchside.db.conditions import has_id, has_id_from
from benchside.db.tables import Line
from tests.support.world import rows


def found(condition):
    return {each.id for each in rows(Line, condition)}


def test_only_whole_ids_are_matched(world):
    first, second, *_ = (each.id for each in rows(Line))
    near_misses = [f"{second}\0", f"{second},", f'{second}"', f'","{second}', "", "é"]
    assert found(has_id(Line.id, [first, first, *near_misses])) == {first}
    assert found(has_id(Line.id, [])) == set()


def test_there_may_be_more_ids_than_a_statement_has_parameters(world):
    ids = {each.id for each in rows(Line)}
    assert found(has_id(Line.id, [*map(str, range(300_000)), *ids])) == ids


def test_ids_may_come_from_a_query(world):
    first, second, *_ = (each.id for each in rows(Line))
    for ids in (set(), {first, second}):
        assert found(has_id_from(Line.id, select(Line.id).where(has_id(Line.id, ids)))) == ids


def test_postgresql_compiles_no_query(home):
    if not on_postgresql():
        pytest.skip("needs --postgres")
    with transaction() as db:
        assert db.scalar(text("SHOW jit")) == "off"
