import random

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import select

from benchside.core.search_terms import parse
from benchside.db import engine, on_postgresql, search_index, transaction
from benchside.db.connections import open_engine
from benchside.db.migrations import migration_transaction, open_home, upgrade
from benchside.db.search_index import entries
from benchside.db.search_matching import has_all
from benchside.db.tables import Item, Line, Recording, Revision, Span, now
from tests.support.world import load, rows, write_folder, write_transcript


def indexed():
    with engine().begin() as connection:
        if not on_postgresql():
            fts = search_index.FTS
            connection.exec_driver_sql(f"INSERT INTO {fts} ({fts}, rank) VALUES ('integrity-check', 1)")
        return sorted((row[1:] for row in connection.execute(select(entries))), key=repr)


def rebuilt():
    with migration_transaction() as connection:
        upgrade(connection)
    return indexed()


def found(typed):
    with engine().connect() as connection:
        return sorted(connection.scalars(select(entries.c.text).where(has_all(parse(typed)))))


@pytest.mark.slow
def test_it_follows_a_change_to_any_column_and_any_deletion(world, tmp_path):
    load(write_folder(tmp_path / "other", items=True))
    [other] = rows(Recording, Recording.name == "other")
    changes = {
        Line: {"text": "new", "speaker": "A", "speaker_label": "B", "start": 99, "recording_id": other.id},
        Span: {"quote": "new", "note": "a note", "labels": ["ACTION"], "layer": "own", "start": 99}
        | {"start_line_id": None, "deleted_at": now()},
        Revision: {"question": "New?", "category": "ACTION"},
        Item: {"task": "open", "version": 2},
    }
    for table, values in changes.items():
        for name, value in values.items():
            before = indexed()
            with transaction() as db:
                db.exec(sa.update(table).values({name: value}))
            assert before != indexed() == rebuilt(), name
    with transaction() as db:
        db.exec(sa.delete(Recording))
    assert indexed() == []


def test_an_item_is_indexed_by_its_current_wording_only(world):
    [item] = rows(Item, Item.annotation_id == "gloves")
    with transaction() as db:
        db.merge(item).version = 2
        db.flush()
        db.add(Revision(item_id=item.id, number=2, question="Why goggles?", answer="A", category="PLAN"))
    assert (found("why gloves"), found("why goggles")) == ([], ["Why goggles?"])


def test_it_outlasts_a_migration_that_rebuilds_the_tables_and_a_vacuum(world, monkeypatch, tmp_path):
    def rebuild_tables(config, _revision):
        operations = Operations(MigrationContext.configure(config.attributes["connection"]))
        for name in ("line", "span", "item", "revision"):
            with operations.batch_alter_table(name) as batch:
                batch.add_column(sa.Column("added", sa.String()))
                batch.alter_column("added", type_=sa.Text())

    before = indexed()
    with monkeypatch.context() as patch:
        patch.setattr(command, "upgrade", rebuild_tables)
        assert rebuilt() == before
    load(write_folder(tmp_path / "other", items=True))
    with transaction() as db:
        db.exec(sa.delete(Recording).where(Recording.id == world.recording.id))
    with engine().connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.exec_driver_sql("VACUUM")
    assert found("gloves") == ["Gloves on 🧤 because the acid burns <b>skin</b>.", "Why gloves?"]
    assert indexed() == rebuilt()


def test_a_home_without_it_gets_it_when_it_is_opened(world):
    before = indexed()
    with migration_transaction() as connection:
        search_index.drop(connection)
    open_home()
    assert indexed() == before


SAID = {
    "Crème BRÛLÉE, İyi": ["creme", "brulee", "CRÈME", "cre\u0300me", "iyi"],
    "Chill the flask": ["chi", "FLASK chill", '"chill the"', "“the flask”", "flask*", "-flask", "(flask)"],
    "Add 3.5 ml of H₂O, then 20µl": ["3.5", "H₂O", "20μl", '"5 ml"'],
    "An acid-base <i>pair</i> at lab@example.org": ["base", "acid-base", "pair", "example", "<i>"],
    "It isn’t NEAR, or is it": ["isn't", "NEAR", "OR", "near("],
    "РАСТВОР кипит, ΟΓΚΟΣ": ["раствор", "кип", "ογκος"],
    "घोल उबल रहा है": ["घोल", "उबल"],
    "용액이 끓는다": ["용액이"],
    "等待结晶形成": ["结晶", "晶", "等待 形成"],
    "フラスコを冷やします": ["フラスコ", "「冷やし」"],
}
UNSAID = ["lask", "ch", '"chil"', '"flask the"', "chill OR creme", "text:flask", "5.3", "晶结", "结%成"]


def test_both_databases_find_the_same(home, tmp_path):
    load(write_transcript(tmp_path / "talk.json", list(SAID)))
    expected = {typed: [text] for text, queries in SAID.items() for typed in queries}
    expected |= {typed: [] for typed in UNSAID}
    assert {typed: found(typed) for typed in expected} == expected


@pytest.mark.slow
def test_any_text_can_be_stored_and_is_found_by_itself(world):
    chance = random.Random(0)
    parts = [*"\"'\\*:^&|!()<>-+%_{}\0 ́²ßΣ结", "AND", "NOT", "NEAR", "<->", ":*", "word", "é", "1e5", " "]
    texts = ["".join(chance.choices(parts, k=8)) for _ in range(100)]
    with transaction() as db:
        db.add_all(
            Line(recording_id=world.recording.id, position=9, start=0, end=1, text=text)
            for text in (*texts, "x" * 5000, " ".join(f"w{n}" for n in range(200_000)))
        )
    plain = [text.replace("\0", " ") for text in texts]
    assert [text for text in plain if parse(text) and "结" not in text and not found(text)] == []


@pytest.mark.parametrize("encoding", ["SQL_ASCII", "LATIN1"])
def test_a_database_that_is_not_in_unicode_is_still_searched(postgres, encoding):
    database = open_engine(sa.make_url(postgres.new_database(encoding)).set(drivername="postgresql+psycopg"))
    with database.begin() as connection:
        upgrade(connection)
        words = connection.exec_driver_sql("SELECT to_tsvector('simple', search_index_words('Acid-base'))")
        assert words.scalar() == "'acid':1 'base':2"
    database.dispose()
