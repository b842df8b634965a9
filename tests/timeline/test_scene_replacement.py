from benchside.db import transaction
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.timeline import clip_states, scenes

ROWS = [SceneRow("Weighing", 0, 10, {"note": 1}), SceneRow("Pouring", 10, 20), SceneRow("Stirring", 20, 30)]


def test_it_says_whether_anything_changed(world):
    with transaction() as db:
        assert scenes.replace(db, world.recording.id, ROWS, "import")
        assert not scenes.replace(db, world.recording.id, ROWS[::-1], "import")
        assert scenes.rows_of(db, world.recording.id) == ROWS
        assert scenes.replace(db, world.recording.id, [*ROWS[:2], SceneRow("Heating", 20, 30)], "import")


def test_it_cuts_new_scenes_around_an_edited_one(world):
    new = [SceneRow("Mixing", 0, 29.5), SceneRow("Resting", 29.5, 30.5), SceneRow("Heating", 30.5, 40)]
    with transaction() as db:
        scenes.replace(db, world.recording.id, ROWS, "builtin")
        _, pouring, stirring = scenes.of_recording(db, world.recording.id)
        pouring.edited_by_id = stirring.edited_by_id = world.owner.id
        pouring.end = 15
        assert scenes.replace(db, world.recording.id, new, "openai:eyes")
        assert not scenes.replace(db, world.recording.id, new, "openai:eyes")
        assert [
            (s.activity, s.start, s.end, s.made_by) for s in scenes.of_recording(db, world.recording.id)
        ] == [
            ("Mixing", 0, 10, "openai:eyes"),
            ("Pouring", 10, 15, "builtin"),
            ("Mixing", 15, 20, "openai:eyes"),
            ("Stirring", 20, 30, "builtin"),
            ("Heating", 30.5, 40, "openai:eyes"),
        ]


def test_it_spares_an_edited_state(world):
    with transaction() as db:
        clip_states.replace(db, world.recording.id, [StateRow(0, 10, "Checked.", "Taring")], "import")
        clip_states.of_recording(db, world.recording.id)[0].edited_by_id = world.owner.id
        clip_states.replace(db, world.recording.id, [StateRow(0, 30, "New.", "Mixing", {"n": 1})], "import")
        assert clip_states.rows_of(db, world.recording.id) == [
            StateRow(0, 10, "Checked.", "Taring"),
            StateRow(10, 30, "New.", "Mixing", {"n": 1}),
        ]
