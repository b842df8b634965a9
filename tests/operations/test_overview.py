import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from sqlalchemy import event
from sqlmodel import select

from benchside.db import engine, transaction
from benchside.db.tables import (
    Exclusion,
    GenerationFailure,
    Item,
    Job,
    JobKind,
    Recording,
    Revision,
    Scene,
    Span,
    TimelineEntry,
)
from benchside.operations.overview import STATES, TableQuery, overview
from benchside.questions import slots, unwritten
from benchside.recordings import service as recordings
from tests.support.world import assign, colleague, load, rows, write_folder


def add_empty(world, count):
    with transaction() as db:
        return [recordings.get_or_create(db, world.project.id, f"Run {n:02}") for n in range(count)]


def add_labelled(tmp_path, name, *, items=False):
    load(write_folder(tmp_path / name, items=items))
    return rows(Recording, Recording.name == name)[0]


def store(*new):
    with transaction() as db:
        db.add_all(new)


def timed(table, recording, **values):
    return table(recording_id=recording.id, start=0, end=9, made_by="import", **values)


def job_of(recording, kind=JobKind.SCENES, **values):
    return Job(
        project_id=recording.project_id, recording_id=recording.id, kind=kind, title="Its job", **values
    )


def accept_all():
    with transaction() as db:
        for item in db.exec(select(Item)):
            item.state = "accepted"


def page_of(client, world, **query):
    return client.get(f"/projects/{world.project.id}", params=query).text


def names(client, world, **query):
    return re.findall(r'aria-label="Steps of (.*?)"', page_of(client, world, **query))


def test_recordings_come_thirty_to_a_page_and_no_failure_goes_out_of_sight(owner, world):
    *_, last = add_empty(world, 31)
    store(job_of(last, state="failed", message="The disk is full."))
    first, second = names(owner, world), names(owner, world, page=2)
    assert (len(first), first[0], second) == (30, "aspirin", ["Run 29", "Run 30"])
    assert names(owner, world, page=99) == second
    assert (names(owner, world, find=" run 10"), names(owner, world, find="nothing")) == (["Run 10"], [])
    assert "A step failed for 1 recording not shown here." in page_of(owner, world)
    assert re.search(r"(?s)Its job.*The disk is full\..*Retry", page_of(owner, world, page=2))


def test_a_lone_recording_is_open_and_has_no_table(owner, world):
    page = page_of(owner, world, find="nothing")
    assert ('class="steps"' in page, "<table" in page, 'id="totals"' in page) == (True, False, False)


def test_sorting_filters_and_totals_cover_every_page(owner, world, tmp_path):
    failed, running, *_ = add_empty(world, 31)
    store(job_of(failed, state="failed"), job_of(running))
    assign(add_labelled(tmp_path, "zinc"), colleague("Ann", world.project, "annotator"))
    draft = rows(Item)[0]
    draft.state = "draft"
    store(draft)
    assert names(owner, world, sort="-spans")[:3] == ["aspirin", "zinc", "Run 00"]
    assert names(owner, world, sort="-name")[0] == names(owner, world, sort="-assignees")[0] == "zinc"
    states = {state: names(owner, world, state=state) for state in STATES}
    assert len(states.pop("transcript")) == len(states.pop("timeline")) == 30
    assert states == {
        "failed": ["Run 00"],
        "running": ["Run 01"],
        "labelling": ["zinc"],
        "adjudication": [],
        "questions": ["zinc"],
        "review": ["aspirin"],
        "done": [],
    }
    with transaction() as db:
        totals = overview(db, world.project, TableQuery(page=2)).totals
    assert (totals.spans, totals.items.total(), totals.running, totals.failed) == (8, len(rows(Item)), 1, 1)


@pytest.mark.parametrize("name", ["sort", "state"])
def test_an_unknown_column_or_state_is_refused(owner, world, name):
    add_empty(world, 1)
    assert "The table has no such" in page_of(owner, world, **{name: "colour"})


def test_the_next_step_follows_the_pipeline_whether_the_row_is_open_or_not(world, tmp_path):
    zinc = add_labelled(tmp_path, "zinc")

    def next_step():
        with transaction() as db:
            queries = TableQuery(find="zinc"), TableQuery(find="zinc", open=zinc.id)
            [step] = {overview(db, world.project, each).statuses[0].next_step for each in queries}
            return step

    assert next_step() == "scenes"
    store(job := job_of(zinc))
    assert next_step() is None
    job.state = "done"
    store(job, timed(Scene, zinc, activity="Weighing"))
    assert next_step() == "timeline"
    store(timed(TimelineEntry, zinc, text="Weighs it"))
    assert next_step() == "questions"
    with transaction() as db:
        for slot in (each for each in slots.of_recording(db, zinc) if each.due):
            db.add(Item(recording_id=zinc.id, annotation_id=slot.span.annotation_id, group=slot.stage))
    with transaction() as db:
        for item in db.exec(select(Item).where(Item.recording_id == zinc.id)):
            db.add(Revision(item_id=item.id, question="Why?", answer="So", category="PLAN"))
    assert next_step() == "review"
    accept_all()
    assert next_step() == "export"
    with transaction() as db:
        assert overview(db, world.project, TableQuery(state="done")).matching_ids == [zinc.id]
    assign(zinc, colleague("Ann", world.project, "annotator"))
    assert next_step() == "label"


