import json

import pytest

from benchside.annotation.suggestions.store import Proposal
from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.tables import Recording, Release, Span
from benchside.releases import exports
from tests.support.processes import benchside
from tests.support.releasing import freeze
from tests.support.studio import Studio
from tests.support.suggestion_requests import accept, dismiss, offered, suggest
from tests.support.talks import SAMPLES
from tests.support.world import LINES, SPANS, assign, colleague, load, rows, save, write_folder

FILE = "annotations/suggestions.json"
TABLE = "start,end,label,text\n20,22,Plan,Gloves on\n8,9,Waiting,\n"
ROW = {"id": "a", "start": 20, "end": 22, "category": "PLAN", "transcript_text": "Gloves on"}


@pytest.fixture
def studio(owner, world):
    return Studio(owner, world.recording)


@pytest.fixture
def send(owner, world):
    def post(name, content, path="", recording="aspirin"):
        fields = {"recording": recording, "as_suggestions": "true"}
        url = f"/projects/{world.project.id}/import{path}"
        return owner.post(url, files={"files": (name, content)}, data=fields).text

    return post


def summary(studio):
    return [(each["source"], each["score"], each["labels"], each["quote"]) for each in offered(studio)]


def export(world, folder):
    with transaction() as db:
        [part] = exports.of_recordings(db, [db.get_one(Recording, world.recording.id)], full=True)
    for name, data in part.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def test_they_reach_every_layer_and_a_corrected_file_replaces_only_its_own(send, browser_of, world):
    people = [colleague(name, world.project, "annotator") for name in ("Ann", "Bo")]
    assign(world.recording, *people)
    ann, bo = (Studio(browser_of(each), world.recording) for each in people)
    suggest(world.recording, Proposal(0, 8, LINES[0], ["GOAL"], 0.5))
    assert "Added 2 suggestions, 1 new label (WAITING)." in send("coded.csv", TABLE)
    assert "Nothing new" in send("coded.csv", TABLE)
    dismiss(ann, offered(ann)[2])

    corrected = "start,end,label,text\n20,22,Action,Gloves on\n"
    assert "This replaces 2 suggestions from coded.csv." in send("coded.csv", corrected, "/preview")
    assert "Added 1 suggestion in place of 2." in send("coded.csv", corrected)
    expected = [("builtin", 0.5, ["GOAL"], LINES[0]), ("coded.csv", None, ["ACTION"], "Gloves on")]
    assert summary(ann) == summary(bo) == expected
    assert [offered(each)[1]["dismissed"] for each in (ann, bo)] == [True, False]
    assert len(rows(Span)) == len(SPANS)


@pytest.mark.parametrize("name", ["elan.eaf", "spans.csv"])
def test_a_file_gives_the_suggestions_that_it_would_give_as_spans(send, owner, name):
    load(SAMPLES / "teams.vtt", SAMPLES / name, name="taken")
    load(SAMPLES / "teams.vtt", name="offered")
    send(name, (SAMPLES / name).read_bytes(), recording="offered")
    taken, other = (
        Studio(owner, rows(Recording, Recording.name == each)[0]) for each in ("taken", "offered")
    )
    spans = sorted((span["labels"], span["extent"]["quote"]) for span in taken.spans.values())
    assert sorted((each["labels"], each["quote"]) for each in offered(other)) == spans != []
    assert other.spans == {}


def test_words_that_the_transcript_lacks_are_offered_at_their_time(send, studio):
    send("coded.csv", "start,end,label,text\n11,15,Action,Reaches for a towel\n")
    [suggestion] = offered(studio)
    assert (suggestion["quote"], suggestion["range"], suggestion["start"]) == (
        "Reaches for a towel",
        None,
        11,
    )


