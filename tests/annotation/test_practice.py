import re

import pytest
from sqlmodel import SQLModel, func, select

from benchside.annotation import assignments
from benchside.annotation.practice import attempts, rounds, spans
from benchside.annotation.studio_edits import StudioEdit
from benchside.core.errors import NotFoundError
from benchside.db import transaction
from benchside.db.tables import Label, PracticeAttempt, PracticeRound, Span, new_id
from tests.support.studio import Studio
from tests.support.studio_page import recording_that_says
from tests.support.world import LINES, assign, colleague, exported, rows


class Practice(Studio):
    """Begins or goes on with an attempt at the project's only round."""

    def __init__(self, client, world):
        [practice] = rows(PracticeRound)
        begun = client.post(
            f"/projects/{world.project.id}/practice/{practice.id}/attempts"
        ).raise_for_status()
        self.client, self.url = client, begun.headers["HX-Redirect"]
        self.reload()

    def label(self, line, *labels):
        span = self.new_span((line, 0), (line, len(self.lines[line]["text"])), labels=labels)
        self.send(spans=[span]).raise_for_status()
        return self.reload().spans[span["id"]]

    def finish(self):
        self.client.put(f"{self.url}/finished").raise_for_status()
        return self.client.get(f"{self.url}/result").raise_for_status().text


def set_round(client, world, **fields):
    return client.post(
        f"/projects/{world.project.id}/practice", data={"recording": world.recording.id} | fields
    )


def comparisons():
    with transaction() as db:
        return [
            each.comparison for each in attempts.results(db, rows(PracticeRound)[0], rows(PracticeAttempt))
        ]


def verdicts():
    [comparison] = comparisons()
    return [each.verdict for each in comparison.lines]


@pytest.fixture
def ann(world):
    return colleague("Ann", world.project, "annotator")


@pytest.fixture
def practice(owner, browser_of, world, ann):
    set_round(owner, world).raise_for_status()
    return Practice(browser_of(ann), world)


@pytest.mark.parametrize("late", ["begin", "edit", "finish", "remove"])
def test_a_change_that_waited_for_the_removal_of_its_round_is_told_so(owner, practice, world, ann, late):
    edit = StudioEdit(transcript_version=1, layer=None)
    with transaction() as db:
        attempt, round_, recording = attempts.find(db, world.project.id, rows(PracticeAttempt)[0].id)
        owner.delete(f"/projects/{world.project.id}/practice/{round_.id}").raise_for_status()
        changes = {
            "begin": lambda: attempts.begin(db, round_, ann),
            "edit": lambda: spans.apply(db, recording, attempt, new_id(), edit),
            "finish": lambda: attempts.finish(db, recording, attempt, ann),
            "remove": lambda: rounds.remove(db, world.owner, round_),
        }
        with pytest.raises(NotFoundError, match="has been removed"):
            changes[late]()


def test_each_line_is_the_same_missed_extra_or_of_another_label(practice):
    practice.label(0, "GOAL")
    practice.label(1, "PLAN")
    practice.label(2, "RISK_MANAGEMENT", "ACTION")
    practice.label(3, "KNOWLEDGE")
    page = practice.finish()
    assert verdicts() == ["Same", "Missed", "Extra", "Other label"]
    assert "25% match the agreed labels" in page
    assert "“because the acid burns”" in page
    assert "&lt;b&gt;skin" in page


def test_spans_count_on_every_line_that_they_reach_and_unlabelled_lines_do_not_count(
    owner, world, browser_of, ann
):
    studio = Studio(owner, world.recording)
    gone = [{"id": each["id"], "version": each["version"], "deleted": True} for each in studio.spans.values()]
    studio.send(spans=[*gone, studio.new_span((0, 6), (2, 6))]).raise_for_status()
    set_round(owner, world, start="0:05").raise_for_status()
    practice = Practice(browser_of(ann), world)
    assert [line["text"] for line in practice.lines] == LINES[1:]
    practice.send(spans=[practice.new_span((0, 5), (1, 6))]).raise_for_status()
    deleted = practice.label(2, "GOAL")
    practice.send(spans=[{"id": deleted["id"], "version": deleted["version"], "deleted": True}])
    assert "100% match the agreed labels" in practice.finish()
    assert verdicts() == ["Same", "Same", None]


