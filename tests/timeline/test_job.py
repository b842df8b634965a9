import json
import re

import pytest

from benchside.analysis.timeline import check_timeline
from benchside.core.model_names import ModelName
from benchside.core.settings import get_settings
from benchside.db import fetch, transaction
from benchside.db.tables import Job, Recording, Span, SpanOrigin, TimelineEntry, new_id
from benchside.formats.clip_states import StateRow
from benchside.formats.scenes import SceneRow
from benchside.formats.timeline import Entry
from benchside.timeline import clip_states, entries, scenes
from benchside.timeline.replacement import IMPORTED
from benchside_workers.runner.loop import work_on
from tests.support.world import load, rows, write_labels, write_transcript


def write_timeline(recording, model):
    with transaction() as db:
        job = entries.start(db, recording, ModelName.parse(model))
    work_on(job.id)
    with transaction() as db:
        return fetch(db, Job, job.id), entries.rows_of(db, recording.id)


@pytest.fixture
def narrated(home, tmp_path):
    lines = ["I'm weighing the salt.", "", "", "Now I'm pouring it in.", "", "", "Later I'll heat it."]
    spans = [("a", "ACTION", 0, lines[0]), ("b", "ACTION", 3, lines[3]), ("c", "PLAN", 6, lines[6])]
    load(write_transcript(tmp_path / "t.json", lines), write_labels(tmp_path / "l.json", spans))
    with transaction() as db:
        scenes.replace(db, rows(Recording)[0].id, [SceneRow("", 0, 58), SceneRow("", 58, 68)], "a test")
    return rows(Recording)[0]


def test_without_a_vision_model_it_drafts_from_scenes_spans_and_speech_and_says_so(narrated, owner):
    job, timeline = write_timeline(narrated, "builtin")
    assert [(entry.start, entry.end, entry.text) for entry in timeline] == [
        (0, 31, "Narrated: “I'm weighing the salt.”"),
        (31, 58, "Narrated: “Now I'm pouring it in.”"),
        (58, 68, "Said meanwhile: “Later I'll heat it.”"),
    ]
    assert "drafted from scenes, ACTION spans and speech" in job.message
    assert "No model has written" in owner.get(f"/recordings/{narrated.id}/timeline").text


def test_a_rerun_is_cut_around_what_a_person_edited(narrated, world):
    write_timeline(narrated, "builtin")
    with transaction() as db:
        edited = entries.of_recording(db, narrated.id)[0]
        edited.text, edited.end, edited.edited_by_id = "Weighs 2 g of salt", 40, world.owner.id
    _, timeline = write_timeline(narrated, "builtin")
    assert [(entry.start, entry.end) for entry in timeline] == [(0, 40), (40, 58), (58, 68)]
    assert timeline[0].text == "Weighs 2 g of salt"


def mark_silent(recording, start, end, note="", label="ACTION"):
    with transaction() as db:
        about = {"recording_id": recording.id, "annotation_id": new_id(), "origin": SpanOrigin.PERSON}
        db.add(Span(**about, start=start, end=end, labels=[label], note=note))


def test_a_silent_action_span_becomes_an_entry_with_its_own_times(narrated, owner):
    write_timeline(narrated, "builtin")
    mark_silent(narrated, 12, 18, "Taps the spatula")
    mark_silent(narrated, 40, 45)
    mark_silent(narrated, 50, 55, label="PLAN")
    page = f"/recordings/{narrated.id}/timeline"
    assert "Out of date" in owner.get(page).text
    assert "Taps the spatula" in [each["text"] for each in owner.get(f"{page}/evidence").json()["narrated"]]

    _, timeline = write_timeline(narrated, "builtin")
    assert [entry.end for entry in timeline] == [12, 18, 31, 40, 45, 58, 68]
    assert timeline[1] == Entry(12, 18, "Taps the spatula")
    assert (timeline[4].text, len(timeline[4].conflicts)) == ("An action without words", 1)
    assert check_timeline(timeline) == []
    assert "Out of date" not in owner.get(page).text


def test_a_draft_quotes_the_name_that_a_person_gave_a_scene(narrated, world):
    with transaction() as db:
        last = scenes.of_recording(db, narrated.id)[-1]
        last.activity, last.edited_by_id = "Clearing up", world.owner.id
    assert write_timeline(narrated, "builtin")[1][-1] == Entry(58, 68, "Clearing up")


