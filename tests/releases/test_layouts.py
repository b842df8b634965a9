import io
import json
from zipfile import ZipFile

import pytest

from benchside.analysis.options import lettered_options
from benchside.db.tables import Release
from benchside.formats.perceptioncomp import read_questions
from tests.support.benchmark_folder import write_benchmark
from tests.support.benchmarks import load_json, write_cvrr, write_perceptioncomp
from tests.support.processes import benchside
from tests.support.world import load, rows, save


@pytest.mark.slow
def test_a_release_is_exported_as_perceptioncomps_questions(home, tmp_path):
    load(folder := write_benchmark(tmp_path / "session"))
    benchside("release", "default")
    benchside("export", "default", "--release", "v1", "--format", "perceptioncomp", "--out", "out")
    problems = {
        each.group: each for each in read_questions((tmp_path / "out" / "questions.json").read_bytes(), "")
    }
    for item in load_json(folder / "vqa.json"):
        key, problem = f"{item['annotation_id']}:{item['stage']}", problems[item["stage"]]
        choices, _ = lettered_options(
            key, item["correct_answer"], [item["incorrect_answer1"], item["incorrect_answer2"]]
        )
        assert (problem.video, problem.options, problem.answer) == (
            "session",
            tuple(choices.values()),
            item["correct_answer"],
        )
        assert problem.question.endswith(item["question"])
        assert item.get("current_point", "") in problem.question
    assert problems["stage1"].question.startswith("(About ")
    assert (tmp_path / "out" / "DATA_CARD.md").is_file()


@pytest.mark.slow
def test_an_imported_benchmark_goes_out_as_it_came_in(home, tmp_path):
    benchside("import", questions := write_perceptioncomp(tmp_path / "q.json"))
    benchside("export", "PerceptionComp", "--format", "perceptioncomp", "--out", "out")
    assert load_json(tmp_path / "out" / "questions.json") == load_json(questions)
    benchside("import", write_cvrr(tmp_path / "cvrr"))
    assert "no form in vqa.json" in benchside("release", "CVRR-ES", expect=1).stderr


def test_json_lines_have_the_columns_that_their_card_declares(owner, world):
    owner.post(f"/projects/{world.project.id}/releases")
    download = owner.get(f"/releases/{rows(Release)[0].id}/export?format=jsonl&public=true").content
    with ZipFile(io.BytesIO(download)) as archive:
        card, lines = archive.read("README.md").decode(), archive.read("data/test.jsonl").decode()
    _, head, body = card.split("---\n", 2)
    declared = {
        line.removeprefix("  - name: ") for line in head.splitlines() if line.startswith("  - name: ")
    }
    questions = [json.loads(line) for line in lines.splitlines()]
    assert [(set(each), each["options"][each["answer_index"]]) for each in questions] == [
        (declared, "Right")
    ] * 3
    assert "3 questions on 1 recording" in body
    assert "aspirin" not in card + lines


@pytest.mark.slow
def test_no_format_gives_a_timed_item_the_times_of_its_span(home, tmp_path):
    folder = write_benchmark(tmp_path / "session", video=False)
    save(folder / "vqa.json", [each | {"answer_id": 1} for each in load_json(folder / "vqa.json")])
    load(folder)
    for layout in ("jsonl", "perceptioncomp"):
        benchside("export", "default", "--format", layout, "--out", "out")
    lines = map(json.loads, (tmp_path / "out" / "data" / "test.jsonl").read_text().splitlines())
    columns = "reference_start", "reference_end", "clip_start", "clip_end"
    assert {line["stage"]: [line[name] for name in columns] for line in lines} == {
        "stage1": [58, 62, 10, 73],
        "stage2": [None] * 4,
        "stage3": [None] * 4,
        "interview": [81, 86, None, None],
    }
    assert "Ask stage3?" in [each["question"] for each in load_json(tmp_path / "out" / "questions.json")]
