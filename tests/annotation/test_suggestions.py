from datetime import timedelta

import pytest
from sqlalchemy import event

from benchside.annotation import label_scheme
from benchside.annotation.suggestions import store
from benchside.annotation.suggestions.store import Proposal
from benchside.db import engine, transaction
from benchside.db.tables import Activity, Assignment, Label, Span, Suggestion, new_id
from tests.support.private import exclude
from tests.support.studio import Studio
from tests.support.suggestion_requests import accept, dismiss, offered, suggest
from tests.support.world import LINES, SPANS, assign, colleague, load, rows, save, write_transcript

CHILL = Proposal(10, 18, LINES[1], ["PLAN"], 0.9)
GLOVES = Proposal(20, 21.6, "Gloves on", ["KNOWLEDGE"], 0.6)
SILENT = Proposal(8.5, 9.5, "", ["ACTION"], None)


@pytest.fixture(autouse=True)
def suggested(world):
    suggest(world.recording, GLOVES, CHILL, SILENT)


@pytest.fixture
def people(world):
    return [colleague(name, world.project, "annotator") for name in ("Ann", "Bo")]


def shown(studio, field="quote"):
    return [each[field] for each in offered(studio)]


def sources_of_spans(layer=None):
    return [span.suggested_by for span in rows(Span, Span.layer == layer) if span.suggested_by]


def change_label(world, name, change, *arguments):
    with transaction() as db:
        change(db, world.owner, db.merge(rows(Label, Label.name == name)[0]), *arguments)


def test_their_version_changes_with_the_excluded_stretches_and_not_with_a_span(owner, studio, world):
    def version(part="transcription?since=0"):
        return owner.get(f"{studio.url}/{part}").json()["suggestions"]

    loaded = version("contents")
    studio.send(spans=[studio.new_span((0, 0), (0, 4))]).raise_for_status()
    assert version() == loaded
    exclude(owner, world.recording, "11", "12").raise_for_status()
    assert version() != loaded


def test_they_come_in_time_order_on_their_words_and_are_no_spans(studio):
    silent, chill, gloves = offered(studio)
    assert (silent["range"], silent["score"], silent["start"]) == (None, None, 8.5)
    assert [studio.words_in(each["range"]) for each in (chill, gloves)] == [LINES[1], "Gloves on"]
    assert (chill["source"], chill["score"], chill["labels"]) == ("builtin", 0.9, ["PLAN"])
    assert len(studio.spans) == len(SPANS)


def test_a_span_remembers_its_source_though_the_suggestion_was_replaced_meanwhile(studio, world):
    gloves = offered(studio)[2]
    suggest(world.recording, CHILL, source="openai:m")
    assert shown(studio, "source") == ["openai:m"]
    accept(studio, gloves)
    assert sources_of_spans() == ["builtin"]


def test_edits_that_name_a_suggestion_which_is_long_gone_still_succeed(studio, world, monkeypatch):
    _, chill, gloves = offered(studio)
    dismiss(studio, chill)
    monkeypatch.setattr(store, "KEPT_AFTER_REPLACEMENT", timedelta(0))
    suggest(world.recording)
    suggest(world.recording)
    assert [(each.id, each.quote) for each in rows(Suggestion)] == [(chill["id"], "")]
    dismiss(studio, gloves)
    accept(studio, gloves)
    assert sources_of_spans() == ["unknown"]


def test_a_dismissal_outlasts_any_number_of_runs_until_it_is_undone(studio, world):
    chill = offered(studio)[1]
    dismiss(studio, chill)
    dismiss(studio, chill)
    assert rows(Activity)[-1].action == "dismissed 1 suggestion"
    suggest(world.recording, GLOVES)
    shorter, word = Proposal(10.7, 18, LINES[1][5:], ["ACTION"], 1), Proposal(10, 10.6, "I'll", ["PLAN"], 1)
    suggest(world.recording, word, shorter, GLOVES, source="openai:m")
    assert shown(studio, "dismissed") == [False, True, False]
    dismiss(studio, offered(studio)[1], dismissed=False)
    suggest(world.recording, CHILL)
    assert shown(studio, "dismissed") == [False]


def test_a_dismissal_that_arrives_after_a_new_run_holds_for_it(studio, world):
    chill = offered(studio)[1]
    suggest(world.recording, CHILL)
    dismiss(studio, chill)
    assert shown(studio, "dismissed") == [True]


def test_each_layer_deals_with_them_alone_and_keeps_what_was_done_before_the_layers_parted(
    browser_of, studio, world, people
):
    assign(world.recording, people[0])
    ann = Studio(browser_of(people[0]), world.recording)
    dismiss(ann, offered(ann)[1])
    accept(ann, offered(ann)[2])
    assign(world.recording, people[1])
    bo = Studio(browser_of(people[1]), world.recording)
    dismiss(bo, offered(bo)[0])
    assert shown(ann.reload(), "dismissed") == [False, True, False]
    assert shown(bo, "dismissed") == [True, False, False]
    assert sources_of_spans(people[0].id) == ["builtin"]
    assert bo.client.get(f"{bo.url}/suggestions?layer={people[0].id}").status_code == 422
    assert bo.client.get(f"{bo.url}/suggestions?layer=").json()["suggestions"] == offered(bo)


