"""The formats of an export. Each is made from the recordings' exported files, so a release's never change."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from benchside.analysis.items import INTERVIEW, STAGE1, TIMED_STAGES
from benchside.analysis.options import ordered_options
from benchside.core.errors import InputError
from benchside.core.times import Period
from benchside.core.wording import applicable, counted
from benchside.formats import perceptioncomp
from benchside.formats.benchmark_questions import BenchmarkQuestion
from benchside.formats.item_metadata import Query, read_item_metadata
from benchside.formats.jsonl_export import PATH as JSONL_PATH
from benchside.formats.timeline import read_timeline
from benchside.formats.transcript import read_transcript
from benchside.formats.vqa import VqaItem, read_vqa
from benchside.releases import card, folder, item_files
from benchside.releases.exports import RecordingExport
from benchside.releases.item_files import ANSWER_INDEX, METADATA, VQA
from benchside.tasks.spacewalk import folder as spacewalk_folder
from benchside.tasks.spacewalk.folder import SpacewalkRecording

# The types are stated, since `datasets` would otherwise guess them from the first rows, where some are null.
_TEXT, _TEXTS, _SECONDS = "dtype: string", "sequence: string", "dtype: float64"
_FEATURES = {
    "id": _TEXT,
    "video": _TEXT,
    "stage": _TEXT,
    "question": _TEXT,
    "answer": _TEXT,
    "rationale": _TEXT,
    "current_point": _TEXT,
    "options": _TEXTS,
    "labels": _TEXTS,
    "answer_index": "dtype: int64",
    "reference_start": _SECONDS,
    "reference_end": _SECONDS,
    "clip_start": _SECONDS,
    "clip_end": _SECONDS,
    "video_duration": _SECONDS,
}


class ExportFormat(StrEnum):
    VQA = "vqa"
    PERCEPTIONCOMP = "perceptioncomp"
    JSONL = "jsonl"
    SPACEWALK = "spacewalk"  # of timelines, not of items


class _ExportedItem(NamedTuple):
    part: RecordingExport
    video: str
    duration: float
    intro: float
    item: VqaItem
    options: list[str]
    key: int
    query: Query | None  # none for a timed item, whose span and clip would tell its answer


def files(layout: ExportFormat, parts: Sequence[RecordingExport], data_card: str | None) -> dict[str, bytes]:
    if layout == ExportFormat.SPACEWALK:
        return spacewalk_folder.build_files({part.name: _spacewalk_recording(part) for part in parts})
    if not any(VQA in part.files for part in parts):
        raise InputError("There are no accepted items to export. Accept some in Review first.")
    if layout == ExportFormat.JSONL:
        return _json_lines(list(_exported_items(parts)), data_card) | fields_file(parts)
    if layout == ExportFormat.PERCEPTIONCOMP:
        questions = _perceptioncomp_questions(list(_exported_items(parts)))
        written = {"questions.json": perceptioncomp.write_questions(questions)}
    else:
        written = {f"{part.name}/{name}": data for part in parts for name, data in part.files.items()}
    return written | fields_file(parts) | ({card.FILE_NAME: data_card.encode()} if data_card else {})


def fields_file(parts: Sequence[RecordingExport]) -> dict[str, bytes]:
    return item_files.fields_file({part.name: part.fields for part in parts})


def _exported_items(parts: Sequence[RecordingExport]) -> Iterator[_ExportedItem]:
    """The options come in the order in which Benchside asks them."""
    for part in (each for each in parts if VQA in each.files):
        metadata = read_item_metadata(part.files[METADATA], METADATA)
        for item in read_vqa(part.files[VQA], VQA):
            index = item.answer_position if item.contrast_set else item.extra.get(ANSWER_INDEX)
            fixed = index if type(index) is int and 0 <= index <= len(item.distractors) else None
            options, key = ordered_options(item.key, item.answer, item.distractors, fixed)
            queries = metadata.interview_queries if item.stage == INTERVIEW else metadata.queries
            is_timed = item.stage in TIMED_STAGES or all(map(Period.parse, options))
            query = None if is_timed else queries.get(item.annotation_id)
            yield _ExportedItem(
                part, metadata.video, metadata.duration, metadata.intro_seconds, item, options, key, query
            )


def _perceptioncomp_questions(items: Sequence[_ExportedItem]) -> list[BenchmarkQuestion]:
    """A benchmark that was imported keeps its ids and difficulties."""
    for each in items:
        if len(each.options) > len(perceptioncomp.LETTERS):
            raise InputError(
                f"{each.part.name}, {each.item.key} has more than PerceptionComp's five options."
            )
    questions = []
    is_imported = all(ANSWER_INDEX in each.item.extra for each in items)
    for number, each in enumerate(items, 1):
        item, options = each.item, tuple(each.options)
        question = BenchmarkQuestion(
            each.part.name, str(number), item.stage, _question_with_time(each), options, each.key
        )
        if is_imported:
            question = replace(question, id=item.annotation_id, category=str(item.category), extra=item.extra)
        else:
            question = replace(question, extra={"annotation_id": item.annotation_id})
        if item.contrast_set:
            question = replace(question, extra=question.extra | {"contrast_set": item.contrast_set})
        questions.append(question)
    return sorted(questions, key=lambda question: (len(question.id), question.id))


def _question_with_time(exported: _ExportedItem) -> str:
    """PerceptionComp shows the whole video and the question alone, so the question must give its time."""
    item, query = exported.item, exported.query
    if item.current_point:
        return f"(Asked at {item.current_point} in the video.) {item.question}"
    if query and (item.stage in (STAGE1, INTERVIEW) or ANSWER_INDEX in item.extra):
        window = None if item.stage == INTERVIEW else query.window
        moment = Period(*window) if window else Period(query.reference_start, query.reference_end)
        return f"(About {moment} in the video.) {item.question}"
    return item.question


def _json_lines(items: Sequence[_ExportedItem], data_card: str | None) -> dict[str, bytes]:
    columns = dict(_FEATURES)
    if any(each.item.contrast_set for each in items):
        columns["contrast_set"] = _TEXT
    if any(each.intro for each in items):
        columns["intro_seconds"] = _SECONDS
    features = "".join(f"  - name: {name}\n    {kind}\n" for name, kind in columns.items())
    front_matter = (
        "---\ntask_categories:\n- video-text-to-text\n- multiple-choice\n"
        f"configs:\n- config_name: default\n  data_files:\n  - split: test\n    path: {JSONL_PATH}\n"
        f"dataset_info:\n  features:\n{features}---\n\n"
    )
    default_card = f"# Questions\n\n{counted(len(items), 'question')}, exported with Benchside.\n"
    rows = "".join(f"{json.dumps(_row(each, columns), ensure_ascii=False)}\n" for each in items)
    readme = front_matter + (data_card or default_card)
    return {JSONL_PATH: rows.encode(), "README.md": readme.encode()}


def _row(exported: _ExportedItem, columns: Iterable[str]) -> dict[str, object]:
    item, query = exported.item, exported.query
    clip_start, clip_end = (query and query.window) or (None, None)
    values = {
        "id": f"{exported.part.name}/{item.key}",
        "video": exported.video,
        "stage": item.stage,
        "question": item.question,
        "answer": item.answer,
        "rationale": item.rationale,
        "current_point": item.current_point,
        "options": exported.options,
        "labels": item.category if isinstance(item.category, list) else applicable(item.category),
        "answer_index": exported.key,
        "reference_start": query and query.reference_start,
        "reference_end": query and query.reference_end,
        "clip_start": clip_start,
        "clip_end": clip_end,
        "video_duration": exported.duration,
        "contrast_set": item.contrast_set,
        "intro_seconds": float(exported.intro),
    }
    return {name: values[name] for name in columns}


def _spacewalk_recording(part: RecordingExport) -> SpacewalkRecording:
    timeline, path = part.files.get(folder.TIMELINE), folder.transcript_path(part.name)
    if METADATA in part.files:
        metadata = read_item_metadata(part.files[METADATA], METADATA)
        intro, duration = metadata.intro_seconds, metadata.duration
    elif part.recording:
        intro, duration = part.recording.intro_seconds, part.recording.duration or 0
    else:
        intro, duration = 0, 0
    return SpacewalkRecording(
        read_timeline(timeline, folder.TIMELINE) if timeline else [],
        read_transcript(part.files[path], path) if path in part.files else [],
        intro,
        duration,
    )