def test_nothing_of_the_agreed_spans_is_shown_before_the_end(practice, world):
    assert practice.spans == {}
    assert practice.client.get(f"{practice.url}/result").headers["location"] == practice.url
    pages = [
        practice.client.get(practice.url + part).text for part in ("", "/contents", "/transcription?since=0")
    ]
    assert [span.id for span in rows(Span) if span.id in "".join(pages)] == []
    assert 'id="suggestion"' not in pages[0]
    for part in ("", "/contents", "/suggestions", "/exclusions"):
        assert "not assigned to you" in practice.client.get(f"/recordings/{world.recording.id}{part}").text
    assert "not assigned" not in practice.client.get(f"/recordings/{world.recording.id}/media").text


def test_a_span_on_a_line_that_is_excluded_later_moves_to_no_other(owner, browser_of, world, ann, tmp_path):
    recording = recording_that_says(["Now stir the flask.", "Now stir the flask again."], tmp_path)
    studio = Studio(owner, recording)
    studio.send(spans=[studio.new_span((0, 0), (0, 8), labels=["PLAN"])]).raise_for_status()
    set_round(owner, world, recording=recording.id).raise_for_status()
    practice = Practice(browser_of(ann), world)
    practice.label(0, "PLAN")
    practice.label(1, "ACTION")
    marked = owner.post(f"{studio.url}/exclusions", data={"start": "11", "end": "12"}).json()
    assert len(practice.reload().spans) == 1
    practice.finish()
    assert verdicts() == ["Same"]
    owner.delete(f"{studio.url}/exclusions/{marked['id']}").raise_for_status()
    assert verdicts() == ["Same", "Extra"]


def test_practice_writes_to_no_table_that_anything_else_reads(practice, world):
    def snapshot():
        with transaction() as db:
            counts = {
                name: db.scalar(select(func.count()).select_from(table))
                for name, table in SQLModel.metadata.tables.items()
                if name not in ("activity", "applied_edit")
            }
            return counts, exported(db, world.recording), assignments.has_separate_layers(db, world.recording)

    before = snapshot()
    practice.label(0, "KNOWLEDGE")
    practice.finish()
    assert snapshot() == before


def test_the_transcript_cannot_be_changed(practice, owner, world):
    speaker = {"speaker": "Me", "line_ids": [practice.lines[0]["id"]]}
    for edit in ({"corrections": [practice.rewriting(0, 1, "Mine.")]}, {"speakers": [speaker]}):
        assert "Only spans can be changed" in practice.send(**edit).text
    assert Studio(owner, world.recording).lines == practice.lines


def test_an_edit_is_applied_once_and_never_over_a_newer_one(practice):
    span, edit_id = practice.new_span((0, 0), (0, 5)), new_id()
    assert [practice.send(edit_id, spans=[span]).json()["repeated"] for _ in range(2)] == [False, True]
    change = {"id": span["id"], "version": edit_id, "labels": ["GOAL"]}
    assert [practice.send(spans=[change]).status_code for _ in range(2)] == [200, 409]
    assert "not one of this project" in practice.send(spans=[span | {"id": new_id(), "labels": ["X"]}]).text
    assert "needs a label" in practice.send(spans=[{"id": new_id(), "version": None}]).text
    assert [each["labels"] for each in practice.reload().spans.values()] == [["GOAL"]]


