"""A release as the rows of a data set, each asked as Benchside asks it in the Video only condition.

No row gives a span's or a clip's place on the recording's clock, since a span that gives a stage1 item
may also give a timed item whose answer is that place.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

from sqlmodel import Session, select

from benchside.analysis.items import CHOICE_TASK
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.times import Period
from benchside.core.wording import applicable, short_list
from benchside.db import fetch
from benchside.db.tables import Project, Recording, Release, ReleasedRecording
from benchside.evaluation.plans import EvaluationPlan, RunConfig, rotations
from benchside.evaluation.prepared_plans import PreparedPlan
from benchside.formats.conditions import VIDEO_ONLY
from benchside.formats.hub import ANSWERS_PATH, DEV, TEST, HubRow, split_path, write_rows
from benchside.formats.jsonfile import write_json
from benchside.formats.vqa import read_vqa
from benchside.prompts.answer_requests import DeliveryOptions
from benchside.prompts.catalog import PromptSet
from benchside.prompts.request import Video
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View
from benchside.questions.service import ItemRevision
from benchside.releases import later_exclusions
from benchside.releases import service as releases
from benchside.releases.archives import unzipped
from benchside.releases.item_files import VQA
from benchside.releases.splits import Splits
from benchside.tasks.registry import TASKS

_RUN = RunConfig(setting=str(VIDEO_ONLY))


@dataclass
class PublishedVideo:
    """What to cut from one recording. Paths are those in the published folder."""

    view: View
    intro: float
    duration: float
    path: str | None = None  # none if no item is asked with the whole video
    clips: dict[str, Period] = field(default_factory=dict)  # in whole seconds on the recording's clock


@dataclass(frozen=True)
class HubDataset:
    rows: dict[str, list[HubRow]]  # by split, the test split first
    videos: list[PublishedVideo]
    template: str
    excluded_note: str = ""  # what the release has lost to stretches that were excluded since

    def files(self) -> dict[str, bytes]:
        answers = {
            row.id: {
                "split": split,
                "stage": row.stage,
                "answer": row.answer,
                "options": row.options,
                "contrast_set": row.contrast_set,
            }
            for split, rows in self.rows.items()
            for row in rows
            if row.answer
        }
        tables = {split_path(split): write_rows(rows) for split, rows in self.rows.items()}
        return tables | ({ANSWERS_PATH: write_json(answers)} if answers else {})


def public_id(revision_id: str) -> str:
    """The letter keeps a spreadsheet from reading the id as a number."""
    return f"q_{_digest(revision_id)[:16]}"


def dataset_of(db: Session, release: Release, splits: Splits) -> HubDataset:
    """A contrast set lies within one recording, so no split parts it."""
    items, note = releases.items_of(db, release), later_exclusions.note(db, release)
    if note and not items:
        raise InputError(f"{note} No item is left.")
    _check_items(release, items)
    by_recording = grouped(items, lambda each: each.item.recording_id)
    _check_splits(release, splits, by_recording)
    prepared = _prepare(db, release, items)
    _check_videos(db, prepared)
    rows: dict[str, list[HubRow]] = {TEST: [], DEV: []}
    videos = []
    for part in sorted(releases.parts_of(db, release), key=lambda part: part.neutral_name):
        if its_items := by_recording.get(part.recording_id or ""):
            its_rows, video = _publish_recording(prepared, part, its_items)
            rows[DEV if video.view.recording_id in splits.dev else TEST] += its_rows
            videos.append(video)
    if splits.hide_answers:
        rows[TEST] = [replace(row, answer=None) for row in rows[TEST]]
    in_order = {split: sorted(each, key=lambda row: row.id) for split, each in rows.items() if each}
    template = PromptSet(prepared.plan.prompts).text(prepared.task.templates[0])
    return HubDataset(in_order, videos, template, note)


def of_items(
    db: Session, release: Release, items: Sequence[ItemRevision]
) -> list[tuple[list[HubRow], PublishedVideo]]:
    """Some items' rows and videos, by recording, just as the whole data set has them."""
    prepared = _prepare(db, release, items)
    _check_videos(db, prepared)
    parts = select(ReleasedRecording).filter_by(release_id=release.id)
    return [
        _publish_recording(prepared, db.exec(parts.filter_by(recording_id=id_)).one(), its_items)
        for id_, its_items in grouped(items, lambda each: each.item.recording_id).items()
    ]


def prompts_of(db: Session, release: Release, items: Sequence[ItemRevision]) -> dict[str, str]:
    """Map revision ids to the text that they are published with, if their recordings have video."""
    prepared = _prepare(db, release, items)
    return {revision_id: request.text for (revision_id, _), request in prepared.requests_of(_RUN)}


