import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from statistics import fmean

from benchside.analysis.scoring import Tally
from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.formats import cvrr as files
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion, group_questions
from benchside.formats.jsonfile import document_text
from benchside.prompts import answer_requests
from benchside.prompts.answer_requests import AskedItem, RequestContext
from benchside.prompts.request import Request
from benchside.tasks.base import Benchmark, Dataset, answer_per_problem, json_key_pattern

JUDGED_FOLDER = "judged"  # the folder of judge results, beside the predictions
_JUDGED_SIGN = re.compile(r"\A\s*\[\s*\[[\s\[]*\{")
_VIDEO_SUFFIX = re.compile(r"\.(mp4|mkv|mov|avi|webm)$", re.I)


class Cvrr(Benchmark):
    name = "cvrr-es"
    title = "CVRR-ES"
    templates: tuple[str, ...] = ("cvrr.txt",)
    shows_original = True
    judged = True
    exportable = False
    questions_pattern = json_key_pattern("VideoID")
    answers_pattern = re.compile(rf'{_JUDGED_SIGN.pattern}|\A\s*\[\s*\{{\s*"[QA]"\s*:')

    def request(self, occasion: RequestContext, asked: AskedItem) -> Request:
        text = answer_requests.question_text(occasion, asked, self.templates[0])
        return Request(text, video=answer_requests.original_video(occasion), temperature=occasion.temperature)

    def tally(self, answers: Sequence[BenchmarkAnswer]) -> Tally:
        """Accuracy is over the two verdicts that count, and each score is cut to a whole number first."""
        tally = super().tally(answers)
        accuracy = 100 * tally.correct / (tally.correct + tally.wrong or 1)
        scores = [int(each.verdict.score) for each in answers if each.verdict]
        figures = {"mean_score": fmean(scores)} if scores else {}
        return replace(tally, accuracy=accuracy, chance=0, figures=figures)

    def read_questions(self, path: Path, read: Callable[[Path], bytes]) -> list[Dataset]:
        """Dimensions may each have a video of one name, so a recording is named after both."""
        dimension, dataset = _dimension(path), Dataset(self.title, {self.name: []})
        beside = {
            each.stem: each for each in sorted(path.parent.iterdir()) if _VIDEO_SUFFIX.search(each.name)
        }
        for problem in files.read_annotations(read(path), str(path), dimension):
            stem = _VIDEO_SUFFIX.sub("", PureWindowsPath(problem.video).name)
            video = stem if stem.startswith(dimension) else f"{dimension}_{stem}"
            dataset.problems[self.name].append(replace(problem, video=video))
            if stem in beside:
                dataset.videos[video] = beside[stem]
        return [dataset]

    def read_answers(
        self, data: bytes, path: Path, problems: Sequence[BenchmarkQuestion]
    ) -> list[BenchmarkAnswer]:
        dimension = _dimension(path)
        own = group_questions(problems, "group").get(dimension, [])
        if _is_judged(data, path):
            return files.read_judged(data, str(path), dimension, own)
        if not own:
            raise InputError(
                f"{path} holds unjudged answers to questions (“{dimension}”) that are not here. "
                "Give it to `benchside judge`, with the dataset."
            )
        return files.read_predictions(data, str(path), own)

    def questions_in(self, data: bytes, path: Path) -> list[Dataset]:
        if not _is_judged(data, path):
            return []
        return [
            Dataset(self.title, {self.name: files.questions_from_judged(self.read_answers(data, path, []))})
        ]

    def model_from_path(self, path: Path) -> str:
        folder = path.parent.absolute() if path.is_file() else path.parent  # an upload has no folder
        return (folder.parent if folder.name == JUDGED_FOLDER else folder).name or "imported"

    def write_answers(
        self, label: str, answers: Sequence[BenchmarkAnswer], problems: Sequence[BenchmarkQuestion]
    ) -> dict[str, bytes]:
        asked = {each.problem.group for each in answers}
        predictions = {
            f"{label}/{_file_name(dimension)}": files.write_predictions(answer_per_problem(answers, own))
            for dimension, own in group_questions(problems, "group").items()
            if dimension in asked
        }
        verdicts = {f"{label}/{JUDGED_FOLDER}/{name}": data for name, data in judge_results(answers).items()}
        return predictions | verdicts


def judge_results(answers: Sequence[BenchmarkAnswer]) -> dict[str, bytes]:
    written = {}
    for dimension in sorted({each.problem.group for each in answers if each.verdict}):
        own = [each for each in answers if each.problem.group == dimension]
        written[_file_name(dimension)] = files.write_judged(own)
    return written


def _dimension(path: Path) -> str:
    return normalise(path.stem.removeprefix("annotations_"))


def _file_name(dimension: str) -> str:
    return f"{dimension}.json"


def _is_judged(data: bytes, path: Path) -> bool:
    return bool(_JUDGED_SIGN.match(document_text(data, str(path))))