@pytest.mark.slow
def test_the_command_imports_a_folders_labels_as_suggestions(home, tmp_path):
    folder = write_folder(tmp_path / "bench")
    assert "4 suggestions" in benchside("import", folder, "--as-suggestions").stdout
    benchside("export", "bench", "--full", "--out", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out" / "annotations").iterdir()] == ["suggestions.json"]
    refused = benchside("import", *folder.glob("transcripts/*"), "--as-suggestions", expect=1)
    assert "goes with a file of labelled spans" in refused.stderr
    assert rows(Span) == []


def test_an_export_holds_the_open_ones_and_imports_as_it_was(send, studio, world, tmp_path):
    quotes = [(10, 10.6, "I'll"), (20, 21.6, "Gloves on"), (26, 28, "<b>skin</b>."), (0, 8, LINES[0])]
    suggest(
        world.recording, *(Proposal(*each, ["PLAN"], 0.7) for each in quotes), Proposal(9, 9, "", ["PLAN"], 1)
    )
    send("coded.csv", "start,end,label\n18.5,19,Action\n")
    by_quote = {each["quote"]: each for each in offered(studio)}
    dismiss(studio, by_quote["I'll"])
    taken = accept(studio, by_quote["<b>skin</b>."])
    before, folder = offered(studio), export(world, tmp_path / "out" / "aspirin")
    written = json.loads((folder / FILE).read_bytes())["annotations"]
    fields = ("source", "score", "category", "transcript_text", "transcript_line_ids")
    assert [tuple(row[name] for name in fields) for row in written] == [
        ("builtin", 1, "PLAN", "", []),
        ("coded.csv", None, "ACTION", "", []),
        ("builtin", 0.7, "PLAN", "Gloves on", [2]),
    ]
    assert load(folder) == load(folder / FILE) == [[]]
    assert offered(studio) == before

    load(folder, name="copy")
    [recording] = rows(Recording, Recording.name == "copy")
    copy = Studio(studio.client, recording)
    assert summary(copy) == [
        (row["source"], row["score"], [row["category"]], row["transcript_text"]) for row in written
    ]
    sources = {
        span.annotation_id: span.suggested_by for span in rows(Span, Span.recording_id == recording.id)
    }
    assert sources == dict.fromkeys(name for name, *_ in SPANS) | {taken["id"]: "builtin"}
    suggest(recording)
    assert load(folder, name="copy") == [[]]
    assert summary(copy) == [("coded.csv", None, ["ACTION"], "")]


@pytest.mark.parametrize(
    ("name", "heading"), [("suggestions.json", {}), ("a.json", {"kind": "Suggestions "})]
)
def test_the_file_never_gives_spans(studio, tmp_path, name, heading):
    load(save(tmp_path / name, heading | {"annotations": [ROW | {"score": "0.5"}]}), name="aspirin")
    assert (summary(studio), len(rows(Span))) == ([(name, 0.5, ["PLAN"], "Gloves on")], len(SPANS))
    load(save(tmp_path / name, heading | {"annotations": []}), name="aspirin")
    assert offered(studio) == []


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ({"score": 87}, "“score” should be a number from 0 to 1, not 87"),
        ({"origin": "x"}, "“origin” should be"),
    ],
)
def test_a_bad_row_is_named(world, tmp_path, wrong, cause):
    with pytest.raises(InputError, match=f"row 1: {cause}"):
        load(save(tmp_path / "suggestions.json", {"annotations": [ROW | wrong]}), name="aspirin")


def test_no_excluded_suggestion_is_exported_and_lines_are_numbered_as_exported(studio, world, tmp_path):
    suggest(world.recording, Proposal(10, 10.6, "I'll", ["PLAN"], 1), Proposal(20, 21, "Gloves", ["PLAN"], 1))
    studio.client.post(f"{studio.url}/exclusions", data={"start": "16", "end": "17"}).raise_for_status()
    [row] = json.loads((export(world, tmp_path / "out") / FILE).read_bytes())["annotations"]
    assert (row["transcript_text"], row["transcript_line_ids"]) == ("Gloves", [1])


def test_no_suggestion_reaches_a_release_nor_the_name_of_a_source(studio, send, world):
    suggest(world.recording, Proposal(10, 10.6, "I'll", ["PLAN"], 1), source="zqmodel")
    send("zqfile.csv", TABLE)
    taken = accept(studio, offered(studio)[-1])
    freeze()
    with transaction() as db:
        [part] = exports.of_release(db, rows(Release)[0], full=True)
    written = json.loads(part.files["annotations/label_annotations.json"])["annotations"]
    assert {row["id"]: row["suggested_by"] for row in written if "suggested_by" in row} == {
        taken["id"]: "unknown"
    }
    assert not any(b"zq" in data for data in part.files.values())
