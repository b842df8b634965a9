import json
import re

import pytest

from benchside.analysis import spacewalk_metrics
from benchside.core.errors import InputError
from benchside.core.times import Period
from benchside.db.tables import Finding, Item, Line, Recording, TimelineEntry
from benchside.evaluation.leaderboard import captions
from benchside.formats.spacewalk import RetrievalTriplet, StepSegment, read_triplets
from benchside.prompts.answer_requests import RecordingMaterial
from benchside.prompts.context import TimedText
from benchside.tasks.registry import TASKS
from benchside.tasks.spacewalk.excerpts import window_around
from tests.support.benchmarks import STEPS, board_of, load_json, write_spacewalk
from tests.support.processes import benchside
from tests.support.world import rows, save
from tests.workers.media.samples import H264, make, streams

PROJECT = "Spacewalk-18 val"
RUNNER = """
import shutil
def run_your_model(video_path, prompt, model_name, custom_config=None):
    shutil.copy(video_path, "shown.mp4")
    return "B"
"""


@pytest.fixture
def folder(tmp_path):
    return write_spacewalk(tmp_path / "spacewalk")


def test_a_window_is_clamped_and_takes_the_sentences_that_overlap_it():
    assert (window_around(10, 60, 100), window_around(90, 60, 100)) == ((0, 40), (60, 100))
    bounds = {
        "long": (0, 31),
        "touches": (20, 30),
        "inside": (35, 36),
        "crosses": (39, 50),
        "after": (40, 41),
    }
    material = RecordingMaterial(
        100, transcript=[TimedText(Period(*period), text) for text, period in bounds.items()]
    )
    assert [each.text for each in material.spoken_in(Period(30, 40))] == ["long", "inside", "crosses"]


def test_average_precision_is_interpolated_and_ranks_negatives_first_among_ties():
    assert spacewalk_metrics.mean_average_precision([0, 1, 1], [[0, 3], [0, 2], [0, 1]]) == pytest.approx(
        200 / 3
    )
    assert spacewalk_metrics.mean_average_precision([1, 0], [[0, 1], [0, 1]]) == 50


def test_a_prediction_holds_between_the_midpoints_to_its_neighbours():
    segments = [
        StepSegment(0, 10, -1),
        StepSegment(10, 20, 1),
        StepSegment(20, 40, 2),
        StepSegment(40, 50, -1),
    ]
    reaches = spacewalk_metrics.label_coverage([31, 14], segments)
    assert reaches == [{2: 17.5}, {1: 10, 2: 2.5}]
    assert spacewalk_metrics.mean_iou([2, 1], reaches) == pytest.approx(50 * (10 / 12.5 + 17.5 / 20))
    assert spacewalk_metrics.mean_iou([2, None], reaches) == pytest.approx(50 * 17.5 / 20)


@pytest.mark.parametrize(
    ("reply", "step"),
    [
        ("EV1 is at 120s, so not step 3.\n12, 3, 0", "12"),
        ("Step 7.", "7"),
        ('{"prediction": 4}', "4"),
        ("<think>3</think>I cannot say.", None),
        ("40", None),
    ],
)
def test_the_step_is_the_first_number_of_the_last_line_that_has_any(reply, step):
    assert TASKS["spacewalk-steps"].read(reply, dict.fromkeys(map(str, range(33)), "")) == step


def test_its_steps_and_transcript_open_and_its_predictions_reach_the_leaderboard(owner, folder):
    predictions = [{"prediction": 1, "score": [0, 1, 0]}, {"prediction": 2, "score": [0, 0, 1]}, None]
    save(folder / "step_recognition_vlm_predictions.json", {"eva": predictions})
    assert "added 5 questions on 1 video" in benchside("import", folder).stdout
    assert "nothing new" in benchside("import", folder).stdout
    [eva] = rows(Recording, Recording.name == "eva")
    assert "The café is open." in [each.text for each in rows(Line, Line.recording_id == eva.id)]
    timeline = sorted(rows(TimelineEntry), key=lambda each: each.start)
    assert [(round(each.start), each.text) for each in timeline] == [
        (10, STEPS[1]),
        (60, STEPS[2]),
        (110, STEPS[1]),
        (160, STEPS[0]),
    ]
    items = rows(Item, Item.recording_id == eva.id)
    assert rows(Finding, Finding.item_id.in_([each.id for each in items])) == []
    project, recording = f"/projects/{eva.project_id}", f"/recordings/{eva.id}"
    for url in (
        *(project + page for page in ("", "/review", "/audit/report", "/releases", "/runs", "/leaderboard")),
        *(f"{project}/{page}?task=spacewalk-qa" for page in ("runs", "leaderboard")),
        *(recording + page for page in ("", "/contents", "/timeline")),
        *(f"/items/{each.id}/card?answer_first=true" for each in items),
    ):
        assert owner.get(url).status_code == 200, url

    board = board_of(PROJECT)
    score = json.loads(benchside("score", folder, "--json").stdout)
    assert (score["failed"], score["map"]) == (1, 100)
    assert captions.figures(board, board.rows[0], None) == ["mAP 100.00", f"IoU {score['iou']:.2f}"]


