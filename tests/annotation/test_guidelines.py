import re
import shutil
import sqlite3
from contextlib import closing

import pytest

from benchside.annotation import guidelines
from benchside.core.versions import version_of
from benchside.db import engine
from benchside.db.migrations import open_home
from benchside.db.tables import Label
from tests.released.test_homes import DATABASE, VERSIONS
from tests.support.world import rows


def plan():
    return rows(Label, Label.name == "PLAN")[0]


def write(client, part, typed, seen=None):
    label = plan()
    version = version_of(guidelines.text_of(seen or label, part))
    url = f"/projects/{label.project_id}/labels/{label.id}/guidelines/{part}"
    return client.put(url, data={"text": typed, "version": version})


def test_every_standard_label_has_examples_and_near_misses_that_name_another_label(world):
    labels = rows(Label)
    assert len(labels) == 7
    for label in labels:
        assert label.description
        assert len(label.examples) >= 5
        instead = [re.match(r'".+" is ([A-Z_]+)', each)[1] for each in label.near_misses]
        assert len(instead) >= 2
        assert set(instead) <= {each.name for each in labels} - {label.name}


def test_the_defaults_are_within_the_limits_and_saving_them_changes_nothing(owner, world):
    for label in rows(Label):
        for part in guidelines.PARTS:
            stored = guidelines.text_of(label, part)
            url = f"/projects/{label.project_id}/labels/{label.id}/guidelines/{part}"
            assert owner.put(url, data={"text": stored}).headers["ETag"] == f'"{version_of(stored)}"'


@pytest.mark.slow
def test_an_upgrade_gives_guidelines_to_the_labels_that_still_mean_what_they_did(home, database_url):
    if database_url:
        pytest.skip("a home's own database is SQLite")
    engine().dispose()
    shutil.rmtree(home)
    shutil.unpack_archive(VERSIONS[0] / "home.zip", home)
    with closing(sqlite3.connect(home / DATABASE)) as db, db:
        db.execute("update label set definition = 'Draws a floor plan' where name = 'PLAN'")
    open_home()
    assert (plan().description, plan().examples, plan().near_misses) == ("", [], [])
    kept = rows(Label, Label.name == "ASSESSMENT")[0]
    assert kept.description.startswith("The speaker judges")
    assert (len(kept.examples), len(kept.near_misses)) == (6, 3)


def test_each_line_is_an_entry_and_stays_text_in_the_studio(owner, world):
    write(owner, "examples", " Later <b>on</b>.\r\n\r\nTomorrow. ").raise_for_status()
    assert plan().examples == ["Later <b>on</b>.", "Tomorrow."]
    assert "Later &lt;b&gt;on" in owner.get(f"/recordings/{world.recording.id}").text


def test_changing_a_definition_keeps_the_guidelines(owner, world):
    before = plan()
    owner.put(f"/projects/{world.project.id}/labels/{before.id}", data={"name": "PLAN"}).raise_for_status()
    assert (plan().definition, plan().examples) == ("", before.examples)


def test_another_owners_text_is_not_overwritten(owner, world):
    seen = plan()
    write(owner, "description", "Theirs.").raise_for_status()
    assert write(owner, "description", "Mine.", seen).status_code == 409
    assert plan().description == "Theirs."


@pytest.mark.parametrize(
    ("part", "typed", "message"),
    [
        ("examples", "One.\n" * 21, "at most 20 lines, and this has 21"),
        ("near_misses", "Fine.\n\n" + "x" * 301, "The near miss on line 3 can be at most 300 characters"),
        ("description", "x" * 1001, "at most 1,000 characters"),
    ],
)
def test_text_over_a_limit_is_refused(owner, world, part, typed, message):
    before = plan()
    assert message in write(owner, part, typed).text
    assert plan() == before