def test_trying_again_starts_blank_and_the_owner_sees_every_score(practice, owner, world):
    colleague("Bo", world.project, "annotator")
    practice.label(0, "GOAL")
    assert Practice(practice.client, world).url == practice.url
    practice.finish()
    assert "You have finished" in practice.send(spans=[practice.new_span((3, 0), (3, 4))]).text
    again = Practice(practice.client, world)
    assert again.spans == {}
    again.label(0, "GOAL")
    again.label(3, "ASSESSMENT")
    again.finish()
    page = owner.get(f"/projects/{world.project.id}/practice").text
    assert re.findall(r"Ann|Bo\b|\d+%|Not begun", page) == ["Ann", "25%", "50%", "Bo", "Not begun"]
    assert "<bdi>Ann</bdi>’s practice" in owner.get(f"{again.url}/result").text


def test_an_attempt_is_its_authors_alone(practice, browser_of, owner, world):
    practice.label(0, "GOAL")
    assert owner.put(f"{practice.url}/finished").status_code == 404
    practice.finish()
    bo = browser_of(colleague("Bo", world.project, "annotator"))
    assert {bo.get(practice.url + part).status_code for part in ("", "/contents", "/result")} == {404}


def test_a_round_is_closed_to_those_who_label_its_recording_blind(practice, browser_of, world, ann):
    practice.label(0, "GOAL")
    practice.finish()
    assign(world.recording, ann, colleague("Bo", world.project, "annotator"))
    begin = f"/projects/{world.project.id}/practice/{rows(PracticeRound)[0].id}/attempts"
    assert "a layer of your own" in practice.client.get(f"{practice.url}/result").text
    assert practice.client.post(begin).status_code == 403
    assert begin not in practice.client.get(f"/projects/{world.project.id}/work").text
    newcomer = browser_of(colleague("Cy", world.project, "annotator"))
    assert begin in newcomer.get(f"/projects/{world.project.id}/work").text
    assert Practice(newcomer, world).spans == {}


def test_an_attempt_follows_corrections_renamed_labels_and_exclusions(practice, owner, world):
    practice.label(0, "GOAL")
    practice.label(3, "ASSESSMENT")
    studio = Studio(owner, world.recording)
    studio.send(corrections=[studio.rewriting(0, 1, "So, today we make aspirin.")]).raise_for_status()
    goal = rows(Label, Label.name == "GOAL")[0]
    owner.put(f"/projects/{world.project.id}/labels/{goal.id}", data={"name": "AIM"}).raise_for_status()
    owner.post(f"{studio.url}/exclusions", data={"start": "21", "end": "23"}).raise_for_status()
    assert "acid burns" not in practice.client.get(f"{practice.url}/contents").text
    assert "acid burns" not in practice.finish()
    assert verdicts() == ["Same", "Missed", "Same"]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"recording": "other"}, "Choose a recording that has agreed spans"),
        ({"start": "soon"}, "is not a time"),
        ({"start": "20", "end": "10"}, "must end after it starts"),
        ({"start": "9:00"}, "after the end of aspirin"),
        ({"start": "1", "end": "9"}, "aspirin has no agreed spans within 0:01–0:09"),
    ],
)
def test_a_stretch_that_cannot_be_practised_on_is_refused(owner, world, fields, message):
    assert message in set_round(owner, world, **fields).text
    assert rows(PracticeRound) == []


def test_a_round_is_at_most_half_an_hour(owner, world):
    with transaction() as db:
        db.merge(world.recording).duration = 3600
    assert "at most 30 minutes" in set_round(owner, world).text
    set_round(owner, world, end="30:00").raise_for_status()


def test_a_round_is_set_once_and_goes_with_its_attempts(practice, owner, world):
    set_round(owner, world).raise_for_status()
    [stored] = rows(PracticeRound)
    owner.delete(f"/projects/{world.project.id}/practice/{stored.id}").raise_for_status()
    assert rows(PracticeAttempt) == []
    assert "has been removed" in practice.client.get(practice.url).text
    assert "not assigned" in practice.client.get(f"/recordings/{world.recording.id}/media").text
