import json

import pytest

from benchside.core.errors import InputError
from benchside.formats.clip_states import StateRow, read_clip_states, write_clip_states
from benchside.formats.scenes import SceneRow, read_scenes, write_scenes

SCENES = [
    {"activity": "Weighing 0.5 g", "start": 1, "end": 43, "checked": {"by": ["A"]}},
    {"activity": "Rinsing", "start": 44, "end": 44},
]
STATE = {
    "timestamp": "activity_0_140s_212.5s",
    "video": "clips/0.mp4",
    "inferred_local_state": {"clip_summary": "A flask fills.", "current_action": "Pouring", "tools": ["jug"]},
    "usage": 7,
}


def saved(document):
    return json.dumps(document).encode()


def test_it_reads_frames_counted_from_one_as_seconds():
    assert [(row.start, row.end) for row in read_scenes(saved(SCENES), "s.json")] == [(0, 43), (43, 44)]


def test_it_exports_imported_files_as_they_came():
    assert json.loads(write_scenes(read_scenes(saved(SCENES), "s.json"))) == SCENES
    assert json.loads(write_clip_states(read_clip_states(saved([STATE]), "s.json"), "other.mp4")) == [STATE]


def test_it_writes_scenes_that_meet_between_frames_as_frames_that_follow_on():
    written = json.loads(
        write_scenes([SceneRow("a", 0, 4.6), SceneRow("b", 4.6, 9.2), SceneRow("c", 9.2, 9.4)])
    )
    assert [(row["start"], row["end"]) for row in written] == [(1, 5), (6, 9), (10, 10)]


def test_it_stamps_a_state_anew_when_it_is_new_or_has_moved():
    (imported,) = read_clip_states(saved([STATE]), "s.json")
    assert (imported.start, imported.end, imported.action) == (140, 212.5, "Pouring")
    rows = [StateRow(0, 43, "Seen.", "Weighing"), StateRow(43, 212.5, "", "", imported.extra)]
    assert [(row["timestamp"], row["video"]) for row in json.loads(write_clip_states(rows, "a.mp4"))] == [
        ("activity_1_0s_43s", "a.mp4"),
        ("activity_2_43s_212s", "clips/0.mp4"),
    ]


@pytest.mark.parametrize("start", [0, -1, 1.5, "0:05", "5s", None, True])
def test_it_refuses_a_start_that_is_no_frame(start):
    with pytest.raises(InputError, match=r"s\.json, row 2: “start” should be a whole frame number"):
        read_scenes(saved([SCENES[0], SCENES[1] | {"start": start}]), "s.json")


def test_it_refuses_a_scene_that_ends_before_it_starts():
    with pytest.raises(InputError, match=r"row 1: “end” \(frame 43\) is before “start” \(frame 44\)"):
        read_scenes(saved([SCENES[0] | {"start": 44}]), "s.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"timestamp": "140-212"}, "“timestamp” should be like"),
        ({"timestamp": "activity_1_1.2.3s_9s"}, "“timestamp” should be like"),
        ({"timestamp": "activity_1_9s_3s"}, "ends before it starts"),
        (
            {"inferred_local_state": {"clip_summary": "x"}},
            "inferred_local_state: “current_action” is missing",
        ),
    ],
)
def test_it_says_what_is_wrong_with_a_state(change, message):
    with pytest.raises(InputError, match=rf"s\.json, row 1.*{message}"):
        read_clip_states(saved([STATE | change]), "s.json")
