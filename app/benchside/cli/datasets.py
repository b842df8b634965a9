"""What `--dataset` stands for."""

from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from benchside.cli.benchmarks import store_dataset
from benchside.cli.exported_datasets import store_export
from benchside.cli.imports import import_bundle
from benchside.core.errors import InputError, NotFoundError
from benchside.db import transaction
from benchside.evaluation import plans
from benchside.imports.paths import read_bundles
from benchside.projects import service as projects
from benchside.recordings import service as recordings
from benchside.recordings.service import Selection
from benchside.tasks import detection, exports
from benchside.tasks.base import Task
from benchside.tasks.registry import TASKS, task_named


@dataclass(frozen=True)
class SelectedDataset:
    selection: Selection
    task: Task
    videos: dict[str, Path] = field(default_factory=dict)  # those that lie beside a benchmark's files
    export: exports.Export | None = None


def select_dataset(
    name: str,
    project: str | None,
    task: str | None,
    *,
    with_media: bool,
    split: str | None = None,
    video_dir: Path | None = None,
) -> SelectedDataset:
    """Try a recording or a project first, then a file or a folder. A name with a slash is always a path."""
    path, wanted = Path(name), task_named(task) if task else None
    if path.name == name:
        try:
            with transaction() as db:
                selection = recordings.select_named(db, name, project)
            _refuse_split(name, split)
            return _with_task(selection, wanted)
        except NotFoundError:
            if not path.exists():
                raise
    if file := exports.find(path, split):
        if project:
            raise InputError("This data set gets a project named after its contents. Leave out --project.")
        export = exports.read(file)
        chosen = (
            wanted if wanted and wanted.item_task == export.task.name else _choose_task([export.task], wanted)
        )
        selection, videos = store_export(export, video_dir, with_media=with_media)
        return SelectedDataset(selection, chosen, videos, export)
    _refuse_split(name, split)
    if questions := detection.detect_files([path]).questions:
        return _import_benchmark(questions, project, wanted)
    if not path.is_dir():
        raise InputError(f"{name} is not a folder. Name the folder that holds vqa.json or data/.")
    return _with_task(_import_folder(path, with_media=with_media), wanted)


def _refuse_split(name: str, split: str | None) -> None:
    if split:
        raise InputError(f"--split goes with a published folder, which “{name}” is not. Leave it out.")


def _with_task(selection: Selection, wanted: Task | None) -> SelectedDataset:
    with transaction() as db:
        tasks = plans.tasks_in(db, [each.id for each in selection.recordings])
    primary = [each for each in tasks if each.name == each.item_task]
    return SelectedDataset(selection, wanted if wanted and wanted.groups else _choose_task(primary, wanted))


def _choose_task(tasks: list[Task], wanted: Task | None) -> Task:
    names = ", ".join(each.name for each in tasks)
    if wanted and wanted not in tasks:
        raise InputError(f"This dataset has no items of the task {wanted.name}. It has {names}.")
    if not wanted and len(tasks) > 1:
        raise InputError(f"This dataset has several tasks. Name one with --task: {names}.")
    return wanted or tasks[0]


def _import_benchmark(
    questions: list[detection.BenchmarkFile], project: str | None, wanted: Task | None
) -> SelectedDataset:
    datasets = detection.read_datasets(questions)
    if not (names := list(dict.fromkeys(name for each in datasets for name in each.questions))):
        raise InputError(f"{questions[0].path} holds no questions. Name a task's file.")
    task = _choose_task([TASKS[name] for name in names], wanted)
    dataset, *others = (each for each in datasets if task.name in each.questions)
    if others:
        raise InputError(f"This dataset holds {dataset.title} and {others[0].title}. Name the file of one.")
    return SelectedDataset(store_dataset(dataset, project)[0], task, dataset.videos)


def _import_folder(path: Path, *, with_media: bool) -> Selection:
    """The project is named after the contents, so the same files resume and changed ones never mix in."""
    bundles = read_bundles([path])
    contents = [
        (each.name, each.items, each.metadata, each.transcript, each.spans, each.timeline, each.goals)
        for each in bundles
    ]
    items = (item for each in bundles for item in each.items or [])
    sets = [(item.key, item.contrast_set, item.answer_position) for item in items if item.contrast_set]
    name = f"{path.resolve().name[:80]} ({sha256(repr([*contents, *sets]).encode()).hexdigest()[:8]})"
    for bundle in bundles:
        if bundle.experiment or not with_media:
            bundle.media = []
        import_bundle(bundle, name, link=True)
    with transaction() as db:
        project = projects.get_or_create(db, name)
        return Selection(project, recordings.of_project(db, project.id))
