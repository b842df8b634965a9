import json
import re

import pytest

from benchside.annotation.suggestions import examples, step
from benchside.db import transaction
from benchside.db.tables import Dismissal, Job, ModelCall, Recording, Span, Suggestion, now
from benchside.operations import batches, deletion
from tests.questions.bench import MODEL, change, finish
from tests.support.private import exclude
from tests.support.processes import benchside
from tests.support.world import LINES, colleague, load, rows, write_transcript

REASON = "I'm warming the flask a little, because the powder dissolves faster that way."
TALK = ["Okay." if n % 10 else f"{REASON} ({n})" for n in range(70)]


def planning(request):
    """Takes each reason for a plan."""
    numbers = map(int, re.findall(r"^(\d+)\. .*warming", request.text, re.MULTILINE))
    return json.dumps({"spans": [span(n, n) for n in numbers]})


def span(first, last, label="PLAN", confidence=0.8):
    return {"first": first, "last": last, "labels": [label], "confidence": confidence}


@pytest.fixture
def talk(world, tmp_path):
    load(write_transcript(tmp_path / "talk_transcript.json", TALK))
    return rows(Recording, Recording.name == "talk")[0]


@pytest.fixture
def server(owner, world, openai_server):
    owner.put(f"/projects/{world.project.id}/models/suggest", data={"model": MODEL}).raise_for_status()
    openai_server.reply = planning
    return openai_server


def start(owner, recording):
    return owner.post(f"/recordings/{recording.id}/steps/suggest", data={"confirmed": MODEL})


def current():
    return sorted(rows(Suggestion, Suggestion.replaced_at == None), key=lambda each: each.start)  # noqa: E711


def judged(world):
    with transaction() as db:
        found = examples.judged_lines(
            db, world.project.id, [each.name for each in step.guides(db, world.project.id)]
        )
    return {each.labelled.text: each.labelled.labels for each in found}


def test_the_button_suggests_once_however_often_it_is_pressed_and_makes_no_span(owner, world, talk):
    def row():
        return owner.get(f"/projects/{world.project.id}", params={"open": talk.id}).text

    assert ">Suggest<" in row()
    for _ in range(2):
        start(owner, talk).raise_for_status()
    assert ">Suggest<" not in row()
    assert finish().message.startswith("Suggested 7 spans from the labels’ guidelines and 4 lines")
    assert [(each.start, each.labels) for each in current()] == [
        (start, ["INTENT_REASONING"]) for start in range(0, 700, 100)
    ]
    assert (">Suggest again<" in row(), "7 suggested" in row()) == (True, True)
    assert (rows(Span, Span.recording_id == talk.id), len(rows(Job)), rows(ModelCall)) == ([], 1, [])


def test_a_batch_neither_suggests_nor_waits_for_suggestions(owner, world, talk):
    start(owner, talk)
    with transaction() as db:
        plan = batches.plan(db, world.project, [talk], screen=True)
        assert "suggest" not in [each.name for each in plan.steps]
        assert [job.kind for job in batches.start(db, world.owner, plan)] == ["scenes"]


def test_a_hosted_model_is_asked_in_batches_after_its_estimate(owner, talk, server):
    asked = owner.post(f"/recordings/{talk.id}/steps/suggest").text
    assert ("About 2 calls" in asked, "a few agreed spans" in asked, rows(Job)) == (True, True, [])
    start(owner, talk)
    assert finish().message == "Suggested 7 spans."
    last = current()[-1]
    assert (last.start, last.end, last.quote, last.score, last.source) == (600, 608, TALK[60], 0.8, "m")
    assert len(rows(ModelCall)) == len(server.requests) == 2
    for part in ("PLAN (gives questions): Prepares", 'Near miss: "', f"ASSESSMENT: {LINES[3]}"):
        assert all(part in request.text for request in server.requests)


def test_spans_that_cannot_be_placed_are_left_out_and_counted(owner, world, server):
    spans = [span(1, 2, " plan", 7), span(2, 3), span(0, 1), span(4, 3), span(4, 10**12), span(4, 4, "JOKE")]
    server.reply = lambda _: json.dumps({"spans": spans})
    start(owner, world.recording)
    assert finish().message.startswith("Suggested 1 span. Left out 5 ")
    assert [(each.quote, each.labels, each.score) for each in current()] == [
        (" ".join(LINES[:2]), ["PLAN"], 1)
    ]
    assert "accepted elsewhere" not in server.requests[0].text  # Its only agreed spans are among these lines.


