import pytest

from benchside.core.times import Period
from benchside.db.tables import Candidate, Recording
from tests.questions.bench import change
from tests.support.world import rows

PROSE = {"question": "Why?", "answer": "Luck.", "distractors": ["Skill.", "Habit."]}
TIMED = {"question": "When did they prepare?", "answer": "6:45-7:00", "current_point": "16:40"}


@pytest.fixture
def write(bench, owner):
    change(rows(Recording, Recording.id == bench.id)[0], duration=1200, intro_seconds=30)
    return lambda name, stage, fields: owner.put(f"{bench.url}/{bench.span(name).id}/{stage}", data=fields)


def test_a_person_writes_an_item_once_from_a_span_whose_label_gives_none(bench, write, world):
    response = write("lore", "stage1", PROSE)
    item, revision = bench.items()["lore:stage1"]
    assert response.headers["HX-Redirect"] == f"/items/{item.id}"
    assert (item.model, revision.author_id, revision.category) == (None, world.owner.id, "KNOWLEDGE")
    assert {each.source for each in rows(Candidate)} == {"person"}
    assert write("lore", "stage1", PROSE).status_code == 409


def test_the_desk_credits_the_person_who_wrote_an_item(bench, write, owner):
    write("lore", "stage1", PROSE)
    card = owner.get(f"/items/{bench.items()['lore:stage1'][0].id}/card").text
    assert "Written by Owner." in card
    assert "imported" not in card.lower()


def test_a_timed_item_gets_drawn_distractors(bench, write):
    write("chill", "stage2", TIMED)
    _, revision = bench.items()["chill:stage2"]
    answer, *others = map(Period.parse, [revision.answer, *revision.distractors])
    assert answer.distance(Period(405, 420)) < 0
    assert [(each.width, each.end <= 1000, each.distance(answer) >= 100) for each in others] == [
        (30, True, True)
    ] * 2
    assert {each.source for each in rows(Candidate)} == {"drawn"}


@pytest.mark.parametrize(
    ("stage", "fields", "cause"),
    [
        ("stage1", PROSE | {"question": " "}, "cannot be empty"),
        ("stage1", PROSE | {"distractors": ["luck", "Habit."]}, "are the same"),
        ("stage1", PROSE | {"distractors": []}, "two distractors"),
        ("stage2", TIMED | {"current_point": "6:50"}, "must end before"),
        ("stage2", TIMED | {"current_point": "soon"}, "must be a time"),
        ("stage3", TIMED | {"answer": "10"}, "in the intro"),
        ("stage3", TIMED | {"answer": "1:00:00"}, "after the recording"),
        ("interview", PROSE, "no such span"),
    ],
)
def test_a_faulty_item_is_refused_with_its_cause(bench, write, stage, fields, cause):
    assert cause in write("chill", stage, fields).text
    assert bench.items() == {}
