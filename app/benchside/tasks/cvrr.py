import re
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from statistics import fmean

from benchside.analysis.scoring import Tally
from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.formats import cvrr as files
from benchside.formats.benchmark_questions import BenchmarkAnswer, group_questions
from benchside.formats.files import read_file
from benchside.formats.jsonfile import document_text
from benchside.prompts.answer_requests import AskedItem, RequestContext, original_video, question_text
from benchside.prompts.request import Request
from benchside.tasks.base import Answers, Benchmark, Dataset, Questions, answer_per_question, json_key_pattern

JUDGED_FOLDER = "judged"  # it lies beside the predictions
_JUDGED_PATTERN = re.compile(r"\A\s*\[\s*\[[\s\[]*\{")
_VIDEO_SUFFIX = re.compile(r"\.(mp4|mkv|mov|avi|webm)$", re.I)


class Cvrr(Benchmark):
    name = "cvrr-es"
    title = "CVRR-ES"
    templates: tuple[str, ...] = ("cvrr.txt",)
    shows_original = True
    judged = True
    exportable = False
    questions_pattern = json_key_pattern("VideoID")
    answers_pattern = re.compile(rf'{_JUDGED_PATTERN.pattern}|\A\s*\[\s*\{{\s*"[QA]"\s*:')

    def request(self, context: RequestContext, item: AskedItem) -> Request:
        text = question_text(context, item, self.templates[0])
        return Request(text, video=original_video(context), temperature=context.temperature)

    def tally(self, answers: Answers) -> Tally:
        """As published, accuracy counts only correct and incorrect verdicts, and scores are truncated."""
        tally = super().tally(answers)
        judged = tally.correct + tally.wrong
        accuracy = 100 * tally.correct / judged if judged else None
        scores = [int(each.verdict.score) for each in answers if each.verdict]
        figures = {"mean_score": fmean(scores)} if scores else {}
        return replace(tally, accuracy=accuracy, chance=0, figures=figures)

    def read_questions(self, path: Path) -> list[Dataset]:
        """Two dimensions may have videos of the same name, so a recording's name includes its dimension."""
        dimension, dataset = _dimension(path), Dataset(self.title, {self.name: []})
        siblings = sorted(path.parent.iterdir())
        videos = {each.stem: each for each in siblings if _VIDEO_SUFFIX.search(each.name)}
        for question in files.read_annotations(read_file(path), str(path), dimension):
            stem = _VIDEO_SUFFIX.sub("", PureWindowsPath(question.video).name)
            video = stem if stem.startswith(dimension) else f"{dimension}_{stem}"
            dataset.questions[self.name].append(replace(question, video=video))
            if stem in videos:
                dataset.videos[video] = videos[stem]
        return [dataset]

    def read_answers(self, data: bytes, path: Path, questions: Questions) -> list[BenchmarkAnswer]:
        dimension = _dimension(path)
        in_group = group_questions(questions, "group").get(dimension, [])
        if _is_judged(data, path):
            return files.read_judged(data, str(path), dimension, in_group)
        if not in_group:
            raise InputError(
                f"{path} holds unjudged answers to questions (“{dimension}”) that are not here. "
                "Give it and the data set to `benchside judge`, in a terminal."
            )
        return files.read_predictions(data, str(path), in_group)

    def questions_from_answers(self, data: bytes, path: Path) -> list[Dataset]:
        if not _is_judged(data, path):
            return []
        answers = self.read_answers(data, path, [])
        questions = [replace(each.question, id=str(i + 1), position=i) for i, each in enumerate(answers)]
        return [Dataset(self.title, {self.name: questions})]

    def model_from_path(self, path: Path) -> str:
        folder = path.parent.absolute() if path.is_file() else path.parent  # an upload has no folder
        return (folder.parent if folder.name == JUDGED_FOLDER else folder).name or "imported"

    def write_answers(self, label: str, answers: Answers, questions: Questions) -> dict[str, bytes]:
        asked = {each.question.group for each in answers}
        predictions = {
            f"{label}/{dimension}.json": files.write_predictions(answer_per_question(answers, group))
            for dimension, group in group_questions(questions, "group").items()
            if dimension in asked
        }
        verdicts = {f"{label}/{JUDGED_FOLDER}/{name}": data for name, data in judge_results(answers).items()}
        return predictions | verdicts


def judge_results(answers: Answers) -> dict[str, bytes]:
    written = {}
    for dimension in sorted({each.question.group for each in answers if each.verdict}):
        in_group = [each for each in answers if each.question.group == dimension]
        written[f"{dimension}.json"] = files.write_judged(in_group)
    return written


def _dimension(path: Path) -> str:
    return normalise(path.stem.removeprefix("annotations_"))


def _is_judged(data: bytes, path: Path) -> bool:
    return bool(_JUDGED_PATTERN.match(document_text(data, str(path))))
