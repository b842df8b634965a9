import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from statistics import fmean

from benchside.analysis.scoring import Tally
from benchside.errors import InputError
from benchside.formats import cvrr as files
from benchside.formats.jsonfile import document_text
from benchside.formats.problems import Answer, Problem, by_place
from benchside.formats.text import normalise
from benchside.prompts import answering
from benchside.prompts.answering import Asked, Occasion
from benchside.prompts.request import Request
from benchside.tasks.base import Benchmark, Dataset, filled_out, sign

JUDGED = "judged"  # the folder of judge results, beside the predictions
_JUDGED_SIGN = re.compile(r"\A\s*\[\s*\[[\s\[]*\{")
_VIDEO_SUFFIX = re.compile(r"\.(mp4|mkv|mov|avi|webm)$", re.I)


class Cvrr(Benchmark):
    name = "cvrr-es"
    title = "CVRR-ES"
    templates: tuple[str, ...] = ("cvrr.txt",)
    shows_original = True
    judged = True
    exportable = False
    questions_sign = sign("VideoID")
    answers_sign = re.compile(rf'{_JUDGED_SIGN.pattern}|\A\s*\[\s*\{{\s*"[QA]"\s*:')

    def request(self, occasion: Occasion, asked: Asked) -> Request:
        text = answering.posed(occasion, asked, self.templates[0])
        return Request(text, video=answering.original(occasion), temperature=occasion.temperature)

    def tally(self, answers: Sequence[Answer]) -> Tally:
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

    def read_answers(self, data: bytes, path: Path, problems: Sequence[Problem]) -> list[Answer]:
        dimension = _dimension(path)
        own = by_place(problems, "group").get(dimension, [])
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
        return [Dataset(self.title, {self.name: files.questions_in(self.read_answers(data, path, []))})]

    def model_of(self, path: Path) -> str:
        folder = path.parent.absolute() if path.is_file() else path.parent  # an upload has no folder
        return (folder.parent if folder.name == JUDGED else folder).name or "imported"

    def write_answers(
        self, label: str, answers: Sequence[Answer], problems: Sequence[Problem]
    ) -> dict[str, bytes]:
        asked = {each.problem.group for each in answers}
        predictions = {
            f"{label}/{_file_name(dimension)}": files.write_predictions(filled_out(answers, own))
            for dimension, own in by_place(problems, "group").items()
            if dimension in asked
        }
        verdicts = {f"{label}/{JUDGED}/{name}": data for name, data in judge_results(answers).items()}
        return predictions | verdicts


def judge_results(answers: Sequence[Answer]) -> dict[str, bytes]:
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
