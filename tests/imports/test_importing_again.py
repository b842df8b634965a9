import json

import pytest

from benchside.annotation.transcripts import versions
from benchside.core.errors import BenchsideError
from benchside.core.versions import version_of
from benchside.db import transaction
from benchside.db.tables import GoalDocument, Recording, Span
from benchside.imports.demo import add_demo
from tests.support.studio import Studio
from tests.support.world import LINES, load, rows, save, write_transcript

HEARD = [
    "Today we make aspirin.",
    "I'll cool the flask now so the crystals form later.",
    "Gloves on.",
    LINES[3],
]


def quotes():
    return {span.annotation_id: None if span.is_loose else span.quote for span in rows(Span)}


def texts(studio):
    return [line["text"] for line in studio.reload().lines]


@pytest.fixture
def studio(owner, world):
    return Studio(owner, world.recording)


def test_spans_keep_to_their_words_in_a_new_transcript_and_a_lost_one_returns_with_them(studio, tmp_path):
    news = load(write_transcript(tmp_path / "t.json", HEARD), name="aspirin")
    assert news == [["a transcript of 4 lines (1 span could not be placed)"]]
    assert quotes() == {"goal": LINES[0], "chill": HEARD[1][5:], "gloves": None, "cloudy": LINES[3]}

    load(write_transcript(tmp_path / "t.json", ["Hello.", *LINES[1:3], "Well. " + LINES[3]]), name="aspirin")
    assert (quotes()["gloves"], quotes()["goal"]) == ("because the acid burns", None)
    placed = [span["extent"] for span in studio.reload().spans.values() if span["extent"]["range"]]
    assert [studio.words_in(each["range"]) for each in placed] == [each["quote"] for each in placed]


def test_a_loose_span_returns_when_a_correction_brings_its_words_back(studio):
    studio.send(corrections=[studio.rewriting(2, 1, "Gloves on.")])
    studio.reload().send(corrections=[studio.rewriting(2, 1, "Gloves on, please.")])
    assert quotes()["gloves"] is None
    answer = studio.reload().send(corrections=[studio.rewriting(2, 1, LINES[2])]).json()
    assert [span["extent"]["quote"] for span in answer["spans"]] == ["because the acid burns"]
    assert quotes()["gloves"] == "because the acid burns"


def test_a_loose_span_does_not_settle_on_like_words_that_were_always_there(studio):
    span = studio.new_span((1, 11), (1, 14))
    assert span["extent"]["quote"] == "the"
    studio.send(spans=[span])
    for ending in ("later.", "soon."):
        studio.reload().send(
            corrections=[studio.rewriting(1, 1, f"I'll chill flask now so the crystals form {ending}")]
        )
        assert quotes()[span["id"]] is None


def test_a_replaced_transcript_is_kept_with_its_corrections_and_can_be_restored(
    studio, owner, world, tmp_path
):
    studio.send(corrections=[studio.rewriting(0, 1, "Today we make Aspirin®.")])
    corrected = texts(studio)
    load(write_transcript(tmp_path / "t.json", HEARD), name="aspirin")
    (kept,) = versions.of_recording(world.recording)
    url = f"{studio.url}/transcripts/{kept.name}"
    assert [line["text"] for line in owner.get(url).json()] == corrected

    assert owner.post(f"{url}/restore").status_code == 204
    assert (texts(studio), None in quotes().values()) == (corrected, False)
    assert [
        line["text"] for line in json.loads(versions.of_recording(world.recording)[0].path.read_bytes())
    ] == HEARD
    assert owner.get(f"{studio.url}/transcripts/benchside.sqlite").status_code == 404


def test_a_transcript_that_cannot_be_kept_is_not_replaced(studio, home, tmp_path):
    (home / "transcripts").write_text("in the way")
    with pytest.raises(BenchsideError, match="The transcript is as it was"):
        load(write_transcript(tmp_path / "t.json", HEARD), name="aspirin")
    assert texts(studio) == LINES


def test_the_same_folder_undoes_nothing_that_people_have_done(studio, owner, tmp_path):
    folder = tmp_path / "aspirin"
    save(folder / "goal" / "plan.txt", "Heat it.")
    save(folder / "goal" / "spare.txt", "Cool it.")
    save(folder / "item_metadata.json", {"video_duration_seconds": 40, "intro_seconds": 9})
    (folder / "transcripts" / "aspirin.rttm").write_text("SPEAKER t 1 0 40 <NA> <NA> first <NA> <NA>\n")
    load(folder)

    first, second = list(studio.reload().spans)[:2]
    edit = studio.send(
        corrections=[studio.rewriting(0, 1, "Today we", "make paracetamol.")],
        speakers=[{"speaker": "Ann", "line_ids": [studio.lines[3]["id"]]}],
        spans=[
            {"id": first, "version": "", "labels": ["ACTION"]},
            {"id": second, "version": "", "deleted": True},
        ],
    )
    assert edit.status_code == 200
    owner.put(f"{studio.url}/intro", data={"length": "5"})
    owner.put(f"{studio.url}/goals/plan.txt", data={"text": "Mine.", "version": version_of('"Heat it."')})
    owner.delete(f"{studio.url}/goals/spare.txt")
    before = studio.reload().lines, studio.spans

    assert load(folder) == [[]]
    assert (studio.reload().lines, studio.spans) == before
    assert ([each.text for each in rows(GoalDocument)], rows(Recording)[0].intro_seconds) == (["Mine."], 5)


def test_the_old_folder_does_not_bring_its_transcript_back_over_a_newer_one(studio, tmp_path):
    load(write_transcript(tmp_path / "t.json", HEARD), name="aspirin")
    assert load(tmp_path / "aspirin") == [[]]
    assert texts(studio) == HEARD


def test_starting_the_demo_again_keeps_its_corrections(owner):
    with transaction() as db:
        add_demo(db)
    studio = Studio(owner, rows(Recording, Recording.name == "titration")[0])
    gone = {"id": next(iter(studio.spans)), "version": "", "deleted": True}
    assert studio.send(corrections=[studio.rewriting(0, 1, "Mine.")], spans=[gone]).status_code == 200
    before = owner.get(f"{studio.url}/contents").json()
    with transaction() as db:
        add_demo(db)
    assert owner.get(f"{studio.url}/contents").json() == before