def _check_items(release: Release, items: Sequence[ItemRevision]) -> None:
    if not items:
        raise InputError(f"The release {release.name} has no items left, since its recordings were deleted.")
    if others := sorted({TASKS[item.task].title for item, _ in items if item.task != CHOICE_TASK}):
        raise InputError(
            f"The release {release.name} holds questions of {short_list(others)}, which are asked in that "
            "benchmark's own way. Export it in another format, or make a release without them."
        )


def _check_splits(release: Release, splits: Splits, recording_ids: Collection[str]) -> None:
    if not set(splits.dev).issubset(recording_ids):
        raise InputError(
            f"A recording of the dev split is not in the release {release.name}. Choose the split again."
        )
    if set(splits.dev) == set(recording_ids):
        raise InputError(
            f"Every recording of the release {release.name} is in the dev split, which leaves the test split "
            "empty. Keep at least one out of it."
        )


def _prepare(db: Session, release: Release, items: Sequence[ItemRevision]) -> PreparedPlan:
    """The plan is never run, so it needs no model."""
    project = fetch(db, Project, release.project_id)
    plan = EvaluationPlan(
        model="",
        sittings=[_RUN],
        recording_ids=sorted({item.recording_id for item, _ in items}),
        release_id=release.id,
        delivery=DeliveryOptions(focus=Focus()),
        prompts=project.prompts,
    )
    return PreparedPlan(db, project, plan, items)


def _check_videos(db: Session, prepared: PreparedPlan) -> None:
    lacking = [id_ for id_ in prepared.plan.recording_ids if prepared.missing_material(_RUN.setting, id_)]
    if names := sorted(fetch(db, Recording, id_).name for id_ in lacking):
        raise InputError(
            f"There is no video to publish for {short_list(names)}. Add it, or wait until it has been "
            "prepared. A recording that has only sound must be left out of the release."
        )


def _publish_recording(
    prepared: PreparedPlan, part: ReleasedRecording, items: Sequence[ItemRevision]
) -> tuple[list[HubRow], PublishedVideo]:
    recording_id = items[0].item.recording_id
    context = prepared.context(_RUN.setting, _RUN.temperature, recording_id)
    assert context.material.media
    published = PublishedVideo(context.material.media, context.material.intro, context.material.duration or 0)
    labels, rows = _frozen_labels(part), []
    for current in items:
        item, revision = current
        [(choices, letter)] = rotations(prepared.task, current, circular=False)
        request = prepared.request(context, current, choices)
        shown = request.video
        assert shown
        if shown.whole:  # as is a stage1 item that was imported without times
            path = published.path = f"videos/{part.neutral_name}.mp4"
            start = 0.0
        else:
            path = f"clips/clip_{_digest(revision.id)[:12]}.mp4"
            published.clips[path] = _clip(shown, published.duration, f"{part.name}, {item.key}")
            start = published.clips[path].start
        rows.append(
            HubRow(
                id=public_id(revision.id),
                stage=item.group,
                question=revision.question,
                options=list(choices.values()),
                answer=letter,
                prompt=request.text,
                video=path,
                frame_times=_frame_times(shown, start, published.duration),
                recording=part.neutral_name,
                contrast_set=revision.contrast_set and _set_id(recording_id, revision.contrast_set),
                labels=labels[item.key],
            )
        )
    # Files that are written in the order in which they were spoken would tell that order by their dates.
    return rows, replace(published, clips=dict(sorted(published.clips.items())))


def _clip(shown: Video, duration: float, place: str) -> Period:
    """Benchside cuts a clip in whole seconds."""
    if not (seconds := shown.seconds(math.ceil(duration))):
        raise InputError(f"The clip of {place} lies outside the video. Correct it, and make a new release.")
    return Period(seconds[0], seconds[-1] + 1)


def _frame_times(shown: Video, start: float, duration: float) -> list[float]:
    """Benchside takes no still after the last whole second."""
    last = math.ceil(duration) - 1
    return sorted({float(min(time, last) - start) for time in shown.times})


def _frozen_labels(part: ReleasedRecording) -> dict[str, list[str]]:
    """Each item's labels by its key, under the names that they had when the release was made."""
    return {
        item.key: item.category if isinstance(item.category, list) else applicable(item.category)
        for item in read_vqa(unzipped(part.archive)[VQA], VQA)
    }


def _set_id(recording_id: str, contrast_set: str) -> str:
    """An imported set's own id may be telling, and may be used in another recording too."""
    return f"set_{_digest(f'{recording_id}/{contrast_set}')[:12]}"


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()
