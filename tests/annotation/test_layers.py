import re

import pytest

from benchside.annotation.spans import service as spans
from benchside.db import transaction
from benchside.db.tables import Assignment, Role, new_id
from benchside.projects import members
from tests.support.studio import Studio
from tests.support.world import SPANS, assign, colleague, rows

FIGURE = re.compile(r'class="number figure"[^>]*>(.*?)<')


@pytest.fixture
def people(world):
    return [colleague(name, world.project, "annotator") for name in ("Ann", "Bo")]


def label(studio, *bounds, labels=("PLAN",)):
    span = studio.new_span(*bounds, labels=labels)
    studio.send(spans=[span]).raise_for_status()
    return span


def quotes(studio):
    return sorted(span["extent"]["quote"] for span in studio.reload().spans.values())


def count_agreed(world):
    with transaction() as db:
        return len(spans.agreed(db, world.recording.id))


def test_a_lone_annotator_labels_the_agreed_layer_and_marks_it_done(owner, browser_of, world, people):
    url = f"/projects/{world.project.id}"
    owner.post(f"{url}/assignments", data={"person": people[0].id, "recordings": [world.recording.id]})
    studio = Studio(browser_of(people[0]), world.recording)
    label(studio, (0, 0), (0, 5))
    assert count_agreed(world) == len(SPANS) + 1
    assert "In progress" in studio.client.get(f"{url}/work").text
    studio.client.put(f"{studio.url}/done").raise_for_status()
    assert "1 of 1 done" in owner.get(f"{url}/assignments").text


def test_a_second_annotator_separates_the_layers_and_no_edit_on_its_way_is_lost(browser_of, world, people):
    assign(world.recording, people[0])
    first = Studio(browser_of(people[0]), world.recording)
    span = label(first, (0, 0), (0, 5))
    version = first.reload().spans[span["id"]]["version"]
    assign(world.recording, people[1])
    first.send(spans=[{"id": span["id"], "version": version, "note": "late"}]).raise_for_status()
    label(first, (0, 6), (0, 8))
    assert quotes(first) == ["Today", "we"]
    assert {each["note"] for each in first.spans.values()} == {"late", ""}
    assert quotes(Studio(browser_of(people[1]), world.recording)) == []
    assert count_agreed(world) == len(SPANS) + 1


def test_a_correction_moves_the_spans_of_every_layer(browser_of, world, people):
    assign(world.recording, *people)
    ann, bo = (Studio(browser_of(each), world.recording) for each in people)
    label(bo, (0, 9), (0, 13))
    ann.send(corrections=[ann.rewriting(0, 1, "So today we make aspirin.")]).raise_for_status()
    (span,) = bo.reload().spans.values()
    assert bo.words_in(span["extent"]["range"]) == "make"


def test_agreement_counts_finished_layers_over_words(owner, browser_of, world, people):
    assign(world.recording, *people)
    ann, bo = (Studio(browser_of(each), world.recording) for each in people)
    label(ann, (0, 0), (0, 22))
    label(bo, (0, 0), (0, 13))
    label(bo, (3, 0), (3, 4), labels=["GOAL"])
    ann.client.put(f"{ann.url}/done")
    assert "nothing to compare" in owner.get(f"{ann.url}/agreement").text
    bo.client.put(f"{bo.url}/done")
    page = owner.get(f"/projects/{world.project.id}/agreement").text
    figures = FIGURE.findall(page)
    # They agree on 27 of 29 words, where chance gives `by_chance`. Two of their three spans match.
    by_chance = (4 * 3 + 25 * 25) / 29
    assert "29 words" in page
    assert (figures[0], figures[2]) == (f"{(27 - by_chance) / (29 - by_chance):.2f}", "0.67")
    ann.client.delete(f"{ann.url}/done")
    label(ann, (3, 0), (3, 4), labels=["GOAL"])
    ann.client.put(f"{ann.url}/done")
    assert FIGURE.findall(owner.get(f"{ann.url}/agreement").text)[2] == "1.00"


@pytest.mark.parametrize("count", [1, 2], ids=["agreed layer", "own layer"])
def test_done_keeps_the_spans_as_they_are_but_not_the_transcript(browser_of, world, people, count):
    assign(world.recording, *people[:count])
    ann, edit_id = Studio(browser_of(people[0]), world.recording), new_id()
    span = ann.new_span((0, 0), (0, 5))
    ann.send(edit_id, spans=[span]).raise_for_status()
    ann.client.put(f"{ann.url}/done")
    refusal = ann.send(spans=[{"id": span["id"], "version": edit_id, "deleted": True}])
    assert (refusal.status_code, "Reopen it on My work" in refusal.text) == (409, True)
    assert ann.send(edit_id, spans=[span]).json()["repeated"]
    ann.send(corrections=[ann.rewriting(1, 1, "I'll cool the flask.")]).raise_for_status()


def test_an_annotator_cannot_adjudicate(browser_of, world, people):
    assign(world.recording, *people)
    ann = Studio(browser_of(people[0]), world.recording)
    span = label(ann, (0, 0), (0, 5))
    assert ann.send(rulings=[{"span_id": span["id"], "version": "any"}]).status_code == 403


def test_checking_imported_spans_does_not_finish_a_layer_that_starts_later(browser_of, world, people):
    assign(world.recording, people[0])
    browser_of(people[0]).put(f"/recordings/{world.recording.id}/done")
    assign(world.recording, people[1])
    assert [each.done_at for each in rows(Assignment)] == [None, None]


def test_someone_who_comes_back_does_not_hide_their_successors_work(owner, browser_of, world, people):
    assign(world.recording, people[0])
    owner.delete(f"/projects/{world.project.id}/people/{people[0].id}")
    assign(world.recording, people[1])
    label(studio := Studio(browser_of(people[1]), world.recording), (0, 0), (0, 5))
    with transaction() as db:
        members.add(db, world.project.id, people[0], Role.ANNOTATOR)
    assert "Today" in quotes(studio)
