import csv
import html
import re
from xml.etree import ElementTree

import pytest
from sqlalchemy import event

from benchside.db import engine, fetch, transaction
from benchside.db.tables import Recording, Screening, ScreeningTest, Span
from benchside.operations import deletion
from benchside.projects import service as projects
from benchside.recordings import service as recordings
from benchside.releases import service as releases
from tests.support.desk import Reviewer, add_item, stored
from tests.support.latex import compiled, needs_latex
from tests.support.results import Bench, add_items, right
from tests.support.studio import Studio
from tests.support.world import (
    SPANS,
    assign,
    colleague,
    load,
    rows,
    save,
    write_folder,
    write_labels,
    write_transcript,
)

LABEL, RECORDING = "=<B>&$\\{50%}実", "=a&b_#{%"


def url(project):
    return f"/projects/{project.id}/statistics"


def cells(response):
    header, *body = csv.reader(response.raise_for_status().content.decode("utf-8-sig").splitlines())
    return {name: dict(zip(header[1:], figures, strict=True)) for name, *figures in body}


def column(response, heading):
    return {name: row[heading] for name, row in cells(response).items()}


@pytest.fixture
def get(owner, world):
    return lambda name, **query: owner.get(f"{url(world.project)}/{name}", params=query)


def freeze(world):
    with transaction() as db:
        selection = recordings.Selection(world.project, recordings.of_project(db, world.project.id))
        return releases.freeze(db, None, selection)


def add_interview(folder):
    passage = {"id": "ice", "transcript_text": "I chill it.", "core_highlights": [{"start": 2, "end": 7}]}
    interview = {"reference_video": "aspirin.mp4", "annotations": [passage]}
    save(folder / "aspirin" / "annotations" / "interview_annotations.json", interview)
    write_transcript(folder / "aspirin" / "transcripts" / "chat_transcript.json", ["I chill it.", "冷やす"])
    load(folder / "aspirin")


def label_twice(browser_of, world, recording, label="PLAN", *, done=True):
    people = [colleague(f"{name} {recording.id}", world.project, "annotator") for name in ("Ann", "Bo")]
    assign(recording, *people)
    for person, end in zip(people, (22, 13), strict=True):
        studio = Studio(browser_of(person), recording)
        studio.send(spans=[studio.new_span((0, 0), (0, end), labels=[label])]).raise_for_status()
        if done:
            studio.client.put(f"{studio.url}/done").raise_for_status()


def downloads(client, address):
    links = re.findall(r'href="([^"]*format=\w+)"', client.get(address).raise_for_status().text)
    return {link: client.get(html.unescape(link)).raise_for_status() for link in links}


def test_recordings_are_counted_by_kind_and_follow_corrections(owner, world, get, tmp_path):
    add_interview(tmp_path)
    table = cells(get("recordings"))
    assert table["Experiments"] == {
        "Recordings": "1",
        "Hours": str(38 / 3600),
        "Speakers": "1",
        "Words": "29",
        "Spans": "4",
    }
    assert [table["Interviews"][each] for each in ("Words", "Spans")] == ["6", "2"]
    assert [table["Total"][each] for each in ("Recordings", "Speakers", "Words")] == ["2", "2", "35"]
    studio = Studio(owner, world.recording)
    correction = studio.rewriting(0, 1, "So today we make aspirin.")
    studio.send(corrections=[correction]).raise_for_status()
    assert cells(get("recordings"))["Experiments"]["Words"] == "30"
    studio.send(speakers=[{"speaker": "Student", "line_ids": [studio.lines[1]["id"]]}]).raise_for_status()
    assert cells(get("recordings"))["Experiments"]["Speakers"] == "2"