@pytest.mark.parametrize("obstacle", ["none", "intro", "excluded", "declined", "deleted"])
def test_the_quick_test_for_unwritten_questions_agrees_with_the_count(world, tmp_path, obstacle):
    zinc = add_labelled(tmp_path, "zinc")
    with transaction() as db:
        recording = db.get_one(Recording, zinc.id)
        recording.intro_seconds = 99 if obstacle == "intro" else 0
        if obstacle == "excluded":
            db.add(Exclusion(recording_id=zinc.id, start=0, end=99))
        for slot in slots.of_recording(db, recording):
            if obstacle == "declined":
                why = {"basis": slot.basis, "declined": True, "reason": "No.", "model": "m"}
                db.add(GenerationFailure(span_id=slot.span.id, stage=slot.stage, **why))
            if obstacle == "deleted":
                db.get_one(Span, slot.span.id).deleted_at = recording.created_at
        found = zinc.id in unwritten.among(db, world.project.id, [zinc.id])
        assert found == bool(slots.count_due(db, recording)) == (obstacle == "none")


@pytest.mark.slow
def test_the_number_of_queries_does_not_depend_on_the_rows(owner, world, tmp_path):
    ann, queries = colleague("Ann", world.project, "annotator"), []
    event.listen(engine(), "before_cursor_execute", lambda *_: queries.append(None))

    def count_after_adding(numbers):
        for number in numbers:
            assign(recording := add_labelled(tmp_path, f"r{number}", items=number % 2), ann)
            store(job_of(recording, state="failed"), job_of(recording, JobKind.SCREEN))
        queries.clear()
        for query in ({}, {"state": "labelling", "sort": "-assignees"}, {"open": world.recording.id}):
            assert names(owner, world, **query)
        return len(queries)

    assert count_after_adding(range(2)) == count_after_adding(range(2, 10))


def test_a_reviewer_sees_the_table_without_an_owners_actions(browser_of, world, tmp_path):
    store(job_of(zinc := add_labelled(tmp_path, "zinc"), state="failed"))
    page = page_of(browser_of(colleague("Rae", world.project, "reviewer")), world, open=zinc.id)
    assert ("Steps of zinc" in page, "hx-post" in page, "checkbox" in page) == (True, False, False)


def test_names_are_sorted_by_their_numbers_and_without_accents(owner, world):
    with transaction() as db:
        for name in ("zinc", "Run 10", "Éluat", "run 2"):
            recordings.get_or_create(db, world.project.id, name)
    assert names(owner, world) == ["aspirin", "Éluat", "run 2", "Run 10", "zinc"]


def test_a_selection_is_exported_as_one_zip(owner, world, tmp_path):
    chosen = [world.recording.id, add_labelled(tmp_path, "zinc", items=True).id]
    add_labelled(tmp_path, "other", items=True)
    url = f"/projects/{world.project.id}/selection/export"
    assert "no accepted items" in owner.post(url, data={"recording": add_empty(world, 1)[0].id}).text
    assert "Select some recordings" in owner.post(url).text
    with ZipFile(BytesIO(owner.post(url, data={"recording": chosen}).content)) as archive:
        assert {name.split("/")[0] for name in archive.namelist()} == {"aspirin", "zinc"}


def test_deleting_a_selection_names_its_interviews_and_is_all_or_nothing(owner, world):
    first, interview, last = add_empty(world, 3)
    interview.interview_of_id = last.id
    store(interview, waiting := job_of(last, JobKind.REDRAW))
    url, chosen = f"/projects/{world.project.id}/selection", {"recording": [first.id, last.id]}

    def left_after(count):
        owner.post(f"{url}/withdrawals", data=chosen | {"count": count})
        return len(rows(Recording, Recording.project_id == world.project.id))

    asked = owner.post(f"{url}/deletion", data=chosen).text
    assert re.findall("<bdi>(.*?)<", asked) == ["Run 00", "Run 01", "Run 02"]
    waiting.recording_id = None
    store(waiting)
    assert left_after(3) == 4
    waiting.state = "done"
    store(waiting)
    assert (left_after(2), left_after(3), left_after(3)) == (4, 1, 1)
