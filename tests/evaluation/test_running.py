import json
import re

import pytest

from benchside.core.errors import InputError
from benchside.db import transaction
from benchside.db.tables import Item, Job, ModelResponse, Project, Run
from benchside.evaluation import hard_items, plans
from benchside.evaluation import service as evaluation
from benchside.formats.conditions import BLIND, FULL_CONTEXT, VIDEO_ONLY, Condition
from benchside.formats.results_name import ResultsName
from benchside.jobs import service as jobs
from benchside.questions import service as questions
from tests.support.benchmark_folder import write_benchmark
from tests.support.evaluating import evaluate
from tests.support.processes import benchside
from tests.support.results import board_of
from tests.support.world import load, rows


@pytest.fixture
def bench(home, tmp_path):
    load(folder := write_benchmark(tmp_path / "bench", video=False))
    return folder


def knowing(request):
    """Right on stage1, wrong on stage2, wrong on stage3 only when warm, and mute on the interview."""
    stage = re.search(r"Ask (\w+)", request.text)[1]
    picks = {"stage1": "Right", "stage2": "60s", "stage3": "60s" if request.body["temperature"] else "30s"}
    return re.search(rf"(\w)\) {picks[stage]}", request.text)[1] if stage in picks else "Who knows?"


@pytest.mark.slow
def test_finding_hard_items_asks_thrice_and_an_edit_resets_an_item(bench, openai_server, tmp_path):
    openai_server.reply = knowing
    printed = benchside("evaluate", "--dataset", "bench", "--find-hard", "--model", "openai:m").stdout
    assert sorted(each.body["temperature"] for each in openai_server.requests) == [0] * 4 + [1] * 8
    assert "(stage3): 1 hard, 0 easy, 0 unparsed\nbench, Interview: 0 hard, 0 easy, 1 unparsed" in printed
    assert "m, blind, temperature 1, repeat 2" in printed
    stem = "eval_results_no_video_no_text_model_m"
    assert {path.name for path in tmp_path.glob("eval*")} == {
        f"{stem}{end}.json" for end in ("", "_temp1.0_run1", "_temp1.0_run2")
    }

    benchside(
        "evaluate", "--dataset", "bench", "--no-video", "--model", "openai:other", "--hard-by", "openai:m"
    )
    asked = json.loads((tmp_path / "eval_results_no_video_model_other_hard.json").read_bytes())["results"]
    assert [row["stage"] for row in asked] == ["stage2", "stage3"]

    with transaction() as db:
        item = db.merge(rows(Item, Item.group == "stage2")[0])
        questions.revise(db, item, 1, None, question="Ask stage2 again?")
        item.state = "accepted"
    benchside("release", "bench", "--hard-by", "m")
    benchside("export", "bench", "--release", "v1", "--out", "hard")
    assert [row["stage"] for row in json.loads((tmp_path / "hard" / "vqa.json").read_bytes())] == ["stage3"]
    with transaction() as db:
        assert hard_items.counts(db, rows(Run)[0].project_id, "m")["bench", "stage2"] == {None: 1}


def test_a_plan_that_stopped_short_pays_only_for_what_is_missing(bench, openai_server):
    sittings = plans.run_configs([BLIND, Condition(no_video=True)], 0, 2)
    openai_server.fail_next(400, "Too long.")
    assert "1 of 16 calls failed" in evaluate(sittings=sittings).message
    assert len(rows(ModelResponse, ModelResponse.outcome == "failed")) == 1
    assert evaluate(sittings=sittings).state == "done"
    assert (
        len(openai_server.requests),
        len(rows(Run)),
        rows(ModelResponse, ModelResponse.outcome == "failed"),
    ) == (
        17,
        4,
        [],
    )


