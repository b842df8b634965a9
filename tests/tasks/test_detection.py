import json

import pytest

from benchside.tasks import detection
from tests.support.benchmarks import write_cvrr
from tests.support.processes import benchside
from tests.support.talks import sample


def recording_folder(path):
    (path / "transcripts").mkdir(parents=True)
    (path / "transcripts" / "t.json").write_text('[{"start": 0, "end": 1, "text": "Hi", "question_id": 7}]')
    return path


def test_speech_is_never_taken_for_a_benchmark():
    [task] = json.loads(sample("label_studio.json"))
    task["annotations"][0]["prediction"] = {}
    assert detection.detect_benchmark(json.dumps([task]).encode()) is None


def test_recordings_beside_a_benchmark_are_imported_too(home, tmp_path):
    recording_folder(tmp_path / "all" / "session")
    write_cvrr(tmp_path / "all" / "CVRR-ES")
    said = benchside("import", "all").stdout
    assert "CVRR-ES: added" in said
    assert "session: added" in said


def test_a_stray_list_of_numbers_does_not_make_a_folder_a_benchmarks(tmp_path):
    folder = recording_folder(tmp_path / "session")
    (folder / "keyframes.json").write_text("[10, 20]")
    assert detection.detect_files([folder]) == detection.DetectedFiles(others=[folder])


def test_a_broken_file_of_predictions_is_blamed_and_not_the_ground_truth(home, tmp_path):
    (tmp_path / "empty.json").touch()
    asked = {"question_id": 1, "video_id": "v", "video_start": 0, "video_end": 9, "question": "What?"}
    (tmp_path / "qa.json").write_text(json.dumps([asked | {"options": ["a", "b"], "answer": 0, "type": "t"}]))
    assert (
        "empty.json is empty"
        in benchside("score", "--gt", "qa.json", "--pred", "empty.json", expect=1).stderr
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "gt.json is empty"),
        ("// checked\n[]", "gt.json, line 1, column 1: JSON allows no comments"),
        ('{"a": 1}', "gt.json holds no benchmark's questions"),
    ],
)
def test_a_ground_truth_that_cannot_be_used_is_refused_with_its_cause(home, tmp_path, text, message):
    (tmp_path / "gt.json").write_text(text)
    (tmp_path / "p.json").write_text("[1]")
    assert message in benchside("score", "--gt", "gt.json", "--pred", "p.json", expect=1).stderr
