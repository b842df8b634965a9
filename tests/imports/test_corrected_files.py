"""A file that comes again, changed or after another, and the notes that go out and come back in."""

import pytest

from benchside.annotation import transcript_replacement
from benchside.db import fetch, transaction
from benchside.db.tables import Recording, Span
from benchside.formats.lines import TranscriptLine
from benchside.imports import bundle_checks
from benchside.imports.paths import read_bundles
from benchside.releases import folder
from tests.support.studio import Studio
from tests.support.world import LINES, SPANS, load, rows, write_labels, write_transcript

OTHER = ["Today we make paracetamol.", *LINES[1:]]
NOTE = '=Ask "why", <b>first</b> 🧤'


@pytest.fixture
def studio(owner, world):
    return Studio(owner, world.recording)


@pytest.fixture
def table(world, tmp_path):
    """Imports a table without ids, with a row for each of these labels."""

    def load_table(*labels):
        places = ["0,1,Today", "10,11,I'll", "20,21,Gloves"]
        cells = [f"{place},{label}" for place, label in zip(places, labels, strict=False)]
        (path := tmp_path / "coded.csv").write_text("\n".join(["start,end,text,label", *cells]))
        return load(path, name="aspirin")[0]

    return load_table


def from_tables():
    spans = rows(Span, Span.annotation_id.not_in([name for name, *_ in SPANS]))
    return sorted(spans, key=lambda span: (span.start, span.labels))


def labels():
    return [",".join(span.labels) for span in from_tables()]


def texts(studio):
    return [line["text"] for line in studio.reload().lines]


def test_a_transcript_comes_back_after_another(studio, tmp_path):
    for lines in (OTHER, LINES, OTHER):
        path = write_transcript(tmp_path / "t.json", lines)
        with transaction() as db:
            [bundle] = read_bundles([path], "aspirin")
            [said] = bundle_checks.consequences(db, rows(Recording)[0].project_id, bundle)
        assert said.startswith("This replaces the present transcript")
        assert load(path, name="aspirin") == [["a transcript of 4 lines"]]
        assert texts(studio) == lines
    studio.send(corrections=[studio.rewriting(0, 1, "Mine.")]).raise_for_status()
    assert (load(path, name="aspirin"), texts(studio)[0]) == ([[]], "Mine.")


def test_a_transcript_comes_back_after_a_transcription(studio, world, tmp_path):
    with transaction() as db:
        recording, heard = fetch(db, Recording, world.recording.id), [TranscriptLine(0, 5, "Misheard.")]
        transcript_replacement.replace_with_transcribed(db, recording, heard, "en", [])
    load(write_transcript(tmp_path / "t.json"), name="aspirin")
    assert texts(studio) == LINES


def test_an_old_folder_says_why_its_transcript_is_not_used(world, tmp_path):
    load(write_transcript(tmp_path / "t.json", OTHER), name="aspirin")
    with transaction() as db:
        [warning] = bundle_checks.warnings(db, world.project.id, *read_bundles([tmp_path / "aspirin"]))
    assert "import its file alone" in warning


def test_a_corrected_label_changes_its_span_and_can_be_changed_back(table):
    table("PLAN", "PLAN", "ACTION")
    before = [span.id for span in from_tables()]
    for label in ("GOAL", "KNOWLEDGE", "PLAN", "GOAL"):
        assert table(label, "PLAN", "ACTION") == ["corrections to 1 span"]
        assert labels() == [label, "PLAN", "ACTION"]
    assert table("GOAL", "PLAN", "ACTION") == []
    assert [span.id for span in from_tables()] == before


@pytest.mark.parametrize("edit", ["relabelled", "moved", "deleted"])
def test_a_span_that_someone_edited_is_neither_changed_nor_doubled(table, studio, edit):
    table("PLAN", "PLAN")
    change = {
        "relabelled": {"labels": ["ACTION"]},
        "moved": {"extent": studio.extent((0, 0), (0, 8))},
        "deleted": {"deleted": True},
    }[edit]
    studio.send(spans=[{"id": from_tables()[0].id, "version": ""} | change]).raise_for_status()
    before = labels()
    assert (table("GOAL", "PLAN"), labels()) == ([], before)


def test_another_table_that_shares_one_passage_adds_its_own_span(table):
    table("PLAN")
    assert table("GOAL", "GOAL", "GOAL") == ["3 spans"]
    assert labels() == ["GOAL", "PLAN", "GOAL", "GOAL"]


def test_a_file_with_ids_corrects_a_label_and_the_old_folder_does_not_undo_it(world, tmp_path):
    corrected = write_labels(tmp_path / "labels.json", [("goal", "PLAN", *SPANS[0][2:])])
    assert load(corrected, name="aspirin") == [["corrections to 1 span"]]
    assert load(tmp_path / "aspirin") == [[]]
    assert rows(Span, Span.annotation_id == "goal")[0].labels == ["PLAN"]


@pytest.mark.parametrize("file_format", ["json", "csv", "eaf"])
def test_a_note_is_downloaded_and_imported_with_its_span(studio, owner, tmp_path, file_format):
    studio.send(spans=[{"id": next(iter(studio.spans)), "version": "", "note": NOTE}]).raise_for_status()
    path = tmp_path / f"spans.{file_format}"
    path.write_bytes(owner.get(f"{studio.url}/spans?format={file_format}").content)
    load(path, name="copy")
    assert [span.note for span in rows(Span, Span.note != "")] == [NOTE, NOTE]


def test_a_note_is_in_the_whole_folder_but_not_in_what_a_release_freezes(studio, world):
    studio.send(spans=[{"id": next(iter(studio.spans)), "version": "", "note": "Sure?"}])
    with transaction() as db:
        whole, frozen = folder.sources(db, world.recording, notes=True), folder.sources(db, world.recording)
    assert [b"Sure?" in files[folder.LABELS] for files in (whole, frozen)] == [True, False]


def test_files_without_notes_are_as_they_were_and_webvtt_has_them_as_comments(studio, owner):
    def download(file_format):
        return owner.get(f"{studio.url}/spans?format={file_format}").content.decode("utf-8-sig")

    assert download("csv").splitlines()[0] == "id,start,end,label,text,line_ids"
    assert '"note"' not in download("json")
    studio.send(spans=[{"id": next(iter(studio.spans)), "version": "", "note": "Sure?"}])
    assert "\n\nNOTE Sure?\n" in download("vtt")