def test_each_task_is_asked_with_its_windows_and_written_as_its_scripts_read(openai_server, folder, tmp_path):
    (tmp_path / "videos").mkdir()
    make(tmp_path / "videos" / "eva.mp4", H264, ["-f", "lavfi", "-i", "testsrc=s=64x48:r=1:d=180"])

    def ask(task, reply, *flags):
        openai_server.requests.clear()
        openai_server.reply = lambda request: reply
        benchside(
            "evaluate", "--dataset", folder, "--task", task, "--model", "openai:m", "--frames", 6, *flags
        )
        texts = sorted(request.text for request in openai_server.requests)
        return [(list(map(int, re.findall(r"Frame at (\d+)s", text))), text) for text in texts]

    assert "Name one with --task" in benchside("evaluate", "--dataset", folder, expect=1).stderr
    (last, _), (first, said), _ = ask(
        "spacewalk-steps", "1, 2", "--video-dir", "videos", "--context-seconds", 19.9
    )
    assert (len(first), min(first) >= 20, max(first) < 40, min(last) >= 155) == (6, True, True, True)
    assert ("The café is open." in said, "Too early." in said, "2) Tighten the bolt" in said) == (
        True,
        False,
        True,
    )
    file = tmp_path / "step_recognition_m_19.9s_predictions.json"
    assert load_json(file) == {"eva": [{"prediction": 1, "score": [0, 1, 0.5]}] * 3}
    score = json.loads(
        benchside("score", file, "--gt", folder / "step_recognition_val.json", "--json").stdout
    )
    assert (score["correct"], score["map"]) == (1, pytest.approx(100 / 3))

    [(times, said)] = ask("spacewalk-retrieval", "B", "--context-seconds", 10, "--only-video")
    assert [min((40, 95, 130), key=lambda moment: abs(moment - time)) for time in times] == [
        40,
        40,
        95,
        95,
        130,
        130,
    ]
    assert "wrench" not in said
    assert load_json(tmp_path / "retrieval_m_only_video_10s_predictions.json") == {"eva": [1]}

    [(times, _)] = ask("spacewalk-qa", "B")
    assert 100 <= min(times) < max(times) < 170
    assert load_json(tmp_path / "question_answering_m_predictions.json") == [1]

    (tmp_path / "runner.py").write_text(RUNNER)
    own = ("--model", "custom:mine", "--custom-runner", "runner.py", "--context-seconds", 10)
    benchside("evaluate", "--dataset", PROJECT, "--task", "spacewalk-retrieval", *own)
    assert [(each["nb_frames"], float(each["duration"])) for each in streams(tmp_path / "shown.mp4")] == [
        ("30", 30)
    ]


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ({"eva": [{"prediction": 1}]}, "eva: this has 1 prediction for 3 samples"),
        ({"eva": [{"prediction": 3}] * 3}, "eva, row 1: “prediction” should be a whole number from 0 to 2"),
        ({"eva": [{"prediction": 1, "score": [1]}] * 3}, "“score” should hold 3 numbers"),
        ({"other": [{"prediction": 1}]}, "the ground truth has no video “other”"),
        ({"eva": [1, 0, 1]}, "--gt is of Spacewalk-18 steps, and these results are not"),
    ],
)
def test_predictions_that_do_not_fit_are_named(folder, tmp_path, predictions, message):
    file = save(tmp_path / "p.json", predictions)
    assert message in benchside("score", file, "--gt", folder / "step_recognition_val.json", expect=1).stderr


def triplet_with(candidates):
    row = {"query_frame_index": 9, "candidate_frame_indices": candidates, "label": 1}
    return read_triplets(json.dumps({"eva": [row]}).encode(), "r.json")["eva"][0]


def test_candidate_frames_are_read_as_a_spreadsheet_saves_them():
    assert triplet_with([1500.0, "0"]) == RetrievalTriplet(9, (1500, 0), 1)


@pytest.mark.parametrize("candidates", [[1], [1, 2, 3], [1, 2.5], [1, -2], [1, True], [1, None], "12"])
def test_candidates_that_are_not_two_frames_are_named(candidates):
    with pytest.raises(InputError, match=r"eva, row 1: .* should be two frame numbers"):
        triplet_with(candidates)


def test_the_shared_files_are_also_found_as_the_repository_keeps_them(folder, tmp_path):
    (inner := tmp_path / "tasks" / "step_recognition").mkdir(parents=True)
    truth = (folder / "step_recognition_val.json").rename(inner / "val.json")
    file = save(tmp_path / "p.json", {"eva": [{"prediction": step} for step in (1, 2, 0)]})
    assert "needs steps.json" in benchside("score", file, "--gt", truth, expect=1).stderr
    folder.rename(tmp_path / "data")
    score = json.loads(benchside("score", file, "--gt", truth, "--json").stdout)
    assert (score["accuracy"], "map" in score, score["iou"] > 0) == (100, False, True)
