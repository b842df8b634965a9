"""Homes hold digests of some values' reprs, so renaming their classes or fields would change behaviour."""

from benchside.cli.datasets import select_dataset
from benchside.db import transaction
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.timeline import clip_states, entries, scenes
from tests.support.world import write_folder


def test_a_stored_timeline_still_matches_its_sources(world):
    recording_id = world.recording.id
    with transaction() as db:
        scenes.replace(db, recording_id, [SceneRow("Chilling", 0, 40)], "a model")
        clip_states.replace(db, recording_id, [StateRow(0, 40, "A flask is chilled.", "Chilling")], "a model")
    with transaction() as db:
        assert entries.source_digest(db, recording_id).startswith("d7f119a4b26c1791")


def test_files_that_were_imported_before_are_known_again(world):
    assert world.recording.imported == {"transcript:bcad63b49fbeb7b6beba": "b5bea41b6c623f7c09f1"}


def test_an_evaluated_folder_finds_its_project_again(home, tmp_path):
    folder = write_folder(tmp_path / "aspirin", items=True)
    dataset = select_dataset(str(folder), None, None, with_media=False)
    assert dataset.selection.project.name == "aspirin (971e5d54)"