def test_an_adjudicated_span_remembers_that_one_annotator_took_a_suggestion(
    browser_of, studio, world, people
):
    assign(world.recording, *people)
    ann, bo = (Studio(browser_of(each), world.recording) for each in people)
    taken = accept(ann, offered(ann)[2])
    bo.send(spans=[drawn := taken | {"id": new_id()}]).raise_for_status()
    studio.send(spans=[taken | {"id": new_id(), "copy_of": [drawn["id"]]}]).raise_for_status()
    assert sources_of_spans() == []
    studio.send(spans=[taken | {"id": new_id(), "copy_of": [drawn["id"], taken["id"]]}]).raise_for_status()
    assert sources_of_spans() == ["builtin"]


@pytest.mark.parametrize(
    ("terms", "quotes"), [({"shows_suggestions": False}, []), ({"start": 19, "end": 30}, ["Gloves on"])]
)
def test_an_assignment_limits_what_is_offered(browser_of, studio, world, people, terms, quotes):
    assign(world.recording, people[0])
    with transaction() as db:
        db.merge(rows(Assignment)[0]).sqlmodel_update(terms)
    assert shown(Studio(browser_of(people[0]), world.recording)) == quotes
    assert len(offered(studio)) == 3


def test_none_is_offered_in_an_excluded_stretch(studio):
    studio.client.post(f"{studio.url}/exclusions", data={"start": "9", "end": "11"}).raise_for_status()
    assert shown(studio) == ["Gloves on"]


def test_they_follow_a_label_that_is_renamed_even_when_another_takes_its_name(studio, world):
    change_label(world, "KNOWLEDGE", label_scheme.describe, "FACT", "", [])
    assert shown(studio, "labels")[2] == ["FACT"]
    with transaction() as db:
        label_scheme.add(db, world.owner, world.project.id, "KNOWLEDGE", "")
    assert shown(studio, "labels") == [["ACTION"], ["PLAN"], ["FACT"]]


def test_an_archived_label_is_not_suggested_until_it_is_restored(studio, world):
    suggest(world.recording, CHILL, GLOVES._replace(labels=["PLAN", "ACTION"]))
    change_label(world, "PLAN", label_scheme.remove)
    assert shown(studio, "labels") == [["ACTION"]]
    change_label(world, "PLAN", label_scheme.restore)
    assert shown(studio, "labels") == [["PLAN"], ["PLAN", "ACTION"]]


def test_they_follow_corrections_and_go_with_their_line(studio):
    corrections = [studio.rewriting(1, 1, "I will cool it."), studio.rewriting(2, 1, "So, Gloves on, then.")]
    studio.send(corrections=corrections).raise_for_status()
    assert shown(studio) == ["", "I will cool it.", "Gloves on"]
    accept(studio.reload(), offered(studio)[1])
    studio.send(corrections=[studio.rewriting(0, 2, LINES[0])]).raise_for_status()
    assert shown(studio) == ["", "Gloves on"]


def test_they_follow_a_new_transcript_with_other_lines(studio, tmp_path):
    said = [(10, 13, "I will chill the flask,"), (13, 18, "so crystals form later"), (25, 28, "Gloves on!")]
    lines = [{"start": start, "end": end, "text": text} for start, end, text in said]
    load(save(tmp_path / "again.json", lines), name="aspirin")
    placed = [studio.reload().words_in(each["range"]) for each in offered(studio)[1:]]
    assert placed == shown(studio)[1:] == ["I will chill the flask, so crystals form later", "Gloves on"]


def test_an_owner_clears_them_in_details_and_taken_spans_stay(studio):
    accept(studio, offered(studio)[2])
    assert "3 suggestions from <bdi>builtin</bdi>" in studio.client.get(f"{studio.url}/details").text
    for _ in range(2):
        studio.client.delete(f"{studio.url}/suggestions").raise_for_status()
    assert (offered(studio), sources_of_spans()) == ([], ["builtin"])
    assert "Clear suggestions" not in studio.client.get(f"{studio.url}/details").text
    assert len(rows(Activity, Activity.action == "cleared the suggestions")) == 1


def test_a_long_list_takes_no_more_queries_than_a_short_one_and_writes_nothing(studio, world, tmp_path):
    def statements():
        seen = []

        def note(_connection, _cursor, statement, *_):
            seen.append(statement.split()[0])

        event.listen(engine(), "before_cursor_execute", note)
        count = len(offered(studio))
        event.remove(engine(), "before_cursor_execute", note)
        return count, seen

    _, few = statements()
    lines = [f"This is step {number}." for number in range(300)]
    load(write_transcript(tmp_path / "long.json", lines), name="aspirin")
    suggest(
        world.recording, *(Proposal(10 * n, 10 * n + 8, text, ["PLAN"], 1) for n, text in enumerate(lines))
    )
    assert statements() == (300, few)
    assert set(few) == {"SELECT"}