@pytest.mark.slow
def test_each_recordings_run_resumes_though_anothers_came_between(bench, openai_server, tmp_path):
    load(write_benchmark(tmp_path / "other", video=False))
    command = ("evaluate", "--no-video", "--no-text", "--model", "openai:m", "--dataset")
    openai_server.fail_next(400, "Too long.")
    benchside(*command, "bench", expect=1)
    benchside(*command, "other", "--output-dir", "elsewhere")
    benchside(*command, "bench")
    assert len(openai_server.requests) == 4 + 4 + 1


def test_a_failed_run_stays_in_view_after_one_that_asked_something_else(bench, openai_server):
    openai_server.fail_next(400, "Too long.")
    failed = evaluate(BLIND)
    other = evaluate(sittings=plans.run_configs([BLIND], 0.5, 2), circular=True, stage="stage1", limit=1)
    assert other.title == (
        "Evaluate m: blind (bench, Why, first 1, every rotation, temperature 0.5, 2 repeats)"
    )
    with transaction() as db:
        assert [job.id for job in jobs.needing_attention(db, failed.project_id)] == [failed.id]


def test_a_run_over_frames_is_never_taken_for_one_over_native_video():
    def variant(model, setting):
        return plans.EvaluationPlan(model=model, sittings=[], recording_ids=[]).variant(setting)

    assert (variant("openai:m", VIDEO_ONLY), variant("gemini:m", VIDEO_ONLY)) == ("32 frames", "")
    assert variant("openai:m", BLIND) == ""


def test_circular_evaluation_puts_the_answer_under_every_letter(bench, openai_server):
    evaluate(BLIND, circular=True, stage="stage1")
    asked = rows(ModelResponse)
    assert sorted(
        (each.correct_letter, each.choices[each.correct_letter], each.outcome) for each in asked
    ) == [
        ("A", "Right", "correct"),
        ("B", "Right", "wrong"),
        ("C", "Right", "wrong"),
    ]


@pytest.mark.parametrize(
    ("model", "setting", "more", "message"),
    [
        ("builtin", VIDEO_ONLY, {}, "sees no video"),
        ("openai:m", FULL_CONTEXT, {}, "bench has no video"),
        ("openai:m", BLIND, {"hard_by": "m"}, "Find hard items"),
        ("openai:m", BLIND, {"stage": "stage9"}, "stage9"),
        ("builtin", BLIND, {"prompts": {"answer.txt": "word " * 3000}}, "longer than the 2,560 tokens"),
        ("openai:m", Condition(no_video=True, only_video=True), {}, "“Video only” contradicts “No video”"),
        ("openai:m", Condition(no_text=True, no_goal=True), {}, "“No text” already implies “No goal”"),
    ],
)
def test_what_cannot_be_served_is_refused_before_the_run(bench, model, setting, more, message):
    with pytest.raises(InputError, match=message):
        evaluate(setting, model=model, **more)
    assert rows(Job) == []


@pytest.mark.slow
def test_a_published_folder_is_evaluated_blind_from_its_two_files(shared, openai_server, tmp_path):
    flags = "--no-video --no-text --model openai:gemini-3.1-pro-preview"
    benchside("evaluate", "--dataset", shared / "cognitive-vqa" / "session03", *flags.split())
    results = json.loads((tmp_path / "eval_results_no_video_no_text.json").read_bytes())
    assert (results["dataset"], len(results["results"])) == ("session03", 16)
    assert all("39 minutes (2323 seconds)" in each.text for each in openai_server.requests)


@pytest.mark.slow
def test_a_folder_that_has_changed_is_evaluated_as_it_reads_now(bench, openai_server):
    command = ("evaluate", "--dataset", bench, "--no-video", "--no-text", "--model", "openai:m", "--limit", 1)
    benchside(*command)
    (bench / "vqa.json").write_text((bench / "vqa.json").read_text().replace("Ask stage1", "Ask anew"))
    benchside(*command)
    assert ["Ask anew" in each.text for each in openai_server.requests] == [False, True]


