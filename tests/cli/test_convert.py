import json

import pytest
from typer.testing import CliRunner

from benchside.cli import application
from benchside.core.errors import InputError
from tests.support.talks import SAID, SAMPLES, said
from tests.support.world import write_items, write_labels


def convert(path, *flags):
    return CliRunner().invoke(
        application(["convert"]), ["convert", str(path), *flags], catch_exceptions=False
    )


def test_it_prints_the_methods_transcript_and_makes_no_home(tmp_path, monkeypatch):
    monkeypatch.setenv("BENCHSIDE_HOME", str(tmp_path / "home"))
    rows = json.loads(convert(SAMPLES / "zoom.vtt", "--to", "json").stdout)
    assert rows[1] == {
        "id": 1,
        "start": 4.25,
        "end": 7.125,
        "text": "Is the pH <7 yet?",
        "speaker": "Ben",
        "speaker_label": None,
    }
    assert list(tmp_path.iterdir()) == []


def test_a_file_with_both_gives_its_transcript_unless_spans_are_asked_for():
    result = convert(SAMPLES / "elan.eaf", "--to", "SRT")
    assert said(result.stdout_bytes) == SAID
    assert "2 spans can be printed with --spans" in result.stderr
    spans = json.loads(convert(SAMPLES / "elan.eaf", "--to", "json", "--spans").stdout)["annotations"]
    assert [(each["category"], each["transcript_line_ids"]) for each in spans] == [
        ("GOAL", [0]),
        ("ASSESSMENT", [2]),
    ]


def test_a_label_file_comes_back_through_csv(tmp_path):
    labels = write_labels(tmp_path / "labels.json")
    (table := tmp_path / "labels.csv").write_bytes(convert(labels, "--to", "csv").stdout_bytes)
    back = json.loads(convert(table, "--to", "json").stdout)
    assert back["annotations"] == json.loads(labels.read_bytes())["annotations"]


def test_it_refuses_what_has_nothing_to_print(tmp_path):
    with pytest.raises(InputError, match="neither a transcript nor labelled spans"):
        convert(write_items(tmp_path / "vqa.json"), "--to", "srt")
    with pytest.raises(InputError, match="holds no labelled spans"):
        convert(SAMPLES / "zoom.vtt", "--to", "srt", "--spans")