def test_a_span_counts_under_each_of_its_labels_and_once_in_the_total_until_deleted(owner, world, get):
    labels = ("ASSESSMENT", "GOAL", "INTENT_REASONING", "PLAN", "RISK_MANAGEMENT")
    assert column(get("labels"), "Spans") == dict.fromkeys(labels, "1") | {"Total": "4"}
    [span] = rows(Span, Span.annotation_id == "chill")
    change = {"id": span.id, "version": span.version, "deleted": True}
    Studio(owner, world.recording).send(spans=[change]).raise_for_status()
    assert list(cells(get("labels"))) == ["ASSESSMENT", "GOAL", "RISK_MANAGEMENT", "Total"]


def test_unfinished_layers_show_in_no_figure(owner, browser_of, world):
    before = {link: each.content for link, each in downloads(owner, url(world.project)).items()}
    label_twice(browser_of, world, world.recording, "KNOWLEDGE", done=False)
    assert {link: each.content for link, each in downloads(owner, url(world.project)).items()} == before
    page = owner.get(url(world.project)).text
    assert "KNOWLEDGE" not in page
    assert "Spans in 1 recording are left out" in page


def test_finished_layers_give_agreement_and_add_no_spans(owner, browser_of, world, get):
    label_twice(browser_of, world, world.recording)
    by_chance = (4 * 3 + 25 * 26) / 29
    overall = cells(get("agreement"))["Overall"]
    assert float(overall["Cohen’s κ"]) == pytest.approx((28 - by_chance) / (29 - by_chance))
    assert cells(get("labels"))["Total"]["Spans"] == str(len(SPANS))
    for start in (f"/projects/{world.project.id}", f"/recordings/{world.recording.id}"):
        assert cells(owner.get(f"{start}/agreement/labels"))["Overall"] == overall
        assert cells(owner.get(f"{start}/agreement/recordings")) == {"aspirin": {"Annotators": "2"} | overall}
        assert cells(owner.get(f"{start}/agreement/confusion")) == {
            "PLAN": {"PLAN": "3", "No label": "1"},
            "No label": {"PLAN": "0", "No label": "25"},
        }


def test_the_funnel_follows_review_and_its_undoing(owner, world, get):
    kept, dropped, _ = (add_item(world.recording, f"Why is flask {n} on ice?") for n in range(3))
    with transaction() as db:
        result = {"test": ScreeningTest.BLIND, "model": "m", "failed": False, "message": ""}
        db.add(Screening(revision_id=stored(kept).revision.id, **result))
    reviewer = Reviewer(owner, dropped)
    reviewer.decide("rejected").raise_for_status()
    freeze(world)
    steps = {"Drafted": "6", "Screened": "1", "Reviewed": "1", "Accepted": "3", "Released": "3"}
    assert column(get("funnel"), "Items") == steps
    assert cells(get("reasons"))["The answer is wrong"] == {"Items": "1", "Why": "1", "Prepared when": "0"}
    assert cells(get("stages"))["Why"] == {"Items": "5", "Waiting": "2", "Accepted": "2", "Rejected": "1"}
    reviewer.undo(reviewer.last).raise_for_status()
    assert column(get("funnel"), "Items") == steps | {"Reviewed": "0"}
    assert "no figures yet" in get("reasons").text


def test_a_release_keeps_its_figures_until_a_recording_is_withdrawn(owner, world, get, tmp_path):
    add_interview(tmp_path)
    today = [get(name).content for name in ("recordings", "labels")]
    release, studio = freeze(world), Studio(owner, world.recording)
    studio.send(spans=[studio.new_span((0, 0), (0, 5))]).raise_for_status()
    studio.send(corrections=[studio.rewriting(3, 1, "That looks cloudy.")]).raise_for_status()
    add_item(world.recording, "Why later?")
    load(write_folder(tmp_path / "later", items=True))

    assert [get(name, release=release.id).content for name in ("recordings", "labels")] == today
    stages = {"Why": "2", "Prepared when": "1", "Total": "3"}
    assert column(get("stages", release=release.id), "Items") == stages
    assert column(get("funnel", release=release.id), "Items")["Drafted"] == "4"
    assert "As of today" in owner.get(url(world.project), params={"release": release.id}).text

    with transaction() as db:
        [interview] = rows(Recording, Recording.name == "chat")
        deletion.delete_for_good(db, world.owner, fetch(db, Recording, interview.id))
    assert list(cells(get("recordings", release=release.id))) == ["Experiments"]
    with transaction() as db:
        deletion.delete_for_good(db, world.owner, fetch(db, Recording, world.recording.id))
    assert "now holds nothing" in owner.get(url(world.project), params={"release": release.id}).text


