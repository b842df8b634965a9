"""A published benchmark's questions, as a project's accepted items."""

from collections.abc import Iterator, Sequence
from itertools import count

from sqlmodel import Session, col, select

from benchside.core.errors import InputError
from benchside.core.wording import applicable, counted
from benchside.db.tables import Item, ItemState, Project, Recording, Revision
from benchside.evaluation.answers import questions_of
from benchside.formats.benchmark_questions import BenchmarkQuestion
from benchside.formats.files import read_file
from benchside.formats.scenes import SceneRow
from benchside.formats.transcript import read_transcript
from benchside.imports import service as imports
from benchside.imports.bundles import Bundle
from benchside.projects import activity
from benchside.projects import service as projects
from benchside.projects.bins import IS_IN_USE
from benchside.questions import findings
from benchside.recordings import service as recordings
from benchside.recordings.service import tidy_name
from benchside.tasks.base import Dataset
from benchside.tasks.registry import TASKS


def project_for(db: Session, dataset: Dataset, name: str | None) -> Project:
    """Return the named project, or else the first named after the benchmark that holds no other version."""
    for number in count(1):
        project = projects.get_or_create(db, name or dataset.title + (f" ({number})" if number > 1 else ""))
        if not (clash := next(_clashes(db, project, dataset), None)):
            break
        if name:
            raise InputError(
                f"“{project.name}” holds another version of {dataset.title}, which differs in question "
                f"{clash.id} of {clash.group}. Choose another --project."
            )
    return project


def projects_with(db: Session, task: str) -> Sequence[Project]:
    project_ids = select(Recording.project_id).join(Item).where(Item.task == task)
    query = select(Project).where(col(Project.id).in_(project_ids), IS_IN_USE)
    return db.exec(query.order_by(col(Project.created_at))).all()


def store(db: Session, project: Project, dataset: Dataset) -> list[str]:
    """Store all but the videos, and say what was new. Repeating it undoes nobody's edits."""
    documented = dataset.transcripts | dataset.timelines
    bundles = [_bundle(dataset, name) for name in dataset.video_names if name in documented]
    by_name = {name: recordings.get_or_create(db, project.id, name) for name in dataset.video_names}
    for name, duration in dataset.durations.items():
        by_name[name].duration = by_name[name].duration or duration
    for name, intro in dataset.intros.items():
        by_name[name].intro_seconds = by_name[name].intro_seconds or intro
    described = sum(bool(imports.store(db, project.id, bundle)) for bundle in bundles)
    keys = select(Item.task, Item.group, Item.annotation_id).join(Recording)
    known = set(map(tuple, db.exec(keys.where(Recording.project_id == project.id))))
    new = [
        _item_and_revision(by_name[each.video], task, each)
        for task, questions in dataset.questions.items()
        for each in questions
        if (task, each.group, each.id) not in known
    ]
    for rows in zip(*new, strict=True):  # the items, and then the revisions that refer to them
        db.add_all(rows)
        db.flush()
    if new:
        for recording in by_name.values():
            findings.recheck(db, recording)
    if new or described:
        activity.log(db, None, project.id, "imported files")
    videos = {item.recording_id for item, _ in new}
    return applicable(
        new and f"{counted(len(new), 'question')} on {counted(len(videos), 'video')}",
        described and f"the steps or transcripts of {counted(described, 'video')}",
    )


def caveats(dataset: Dataset) -> list[str]:
    questions = (each for of_task in dataset.questions.values() for each in of_task)
    return [f"Question {each.id}: {each.caveat}" for each in questions if each.caveat]


def _clashes(db: Session, project: Project, dataset: Dataset) -> Iterator[BenchmarkQuestion]:
    """Yield the project's questions that the dataset words differently, or has dropped from its videos."""

    def comparable(question: BenchmarkQuestion) -> tuple[object, ...]:
        return tidy_name(question.video), question.question, question.options, question.key, question.position

    ids = [each.id for each in recordings.of_project(db, project.id)]
    for task, questions in dataset.questions.items():
        new = {(each.group, each.id): each for each in questions}
        videos = {tidy_name(each.video) for each in questions}
        for old in questions_of(db, TASKS[task], ids, first=True).values():
            counterpart = new.get((old.group, old.id))
            differs = counterpart is not None and comparable(counterpart) != comparable(old)
            is_dropped = counterpart is None and old.video in videos
            if differs or is_dropped:
                yield old


def _bundle(dataset: Dataset, name: str) -> Bundle:
    path, timeline = dataset.transcripts.get(name), dataset.timelines.get(name, [])
    return Bundle(
        tidy_name(name),
        transcript=read_transcript(read_file(path), str(path)) if path else None,
        scenes=[SceneRow(each.text, each.start, each.end) for each in timeline],
        timeline=timeline,
    )


def _item_and_revision(recording: Recording, task: str, question: BenchmarkQuestion) -> tuple[Item, Revision]:
    item = Item(
        recording_id=recording.id,
        annotation_id=question.id,
        group=question.group,
        task=task,
        position=question.position,
        cluster=question.cluster,
        state=ItemState.ACCEPTED,
    )
    revision = Revision(
        item_id=item.id,
        question=question.question,
        answer=question.answer,
        distractors=list(question.distractors),
        answer_position=question.key,
        category=list(question.labels) or question.category,
        current_point=question.current_point,
        contrast_set=question.contrast_set,
        caveat=question.caveat,
        extra=question.extra,
    )
    revision.reference_start, revision.reference_end = question.moment or question.window or (None, None)
    revision.window_start, revision.window_end = question.window or (None, None)
    return item, revision