@pytest.mark.slow
def test_a_custom_runner_gets_each_video_and_its_failures_are_counted(home, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def run_your_model(video_path, prompt, model_name, custom_config=None):\n"
        "    if 'interview' in prompt: raise ValueError('no')\n"
        "    return f'{open(video_path, \"rb\").read(8)[4:]} {model_name} {open(custom_config).read()}'\n"
    )
    (tmp_path / "mine.txt").write_text("Answer: B")
    flags = "--only-video --model custom:mine --custom-runner mine.py --custom-config mine.txt"
    done = benchside("evaluate", "--dataset", write_benchmark(tmp_path / "bench"), *flags.split(), expect=1)
    assert "1 of 4 calls failed. mine.py raised ValueError('no')" in done.stderr
    results = json.loads((tmp_path / "eval_results_only_video_model_mine.json").read_bytes())["results"]
    assert [row["response"] for row in results] == ["b'ftyp' mine Answer: B"] * 3 + [None]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("eval_results.json", ResultsName(Condition(), "gemini-3.1-pro-preview")),
        (
            "eval_results_no_timestamps_no_ground_truth_raw_transcript_model_gpt_5_2.json",
            ResultsName(FULL_CONTEXT, "gpt_5_2"),
        ),
        ("eval_results_no_video_no_text_model_m_temp1_0.json", ResultsName(BLIND, "m", 1)),
        ("eval_results_no_video_no_text_model_m_temp1.0_run2.json", ResultsName(BLIND, "m", 1, 2)),
        (
            "eval_results_only_video_model_m_stage2_limit5_circular.json",
            ResultsName(VIDEO_ONLY, "m", 0, 0, "_stage2_limit5", True),
        ),
    ],
)
def test_file_names_are_the_methods(name, expected):
    assert (ResultsName.parse(name), str(expected)) == (expected, name)


def test_completing_a_row_asks_and_estimates_only_what_is_missing(bench, openai_server):
    evaluate(BLIND)
    with transaction() as db:
        item = db.merge(rows(Item, Item.group == "stage2")[0])
        questions.revise(db, item, 1, None, question="Ask stage2 again?")
        item.state = "accepted"
    with transaction() as db:
        prepared = evaluation.prepare(db, rows(Project)[0], plans.EvaluationPlan.of(rows(Job)[-1]))
    assert len(list(prepared.requests())) == 1
    assert evaluate(BLIND).message == "Answered 1 question. Kept 3 earlier answers."
    assert len(openai_server.requests) == 5
    assert "Ask stage2 again?" in openai_server.requests[-1].text
    assert [row.rank for row in board_of(rows(Project)[0]).rows] == [1]
    assert evaluate(BLIND).message == "Answered 4 questions."


def test_a_kept_answer_is_read_by_the_present_parser(bench, openai_server):
    evaluate(BLIND, limit=2)
    with transaction() as db:
        db.merge(rows(Run)[0]).parser_version = 1
        for each in rows(ModelResponse):
            db.merge(each).sqlmodel_update({"reply": "答案：B", "letter": None, "outcome": "unparsed"})
    assert "Kept 2" in evaluate(BLIND).message
    [later] = rows(Run, Run.parser_version == 2)
    kept = rows(ModelResponse, ModelResponse.run_id == later.id, ModelResponse.reply == "答案：B")
    assert [each.letter for each in kept] == ["B", "B"]


def test_an_answer_to_another_prompt_is_not_kept(bench, openai_server):
    evaluate(BLIND, limit=2)
    with transaction() as db:
        db.merge(rows(ModelResponse)[0]).prompt = "What the transcript said before it was corrected"
    assert evaluate(BLIND).message == "Answered 3 questions. Kept 1 earlier answer."


def test_a_model_that_never_replied_has_no_row(bench, openai_server):
    openai_server.fail_next(400, "No such model.")
    evaluate(BLIND, model="openai:mistyped", limit=1)
    evaluate(BLIND)
    assert [row.key.model for row in board_of(rows(Project)[0]).rows] == ["m"]
