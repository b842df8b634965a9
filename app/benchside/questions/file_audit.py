"""Auditing question files and timelines. This imports no database, so `benchside audit` starts quickly."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchside.analysis import checks, timeline, vqa_sets
from benchside.analysis.audit import GroupAudit, audit
from benchside.analysis.contrast import broken_sets
from benchside.analysis.items import Question, RecordingFacts
from benchside.core.errors import InputError
from benchside.core.times import Period
from benchside.formats.benchmark_questions import ROW_ID, BenchmarkQuestion, group_questions
from benchside.formats.document_kinds import DocumentKind, detect_kind
from benchside.formats.files import files_in, read_file
from benchside.formats.item_metadata import read_item_metadata
from benchside.formats.records import as_text
from benchside.formats.timeline import read_timeline
from benchside.formats.transcript import read_transcript
from benchside.formats.vqa import VqaItem, read_vqa
from benchside.tasks import detection, exports
from benchside.tasks.base import Benchmark

TIMELINE = "ground_truth_actions.json"
_MOMENT = re.compile(r"^\(About \S+ in the video\.\) ")  # how an exported question names its clip

FileFinding = dict[str, str]


def audit_files(paths: Sequence[Path]) -> tuple[dict[str, GroupAudit], list[FileFinding]]:
    questions: list[Question] = []
    findings: list[FileFinding] = []
    exported = {path: file for path in paths if (file := exports.find(path))}
    for file in exported.values():
        for batch, facts in _exported_questions(file):
            questions += batch
            findings += _question_findings(file, batch, facts)
    found = detection.detect_files(path for path in paths if path not in exported)
    if found.answers and not found.questions:
        raise InputError(
            f"{found.answers[0].path} holds results, not questions, so there is nothing to audit."
        )
    for task, path in found.questions:
        for batch in _benchmark_questions(task, path):
            questions += batch
            findings += _question_findings(path, batch, RecordingFacts())
    for path in files_in(found.others, "vqa.json", TIMELINE):
        data = read_file(path)
        kind = detect_kind(data, str(path))
        if kind == DocumentKind.TIMELINE:
            findings += _timeline_findings(path, data)
        elif kind == DocumentKind.VQA:
            items = read_vqa(data, str(path))
            batch = list(_vqa_questions(path, items))
            questions += batch
            findings += _question_findings(path, batch, _facts_from_folder(path))
            findings += _order_findings(path, items, batch)
        else:
            raise InputError(f"{path} holds neither questions nor a timeline, so there is nothing to audit.")
    return audit(questions), findings


def _finding(path: Path, key: str, check: str, message: str) -> FileFinding:
    return {"key": key, "check": check, "message": message, "file": str(path)}


def _question_findings(path: Path, questions: list[Question], facts: RecordingFacts) -> list[FileFinding]:
    keys = {each.id: each.key for each in questions}
    faults = checks.faults(questions, facts)
    return [_finding(path, keys[id_], check, message) for id_, check, message in faults]


def _order_findings(path: Path, items: list[VqaItem], questions: list[Question]) -> list[FileFinding]:
    """Report the sets that are whole but for the order of their options, which only a file can get wrong."""
    reported = broken_sets(questions)
    keys = vqa_sets.broken_keys(items) - {each.key for each in questions if each.id in reported}
    message = "The items of its contrast set do not show their options in one order."
    return [_finding(path, key, "broken_set", message) for key in sorted(keys)]


def _set_of(question: BenchmarkQuestion) -> str | None:
    """A set that Benchside exported in a benchmark's format keeps its id as an extra key."""
    return as_text(question.extra.get("contrast_set")) if _MOMENT.match(question.question) else None


def _benchmark_questions(task: Benchmark, path: Path) -> Iterator[list[Question]]:
    """Yield the questions of one video at a time."""
    questions = detection.questions_of_task(task.read_questions(path), task)
    for video, of_video in group_questions(questions, "video").items():
        yield [
            Question(
                f"{path}:{each.id}",
                each.id,
                each.group,
                video,
                _MOMENT.sub("", each.question) if _set_of(each) else each.question,
                (each.answer, *each.distractors),
                caveat=each.caveat,
                checks=task.checks,
                contrast_set=_set_of(each),
            )
            for each in of_video
        ]


def _exported_questions(file: Path) -> Iterator[tuple[list[Question], RecordingFacts]]:
    """Yield the questions of one recording at a time."""
    export = exports.read(file)
    if not export.task.has_answers:
        raise InputError(
            f"{file} hides its answers, which an audit needs. Its card gives its authors' audit."
        )
    for video, of_video in group_questions(export.questions, "video").items():
        questions = [
            Question(
                f"{file}:{each.extra[ROW_ID]}",
                each.extra[ROW_ID],
                each.group,
                video,
                each.question,
                (each.answer, *each.distractors),
                Period.parse(each.current_point),
                checks=export.task.checks,
                contrast_set=each.contrast_set,
            )
            for each in of_video
        ]
        dataset = export.dataset
        yield questions, RecordingFacts(dataset.durations.get(video), dataset.intros.get(video, 0))


def _timeline_findings(path: Path, data: bytes) -> Iterator[FileFinding]:
    for each in timeline.check_timeline(read_timeline(data, str(path))):
        yield _finding(path, f"{each.time:g}s", "timeline" if each.is_fault else "timeline_gap", each.message)


def _vqa_questions(path: Path, items: list[VqaItem]) -> Iterator[Question]:
    for item in items:
        options, point = (item.answer, *item.distractors), Period.parse(item.current_point)
        yield Question(
            f"{path}:{item.key}",
            item.key,
            item.stage,
            str(path),
            item.question,
            options,
            point,
            contrast_set=item.contrast_set,
        )


def _facts_from_folder(path: Path) -> RecordingFacts:
    """Read what the rest of the recording's folder says, as far as its files are there."""
    folder, duration, intro = path.parent, None, 0.0
    if (file := folder / "item_metadata.json").is_file():
        metadata = read_item_metadata(read_file(file), str(file))
        duration, intro = metadata.duration, metadata.intro_seconds
    file = folder / "annotations" / TIMELINE
    entries = read_timeline(read_file(file), str(file)) if file.is_file() else []
    file = folder / "transcripts" / f"{folder.resolve().name}_transcript.json"
    lines = read_transcript(read_file(file), str(file)) if file.is_file() else []
    actions = sorted(Period(each.start, each.end) for each in entries if each.is_action)
    return RecordingFacts(duration, intro, actions, sorted(Period(each.start, each.end) for each in lines))