def test_retry_pays_only_for_the_call_that_failed_though_the_examples_changed(owner, talk, server):
    server.reply = lambda request: "No." if "(60)" in request.text else planning(request)
    start(owner, talk)
    job = finish()
    assert job.message.startswith("1 of 2 calls failed. Suggested 6 spans, but")
    for each in rows(Span):
        change(each, deleted_at=now())
    server.reply = planning
    server.requests.clear()
    owner.post(f"/jobs/{job.id}/retry")
    assert (finish().state, len(server.requests), len(current())) == ("done", 1, 7)


def test_a_project_that_forbids_hosted_models_sends_nothing(owner, world, talk, server):
    change(world.project, allows_hosted_models=False)
    assert ("forbids" in start(owner, talk).text, rows(Job)) == (True, [])


def test_excluded_words_and_private_spans_are_never_sent(owner, world, talk, server):
    change(rows(Span, Span.annotation_id == "chill")[0], layer=colleague("A", world.project, "annotator").id)
    exclude(owner, talk, "99", "109").raise_for_status()
    start(owner, talk)
    exclude(owner, world.recording, "29", "39").raise_for_status()
    assert finish().message == "Suggested 6 spans."
    sent = " ".join(request.text for request in server.requests)
    assert [words in sent for words in ("(10)", "cloudy", "chill", "acid burns")] == [
        False,
        False,
        False,
        True,
    ]


def test_an_exclusion_in_another_recording_starts_the_job_over(owner, world, talk):
    start(owner, talk)
    change(rows(Job)[0], state="running")
    exclude(owner, world.recording, "29", "39").raise_for_status()
    assert rows(Job, Job.kind == "suggest")[0].attempt == 2


def test_deleting_another_recording_starts_the_job_over_without_its_spans(owner, world, talk):
    start(owner, talk)
    change(rows(Job)[0], state="running")
    with transaction() as db:
        deletion.delete_for_good(db, world.owner, db.get_one(Recording, world.recording.id))
    assert rows(Job, Job.kind == "suggest")[0].attempt == 2
    with transaction() as db:
        assert examples.accepted_spans(db, world.project.id, ["PLAN"]) == []


def test_it_learns_from_the_agreed_layer_alone(owner, world, talk):
    annotator = colleague("A", world.project, "annotator")
    change(rows(Span, Span.annotation_id == "chill")[0], layer=annotator.id)
    start(owner, talk)
    finish()
    with transaction() as db:
        db.add(Dismissal(suggestion_id=current()[0].id))
        db.add(Dismissal(suggestion_id=current()[1].id, layer=annotator.id))
    exclude(owner, world.recording, "21", "22").raise_for_status()
    assert judged(world) == {LINES[0]: ("GOAL",), LINES[1]: (), LINES[3]: ("ASSESSMENT",), TALK[0]: ()}


def test_lines_in_a_long_gap_between_spans_teach_nothing(world, talk):
    with transaction() as db:
        for n in (0, 10, 30):
            where = {"recording_id": talk.id, "start": 10 * n, "end": 10 * n + 8, "quote": TALK[n]}
            db.add(Span(annotation_id=str(n), origin="person", labels=["PLAN"], **where))
    found = judged(world)
    assert [found.get(TALK[n]) for n in (1, 10, 20, 30, 40)] == [(), ("PLAN",), None, ("PLAN",), None]


def test_it_says_what_is_missing(owner, world, talk):
    change(talk, transcript_version=0)
    assert "need a transcript" in start(owner, talk).text
    change(talk, interview_of_id=world.recording.id)
    assert "not suggested for an interview" in start(owner, talk).text


@pytest.mark.slow
def test_the_command_suggests_only_when_asked(talk, server):
    assert "suggest" not in benchside("run", "talk", "--dry-run", "--screen-model", MODEL).stdout
    assert (
        "suggest: 1 recording, m, about 2 calls"
        in benchside("run", "talk", "--steps", "suggest", "--dry-run").stdout
    )
    assert benchside("run", "talk", "--steps", "suggest").stdout == "talk, suggest: Suggested 7 spans.\n"
