import pytest
from alembic import command
from sqlalchemy import text

from benchside.core.errors import BenchsideError
from benchside.db import engine, on_postgresql
from benchside.db.migrations import alembic_config, open_home


def test_the_migrations_build_exactly_the_tables_that_the_models_describe(home):
    command.upgrade(alembic_config(), "head")
    with engine().connect() as connection:
        command.check(alembic_config(connection))
        assert on_postgresql() or connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_it_refuses_a_home_from_a_newer_version(home):
    with engine().begin() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(BenchsideError, match="newer Benchside"):
        open_home()
