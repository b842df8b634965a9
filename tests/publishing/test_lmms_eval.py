"""An exported data set, run by the real lmms-eval."""

import json

import pytest

from benchside.formats.conditions import BLIND, VIDEO_ONLY
from tests.support.processes import benchside
from tests.support.readers import Readers, assert_same_requests, board_scores, download, run_benchside
from tests.support.releasing import ITEMS_EACH, make_release

pytestmark = pytest.mark.slow


@pytest.fixture
def readers(tmp_path):
    return Readers("lmms-eval", tmp_path / "elsewhere", installed_by="scripts/test_lmms_eval")


def run_lmms_eval(readers, server, folder, tasks):
    """Return each task's scores. lmms-eval exits with 0 after an error."""
    model = f"model=tried,base_url={server.url},api_key=unused,max_retries=1"
    done = readers.run(
        "lmms-eval",
        *("--include_path", folder / "lmms_eval", "--tasks", tasks, "--model", "openai"),
        *("--model_args", model, "--log_samples", "--output_path", "logs"),
    )
    assert "Traceback" not in done.stderr, done.stderr
    results = json.loads(log_named(readers, "*_results.json").read_bytes())["results"]
    return {
        task: {
            name.removesuffix(",none"): value
            for name, value in found.items()
            if isinstance(value, float) and "stderr" not in name
        }
        for task, found in results.items()
    }


def log_named(readers, pattern):
    [path] = readers.scratch.glob(f"logs/*/{pattern}")
    return path


def test_lmms_eval_sends_what_benchside_sends_and_reaches_its_score(readers, openai_server, tmp_path):
    make_release(tmp_path / "source")
    folder = download(tmp_path / "data set")
    own = run_benchside(openai_server, "--only-video")
    run_benchside(openai_server, "--no-video", "--no-text")

    scores = run_lmms_eval(readers, openai_server, folder, "v1,v1_blind")
    assert_same_requests([each for each in openai_server.requests if len(each.parts) > 1], own)
    for task, condition, stage1 in (("v1", VIDEO_ONLY, 5 / 8), ("v1_blind", BLIND, 3 / 8)):
        assert scores[task] == pytest.approx(board_scores("own", condition) | {"stage1": stage1})
        benchside("import", log_named(readers, f"*_samples_{task}.jsonl"))
        assert board_scores("tried", condition) == board_scores("own", condition)
    scored = readers.run("python", folder / "score.py", log_named(readers, "*_answers_test.json"))
    assert "57.1%  8 of 14" in scored.stdout


def test_hidden_answers_give_a_file_that_only_the_owners_can_score(readers, openai_server, tmp_path):
    make_release(tmp_path / "source")
    folder = download(tmp_path / "data set", "--dev", "titration", "--hide-answers")
    run_benchside(openai_server, "--only-video", dataset="aspirin", expect=0)

    scores = run_lmms_eval(readers, openai_server, folder, "v1,v1_dev")
    assert scores["v1"] == {}
    assert scores["v1_dev"]["accuracy"] == pytest.approx(2 / ITEMS_EACH)
    benchside("import", log_named(readers, "*_answers_test.json"), "--model", "tried", "--condition", "video")
    assert board_scores("tried", VIDEO_ONLY) == board_scores("own", VIDEO_ONLY)


def test_stills_of_hd_video_keep_their_colours(readers):
    picture = "color=0x20c040:s=64x48:r=2:d=1,format=rgb24,scale=out_color_matrix=bt709,format=yuv420p"
    found = readers.still_colours(picture, "-colorspace bt709", [0])
    assert found == {"Frame at 0s:": pytest.approx([0x20, 0xC0, 0x40], abs=2)}