@pytest.fixture
def long(world, openai_server):
    """Half an hour of clip states, and a model whose first drafts are careless."""
    get_settings.cache_clear()
    with transaction() as db:
        fetch(db, Recording, world.recording.id).duration = 1800
        seen = [StateRow(at, at + 300, f"Clip {at}.", f"Works at {at}") for at in range(0, 1800, 300)]
        clip_states.replace(db, world.recording.id, seen, "a test")
    openai_server.reply = log_for
    return world.recording


def log_for(request):
    start, end = map(float, re.search(r"Stretch: (\d+) to (\d+)", request.text).groups())
    checking = "first draft" in request.text
    actions = [
        {"start": start + 200, "end": end + 50, "action": f"Stirs from {start:g}", "conflict": ""},
        {
            "start": start,
            "end": start + (205 if checking else 300),
            "action": "Pours",
            "conflict": "Red or blue?",
        },
    ]
    found = [{"start": start, "end": start + 9, "subject": "flask", "state": "warm"}] if checking else []
    return json.dumps({"actions": actions, "states": found, "continues": checking and start == 600})


def test_a_long_recording_is_reconciled_in_windows_checked_and_repaired(long, openai_server):
    job, timeline = write_timeline(long, "openai:m")
    assert (job.state, check_timeline(timeline), len(openai_server.requests)) == ("done", [], 6)
    assert [(entry.start, entry.end, entry.text) for entry in timeline if entry.is_action] == [
        (0, 205, "Pours"),
        (205, 805, "Stirs from 0"),  # one task across the border of two windows
        (805, 1200, "Stirs from 600"),
        (1200, 1405, "Pours"),
        (1405, 1800, "Stirs from 1200"),
    ]
    assert timeline[0].conflicts == ("Red or blue?",)
    first_check = next(
        each.text for each in openai_server.requests if "Draft:" in each.text and "Clip 0." in each.text
    )
    assert "Two actions overlap by 100.0 s" in first_check
    assert "chill the flask" in first_check
    assert "Clip 600." not in first_check


def test_a_silent_action_span_reaches_a_timeline_that_a_model_wrote(long):
    mark_silent(long, 300, 310, "Wipes the rim")
    mark_silent(long, 1200, 1405)
    _, timeline = write_timeline(long, "openai:m")
    actions = [(entry.start, entry.end, entry.text) for entry in timeline if entry.is_action]
    assert actions[1:4] == [
        (205, 300, "Stirs from 0"),
        (300, 310, "Wipes the rim"),
        (310, 805, "Stirs from 0"),
    ]
    assert (actions[5], check_timeline(timeline)) == ((1200, 1405, "Pours"), [])


def test_a_failed_window_is_flagged_and_a_retry_asks_only_for_it(long, openai_server):
    openai_server.reply = lambda request: "Sorry." if "Stretch: 1200" in request.text else log_for(request)
    job, timeline = write_timeline(long, "openai:m")
    assert job.state == "failed"
    assert [entry.text for entry in timeline if "call failed" in "".join(entry.conflicts)] == [
        "Works at 1200",
        "Works at 1500",
    ]
    openai_server.reply = log_for
    openai_server.requests.clear()
    job, timeline = write_timeline(long, "openai:m")
    assert (job.state, len(openai_server.requests), timeline[-1].text) == ("done", 2, "Stirs from 1200")
    assert {row.made_by for row in rows(TimelineEntry)} == {"openai:m"}


def test_a_job_never_replaces_an_imported_timeline(narrated):
    with transaction() as db:
        entries.replace(db, narrated.id, [Entry(0, 9, "Corrected")], IMPORTED)
    job, timeline = write_timeline(narrated, "builtin")
    assert (job.state, timeline) == ("failed", [Entry(0, 9, "Corrected")])


def test_a_redo_in_which_every_call_fails_keeps_the_timeline(long, openai_server):
    _, before = write_timeline(long, "openai:m")
    openai_server.reply = lambda request: "Sorry."
    job, after = write_timeline(long, "openai:m")
    assert (job.state, after) == ("failed", before)