def test_an_empty_project_says_what_to_do_and_shows_no_other_projects_release(owner, world, get):
    with transaction() as db:
        empty = projects.create(db, "Empty")
    assert "Add a recording" in owner.get(url(empty)).text
    assert owner.get(url(empty), params={"release": freeze(world).id}).status_code == 404
    assert "Choose from recordings, labels" in get("nothing").text
    assert "has no chart" in get("recordings", format="svg").text
    assert get("labels", format="pdf").status_code == 422


@pytest.mark.slow
def test_the_number_of_queries_does_not_grow_with_the_recordings(owner, browser_of, world, tmp_path):
    def count_queries(names):
        load(*(write_folder(tmp_path / name, items=True) for name in names))
        for recording in rows(Recording, Recording.name.in_(names)):
            label_twice(browser_of, world, recording)
        release, queries = freeze(world), []
        event.listen(engine(), "before_cursor_execute", lambda *_: queries.append(None))
        for query in ({}, {"release": release.id}):
            owner.get(url(world.project), params=query).raise_for_status()
        return len(queries)

    assert count_queries(["a"]) == count_queries(["b", "c", "d"])


@pytest.fixture
def hostile_downloads(owner, browser_of, world, tmp_path):
    write_labels(
        write_folder(tmp_path / "odd") / "annotations" / "label_annotations.json", [("s", LABEL, 0, "Today")]
    )
    load(tmp_path / "odd", name=RECORDING)
    label_twice(browser_of, world, *rows(Recording, Recording.name == RECORDING), LABEL)
    Reviewer(owner, add_item(world.recording, "Why the ice?")).decide("rejected").raise_for_status()
    pages = [url(world.project), f"{url(world.project)}?release={freeze(world).id}"]
    pages.append(f"/projects/{world.project.id}/agreement")
    return {link: each for page in pages for link, each in downloads(owner, page).items()}


@pytest.mark.slow
def test_every_download_keeps_names_as_text(owner, world, hostile_downloads):
    assert len(hostile_downloads) == 19 + 13 + 6
    assert f"'{LABEL}" in cells(hostile_downloads[f"{url(world.project)}/labels?format=csv"])
    by_recording = hostile_downloads[f"/projects/{world.project.id}/agreement/recordings?format=csv"]
    assert list(cells(by_recording)) == [f"'{RECORDING}"]
    chart = hostile_downloads[f"{url(world.project)}/labels?format=svg"]
    assert LABEL in ElementTree.fromstring(chart.content).itertext()
    assert chart.headers["Content-Disposition"] == "attachment; filename*=UTF-8''default-spans-by-label.svg"
    assert "<B>" not in owner.get(url(world.project)).text


@needs_latex
@pytest.mark.slow
def test_every_table_compiles_and_so_does_the_leaderboard(owner, world, hostile_downloads, tmp_path):
    tables = [each.text for link, each in hostile_downloads.items() if link.endswith("tex")]
    for number in range(8):  # So many recordings turn the leaderboard's table on its side.
        add_items(tmp_path / f"more{number}", 1)
    Bench(world.project, tmp_path).run("odd_$model", right)
    board = f"/projects/{world.project.id}/leaderboard/export?format=tex"
    tables += [owner.get(board + by).raise_for_status().text for by in ("", "&by=label", "&by=recording")]
    text = compiled(tmp_path, tables)
    assert "byrecording" in text
    assert all(each in text for each in ("=<B>&$\\{50%}[U+5B9F]", RECORDING, "Preparedwhen", "odd_$model"))
