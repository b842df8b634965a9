import csv
import json
from dataclasses import replace

import pytest

from benchside.core.errors import InputError
from benchside.db.tables import Job, Project
from benchside.formats.perceptioncomp import LETTERS, read_questions, read_results
from benchside.tasks.registry import TASKS
from tests.standins.gemini import API_KEY, GeminiStandIn
from tests.standins.openai import OpenAIStandIn
from tests.support.benchmarks import board_of, film, load_json, write_perceptioncomp
from tests.support.processes import benchside
from tests.support.world import rows, save
from tests.workers.media.samples import streams

RUNNER = """
def run_your_model(video_path, prompt, model_name, custom_config=None):
    return f"<think>{video_path} {model_name} {open(custom_config).read()}</think><answer>A</answer>"
"""


@pytest.fixture
def questions(tmp_path):
    return write_perceptioncomp(tmp_path / "questions.json")


@pytest.mark.parametrize(
    ("reply", "letter"),
    [
        ("<answer>A</answer> No, wait. <answer> C </answer> So not B", "C"),
        ("<ANSWER>d</ANSWER>", "D"),
        ("My ANSWER: B. Another answer: C", "B"),
        ("The answer is a guess, but I'd say E", "E"),
        ("Between A and D", "D"),
        ("I cannot tell.", None),
    ],
)
def test_the_answer_rule(reply, letter):
    assert TASKS["perceptioncomp"].read(reply, dict.fromkeys(LETTERS, "")) == letter


def test_a_row_is_never_joined_on_its_key_alone(questions):
    def row(question, **more):
        shown = {"Options": "A: Red, B: Green, C: Blue, D: Black, E: White", "GT": "B", "Category": "x"}
        return (
            {"key": "1", "video_id": "street", "Question": question, "Predicted Answer": "B"} | shown | more
        )

    asked = [
        row("Who waves first?"),
        row("What colour is thing 1?", GT="C"),
        row("① What colour is thing 1?"),
    ]
    answers = read_results(
        json.dumps(asked).encode(), "results", read_questions(questions.read_bytes(), "questions")
    )
    assert [(each.question.id, each.question.category) for each in answers] == [
        *[("", "difficulty unknown")] * 2,
        ("2", "difficulty 2"),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer_id": 5}, "row 2: “answer_id” should be a whole number from 0 to 4"),
        ({"answer_choice_2": " "}, "row 2: “answer_choice_2” is missing or empty"),
        ({"key": 1}, "row 2: row 1 has the same key"),
    ],
)
def test_a_faulty_question_is_named(questions, change, message):
    content = load_json(questions)
    content[1] |= change
    with pytest.raises(InputError, match=message):
        read_questions(json.dumps(content).encode(), "questions")


def test_a_run_follows_the_protocol_and_counts_a_missing_video(home, questions, tmp_path):
    film(tmp_path / "videos" / "data" / "street.mp4", 2, "1000x800")
    with OpenAIStandIn() as proxy, OpenAIStandIn() as server:
        relayed = []

        def relay(request):
            relayed.append(request)
            return server.answer(replace(request, path=request.path.removeprefix(server.origin)))

        proxy.answer = relay
        server.reply = lambda request: (
            "<think>Hm.</think>" * ("not accepted" in request.text) + "<answer>B</answer>"
        )
        command = (
            "evaluate",
            "--dataset",
            questions,
            "--provider",
            "api",
            "--model",
            "lab/m",
            "--force-thinking",
        )
        access = ("--base-url", server.url, "--api-key", "a-secret-key", "--proxy", proxy.origin)
        said = benchside(*command, *access, "--video-dir", "videos", expect=1).stderr
        assert "Missing 1 of 2 videos: mall." in said
        assert "1 question will count as failed" in said
        assert len(relayed) == len(server.requests) == 4

        request = server.requests[0]
        assert request.headers["Authorization"] == "Bearer a-secret-key"
        assert [part["type"] for part in request.parts] == ["image_url"] * 64 + ["text"]
        assert "A: Red, B: Green, C: Blue, D: Black, E: White" in request.text
        (frame := tmp_path / "frame.jpg").write_bytes(request.images[0])
        assert [(each["width"], each["height"]) for each in streams(frame)] == [(900, 720)]
        assert len(set(request.images)) == 20  # every frame that there is
        first, second, third = load_json(tmp_path / "Results-lab_m.json")
        assert (first["key"], first["GT"], first["Correct"], first["Thinking"]) == ("1", "A", False, "Hm.")
        assert (second["Predicted Answer"], second["Correct"]) == ("B", True)
        assert (third["Predicted Answer"], third["all_response"][:22]) == ("WRONG", "ERROR: mall has no vid")
        assert list(csv.DictReader((tmp_path / "Results-lab_m.csv").read_text().splitlines())) == [
            {"'=outdoor": "0.500", "shopping": "0.000", "Overall Accuracy": "0.333", "Total Questions": "3"}
        ]

        film(tmp_path / "videos" / "mall.mp4")
        benchside(*command, *access, "--video-dir", "videos")
        assert len(server.requests) == 6
    assert "a-secret-key" not in repr(rows(Job))
    assert "nothing new" in benchside("import", "Results-lab_m.json").stdout
    [row] = board_of("PerceptionComp").rows
    assert {name: cell.n for name, cell in row.cells.items()} == {
        "=outdoor": 2,
        "shopping": 1,
        "difficulty 1": 2,
        "difficulty 2": 1,
        None: 3,
    }


