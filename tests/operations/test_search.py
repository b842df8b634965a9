import itertools

import pytest
from sqlalchemy import update

from benchside.annotation import assignments
from benchside.db import transaction
from benchside.db.tables import Item, Label, Line, Recording, Revision
from benchside.operations import batches, search
from benchside.projects import service as projects
from benchside.tasks.registry import UNANSWERED_TASKS
from tests.support.studio import Studio
from tests.support.world import assign, colleague, load, rows, write_folder, write_transcript


def results(world, typed, account=None, **filters):
    with transaction() as db:
        scope = search.Scope.of(db, world.project.id, account or world.owner)
        return search.find(db, scope, search.SearchQuery(q=typed, **filters))


def found(world, typed, account=None, **filters):
    hits = results(world, typed, account, **filters).hits
    return [(hit.kind, "".join(piece.text for piece in hit.snippet)) for hit in hits]


def page(client, world, **query):
    return client.get(f"/projects/{world.project.id}/search", params=query)


def change(table, *conditions, **values):
    with transaction() as db:
        db.exec(update(table).where(*conditions).values(values))


def test_recordings_come_in_the_order_of_the_project_table(world, tmp_path):
    names = ["Éluat", "run 2", "Run 9", "Run 10", "run 11", "Zinc"]
    for name in sorted(names):
        load(write_transcript(tmp_path / "a.json", ["Pipette it."]), name=name)
    assert [hit.recording_name for hit in results(world, "pipette").hits] == names
    with transaction() as db:
        menus = search.menus(db, search.Scope.of(db, world.project.id, world.owner))
        planned = batches.selected(db, world.project, menus.recordings)
        assert list(menus.recordings.values()) == [each.name for each in planned] == ["aspirin", *names]


def test_hits_come_in_order_and_can_be_filtered(world, tmp_path):
    load(write_transcript(tmp_path / "a.json", ["Nothing.", "It is chilly."]), name="a")
    change(Line, Line.recording_id == world.recording.id, speaker_label="Chemist")
    other, line = ("line", "It is chilly."), ("line", "I'll chill the flask now so the crystals form later.")
    span, question = ("span", "chill the flask now so the crystals form later."), ("question", "Why chill?")
    assert found(world, "chill") == [other, line, span, question, question]
    assert found(world, "chill", kind="line") == [other, line]
    assert found(world, "chill", label="PLAN") == [span, question, question]
    assert found(world, "chill", label="INTENT") == []
    assert found(world, "chill", speaker="Chemist") == [line, span]
    assert found(world, "chill", recording=rows(Recording, Recording.name == "a")[0].id) == [other]
    with transaction() as db:
        assert search.menus(db, search.Scope.of(db, world.project.id, world.owner)).speakers == [
            "Chemist",
            "SPEAKER_00",
        ]


def test_a_question_is_found_under_its_label_s_new_name(world):
    change(Label, Label.name == "PLAN", name="計画", former_names=["PLAN"])
    assert [hit.labels for hit in results(world, "why gloves", label="計画").hits] == [["計画"]]


def test_pages_neither_repeat_nor_skip_a_hit(owner, world, tmp_path, monkeypatch):
    monkeypatch.setattr(search, "PAGE_SIZE", 2)
    monkeypatch.setattr(search, "COUNTED_AHEAD", 4)
    said = [f"Stir {n}" for n in range(7)]
    load(write_transcript(tmp_path / "talk.json", said), name="talk")
    assert [text for n in range(1, 6) for _, text in found(world, "stir", page=n)] == said
    pages = [" ".join(page(owner, world, q="stir", page=n).text.split()) for n in range(1, 6)]
    assert "3 to 4 of more than 4 hits" in pages[1]
    assert "5 to 6 of 7 hits" in pages[2]
    assert [">Next<" in text for text in pages] == [True, True, True, False, False]
    assert "The hits end before this page" in pages[4]


def test_it_follows_the_studio(owner, world):
    studio = Studio(owner, world.recording)
    studio.send(corrections=[studio.rewriting(0, 1, "Today we make soap.")]).raise_for_status()
    assert found(world, "aspirin", kind="line") == []
    assert found(world, "soap", kind="line") == [("line", "Today we make soap.")]


def test_a_question_gives_away_neither_its_key_nor_its_time(world):
    change(Revision, answer="Secret", rationale="Secret", cue="Secret", quote="Secret", reference_start=21)
    assert found(world, "secret") == found(world, "wrong") == []
    assert [hit.start for hit in results(world, "why").hits] == [None] * 3
    change(Item, Item.annotation_id == "chill", task=UNANSWERED_TASKS[0])
    assert found(world, "why") == [("question", "Why gloves?")]


def test_an_annotator_learns_nothing_of_other_recordings_or_of_questions(browser_of, world, tmp_path):
    load(write_folder(tmp_path / "unassigned", items=True))
    [other] = rows(Recording, Recording.name == "unassigned")
    change(Line, Line.recording_id == other.id, speaker_label="Stranger")
    ann = colleague("Ann", world.project, "annotator")
    assert found(world, "chill", ann) == []
    assign(world.recording, ann)
    assert [kind for kind, _ in found(world, "chill", ann)] == ["line", "span"]
    for filters in ({"kind": "question"}, {"recording": other.id}, {"speaker": "Stranger"}):
        assert results(world, "chill", ann, **filters).count == 0
    text = page(browser_of(ann), world, q="chill").text
    assert "2 hits" in text
    assert [word for word in ("unassigned", other.id, "Stranger", "Question") if word in text] == []


def test_another_project_s_recording_is_not_found(world):
    with transaction() as db:
        db.merge(world.recording).project_id = projects.create(db, "Other").id
    assert found(world, "chill") == found(world, "chill", recording=world.recording.id) == []


def test_everyone_finds_the_spans_that_their_studio_shows(browser_of, world):
    people = [colleague(role, world.project, role) for role in ("annotator", "reviewer")]
    words = itertools.count(4)

    def check():
        for person in (*people, world.owner):
            client = browser_of(person)
            shown = {}
            if client.get(f"/recordings/{world.recording.id}/contents").is_success:
                studio = Studio(client, world.recording)
                studio.send(spans=[studio.new_span((1, 0), (1, 10 + next(words)))])
                shown = studio.reload().spans
            expected = {id_ for id_, span in shown.items() if "chill" in span["extent"]["quote"]}
            assert {hit.id for hit in results(world, "chill", person, kind="span").hits} == expected

    for person in people:
        assign(world.recording, person)
        check()
    assert len(found(world, "chill", people[0], kind="span")) == 2
    for person in people:
        with transaction() as db:
            assignments.set_done(db, world.recording, person, done=True)
    check()
    for person in reversed(people):
        with transaction() as db:
            assignments.unassign(db, world.owner, db.merge(world.recording), person.id)
        check()


def test_what_is_typed_and_what_is_found_stay_text(owner, world):
    text = page(owner, world, q="<b>skin").text
    assert "&lt;<mark>b&gt;skin</mark>&lt;/b&gt;" in text
    assert (
        "<b>" not in text + page(owner, world, q="skin", label="<b>", speaker="<b>\0", recording="<b>").text
    )


@pytest.mark.parametrize("query", [{"q": "a" * 201}, {"q": "a", "page": 0}, {"q": "a", "kind": "other"}])
def test_a_bad_query_is_refused(owner, world, query):
    assert page(owner, world, **query).status_code in (400, 422)
