import json

import pytest

from benchside.annotation.goals import goal_texts
from benchside.db import transaction
from benchside.db.tables import Label, Membership, Role, Span
from benchside.projects import accounts, labels
from benchside.questions import slots
from benchside.releases.folder import sources
from benchside.web.access import COOKIE
from tests.support.studio import Studio
from tests.support.world import LINES, PASSWORD, exported, load, rows, token_for, write_labels


@pytest.fixture
def scheme(owner, world):
    class Scheme:
        base = f"/projects/{world.project.id}/labels"

        def url(self, name):
            return f"{self.base}/{rows(Label, Label.name == name)[0].id}"

        def add(self, name):
            return owner.post(self.base, data={"name": name, "definition": "Says so"})

        def rename(self, old, new, stages=("stage1",)):
            return owner.put(self.url(old), data={"name": new, "definition": "Says so", "stages": stages})

        def active(self):
            with transaction() as db:
                stored = labels.scheme(db, world.project.id)
            return [(label.name, label.hue) for label in stored if not label.archived]

    return Scheme()


def test_a_new_name_reaches_spans_exports_and_what_still_uses_the_old(scheme, owner, world, tmp_path):
    studio = Studio(owner, world.recording)
    waiting = {"id": rows(Span, Span.annotation_id == "chill")[0].id, "version": "", "labels": ["PLAN"]}
    assert scheme.rename("PLAN", "next step").status_code == 204
    with transaction() as db:
        files = exported(db, world.recording) | sources(db, world.recording)
    annotations = json.loads(files["annotations/label_annotations.json"])["annotations"]
    assert annotations[1]["category"] == ["NEXT_STEP", "INTENT_REASONING"]
    assert {item["category"] for item in json.loads(files["vqa.json"])} == {"NEXT_STEP"}
    assert studio.send(spans=[waiting]).json()["spans"][0]["labels"] == ["NEXT_STEP"]
    labels_file = write_labels(tmp_path / "l.json", [("new", "PLAN", 0, "Today")])
    assert load(labels_file, name="aspirin") == [["1 span"]]
    assert rows(Span, Span.annotation_id == "new")[0].labels == ["NEXT_STEP"]


def test_a_renamed_goal_label_still_gives_the_goal(scheme, world):
    scheme.rename("GOAL", "AIM", stages=())
    with transaction() as db:
        assert goal_texts(db, world.recording) == [LINES[0]]


def test_a_former_name_is_only_for_its_own_label_while_that_is_in_use(scheme):
    scheme.rename("PLAN", "NEXT")
    assert "former name of NEXT" in scheme.add("PLAN").text
    assert scheme.rename("NEXT", "PLAN").status_code == 204
    scheme.rename("KNOWLEDGE", "LORE")
    assert scheme.add("KNOWLEDGE").status_code == 204
    assert rows(Label, Label.name == "LORE")[0].former_names == []


def test_stages_choose_the_spans_that_get_questions(scheme, world):
    scheme.rename("ASSESSMENT", "ASSESSMENT", stages=["stage3"])
    scheme.rename("GOAL", "GOAL", stages=["stage1"])
    with transaction() as db:
        due = [slot for slot in slots.of_recording(db, world.recording) if slot.due]
    stages = [(slot.span.annotation_id, slot.stage) for slot in due]
    assert stages == [("goal", "stage1"), ("cloudy", "stage3")]


def test_colours_outlast_moving_deleting_and_adding(scheme, owner):
    goal, plan, action, *rest = scheme.active()
    for _ in range(3):
        owner.post(f"{scheme.url('ACTION')}/move?way=up")
    assert scheme.active() == [action, goal, plan, *rest]
    owner.delete(scheme.url("ACTION"))
    owner.post(f"{scheme.url('GOAL')}/move?way=down")
    scheme.add("Aside")
    assert scheme.active() == [plan, goal, *rest, ("ASIDE", action[1])]
    assert rows(Label, Label.name == "ACTION") == []


def test_a_label_is_archived_if_even_a_deleted_span_has_it_and_can_be_restored(scheme, owner, world):
    goal, *rest = scheme.active()
    (span,) = rows(Span, Span.annotation_id == "goal")
    Studio(owner, world.recording).send(spans=[{"id": span.id, "version": "", "deleted": True}])
    owner.delete(scheme.url("GOAL"))
    assert (scheme.active(), rows(Span, Span.id == span.id)[0].labels) == (rest, ["GOAL"])
    assert "archived: restore it" in scheme.add("goal").text
    owner.post(f"{scheme.url('GOAL')}/restore")
    assert scheme.active() == [*rest, goal]


def test_the_last_label_stays(scheme, owner):
    responses = [owner.delete(scheme.url(name)) for name, _ in scheme.active()]
    assert "at least one label" in responses[-1].text
    assert len(scheme.active()) == 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("passage", "reserved"),
        ("HIGHLIGHT", "reserved"),
        ("goal", "already"),
        (" ", "empty"),
        ("A,B", "comma"),
        ("X" * 41, "at most 40"),
    ],
)
def test_a_name_that_cannot_be_used_changes_nothing(scheme, name, cause):
    before = rows(Label)
    for response in (scheme.add(name), scheme.rename("PLAN", name)):
        assert (response.status_code, cause in response.text) == (422, True)
    assert rows(Label) == before


def test_only_the_owner_changes_the_scheme(scheme, owner, world):
    with transaction() as db:
        annotator = accounts.create_account(db, "Annotator", PASSWORD)
        db.add(Membership(project_id=world.project.id, account_id=annotator.id, role=Role.ANNOTATOR))
    owner.cookies.set(COOKIE, token_for(annotator))
    url = scheme.url("PLAN")
    responses = [
        scheme.add("X"),
        scheme.rename("PLAN", "X"),
        owner.delete(url),
        owner.post(f"{url}/move?way=up"),
        owner.post(f"{url}/restore"),
    ]
    assert {response.status_code for response in responses} == {403}
    assert "for the project's owners" in owner.get(f"/projects/{world.project.id}/settings").text