def test_a_runner_and_gemini_get_the_published_file_itself(home, tmp_path, monkeypatch):
    questions = write_perceptioncomp(tmp_path / "questions.json", ["street"])
    video = film(tmp_path / "videos" / "street.mp4")
    assert (
        "added 1 question on 1 video, 1 video file"
        in benchside("import", questions, "--video-dir", "videos").stdout
    )
    (tmp_path / "runner.py").write_text(RUNNER)
    (tmp_path / "config").write_text("tuned")
    own = (
        "--provider",
        "custom",
        "--model",
        "mine",
        "--custom-runner",
        "runner.py",
        "--custom-config",
        "config",
    )
    benchside("evaluate", "--dataset", "PerceptionComp", *own)
    assert load_json(tmp_path / "Results-mine.json")[0]["Thinking"] == f"{video} mine tuned"

    with GeminiStandIn() as server:
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        benchside(
            "evaluate", "--dataset", questions, "--provider", "gemini", "--model", "g", "--api-key", API_KEY
        )
    [request] = server.requests
    assert request.videos == [video.read_bytes()]
    assert "mediaResolution" not in request.body["generationConfig"]
    assert [row.overall.value for row in board_of("PerceptionComp").rows] == [100, 100]


def test_the_built_in_model_answers_blind(home, questions, tmp_path):
    benchside("evaluate", "--dataset", questions, "--no-video", "--no-text", "--limit", 2)
    [file] = tmp_path.glob("Results-*_no_video_no_text_limit2.json")
    assert [(row["key"], row["Predicted Answer"] in LETTERS) for row in load_json(file)] == [
        ("1", True),
        ("2", True),
    ]


def test_another_version_of_the_questions_is_never_mixed_in(home, questions, tmp_path):
    benchside("import", questions)
    changed = save(tmp_path / "changed.json", [row | {"answer_id": 4} for row in load_json(questions)])
    assert (
        "differs in question 1"
        in benchside("import", changed, "--project", "PerceptionComp", expect=1).stderr
    )
    benchside("import", changed)
    assert sorted(each.name for each in rows(Project)) == ["PerceptionComp", "PerceptionComp (2)"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--circular"], "in every position, does not apply to the task “PerceptionComp”"),
        (["--context-seconds", 5], "seconds of context does not apply"),
        (["--no-goal"], "PerceptionComp has nothing for “No goal” to change"),
        (["--task", "cvrr-es"], "no items of the task cvrr-es"),
        ([], "in a terminal, with `benchside evaluate --video-dir`"),
    ],
)
def test_what_cannot_be_served_is_refused_before_any_call(openai_server, questions, flags, message):
    assert (
        message
        in benchside("evaluate", "--dataset", questions, "--model", "openai:m", *flags, expect=1).stderr
    )
    assert openai_server.requests == []
