"""Editing scenes and clip states."""

import pytest

from benchside.db import transaction
from benchside.db.tables import Activity
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.timeline import clip_states, scenes
from benchside.timeline.replacement import IMPORTED
from tests.support.timeline_editor import Editor, adding, changing, deleting, undoing
from tests.support.world import rows

SCENES = [SceneRow("Weighing", 0, 10), SceneRow("Pouring", 10, 20), SceneRow("Stirring", 20, 30)]
STATES = [StateRow(0, 10, "A scale.", "Weighs"), StateRow(10, 30, "A flask.", "Pours", {"video": "a.mp4"})]


@pytest.fixture
def editor(owner, world):
    with transaction() as db:
        scenes.replace(db, world.recording.id, SCENES, "a model")
        clip_states.replace(db, world.recording.id, STATES, IMPORTED)
    return Editor(owner, world.recording)


def gist(editor, name):
    return [(row["start"], row["end"], row["text"]) for row in editor.contents()[name]]


def test_split_and_joined_scenes_survive_a_rerun(editor):
    first, second, third = editor.contents()["scenes"]
    editor.send(changing(first, end=4), adding(4, 10, "Taring", kind="scene"))
    editor.send(changing(second, end=30), deleting(third))
    with transaction() as db:
        scenes.replace(db, editor.recording.id, [SceneRow("Working", 0, 38)], "a model")
    assert gist(editor, "scenes") == [
        (0, 4, "Weighing"),
        (4, 10, "Taring"),
        (10, 30, "Pouring"),
        (30, 38, "Working"),
    ]
    assert "edited the scenes" in [each.action for each in rows(Activity)]


def test_a_corrected_clip_state_survives_being_described_again(editor):
    editor.send(changing(editor.contents()["clips"][0], detail="A balance."))
    with transaction() as db:
        clip_states.replace(db, editor.recording.id, [StateRow(0, 30, "A bench.", "Works")], "a model")
        clip_states.store(db, editor.recording.id, StateRow(0, 30, "A room.", "Walks"), "a model")
    assert [(row["end"], row["detail"]) for row in editor.contents()["clips"]] == [
        (10, "A balance."),
        (30, "A room."),
    ]


def test_a_state_that_was_cut_around_a_corrected_one_is_not_out_of_date(editor):
    with transaction() as db:
        states = [StateRow(scene.start, scene.end, "A bench.", "Works") for scene in SCENES]
        clip_states.replace(db, editor.recording.id, states, "a model")
    editor.send(changing(editor.contents()["clips"][0], end=13))
    with transaction() as db:
        assert [scene.start for scene in clip_states.scenes_without_state(db, editor.recording.id)] == [10]
        clip_states.store(db, editor.recording.id, states[1], "a model")
        assert clip_states.scenes_without_state(db, editor.recording.id) == []


def test_undoing_a_join_brings_the_row_back_as_it_was(editor):
    first, second = before = editor.contents()["clips"]
    join = [changing(first, end=30), deleting(second)]
    editor.send(*join)
    editor.send(*map(undoing, join))
    assert editor.contents()["clips"] == before


def test_an_edit_of_a_scene_that_was_joined_meanwhile_is_a_clash(editor):
    first, second, _ = editor.contents()["scenes"]
    editor.send(changing(first, end=20), deleting(second))
    assert "This scene was joined or removed" in editor.send(changing(second, text="Decanting")).text


@pytest.mark.parametrize(
    ("name", "fields", "message"),
    [
        ("scenes", {"text": " "}, "A scene's text cannot be empty."),
        ("scenes", {"end": 0}, "A scene must end after it starts."),
        ("clips", {"detail": "x" * 10_001}, "A clip state's summary can be at most 10,000 characters long."),
    ],
)
def test_bad_input_is_refused_with_its_cause(editor, name, fields, message):
    before = editor.contents()[name]
    refused = editor.send(changing(before[0], **fields))
    assert (refused.status_code, refused.text, editor.contents()[name]) == (422, message, before)
