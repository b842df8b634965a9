"""Bringing a published benchmark's files and videos into a project."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from benchside.cli.output import warn
from benchside.cli.progress import wait_for_all
from benchside.core.errors import InputError
from benchside.core.grouping import grouped
from benchside.core.wording import counted, short_list
from benchside.db import transaction
from benchside.db.tables import JobState, Recording
from benchside.formats.files import read_file
from benchside.imports import benchmark_results, benchmarks
from benchside.imports.benchmark_results import BenchmarkResultsFile
from benchside.projects import service as projects
from benchside.recordings import media
from benchside.recordings import service as recordings
from benchside.recordings.service import Selection, tidy_name
from benchside.tasks import detection
from benchside.tasks.base import Dataset


def import_benchmarks(
    found: detection.DetectedFiles, project: str | None, video_dir: Path | None, model: str | None
) -> dict[str, list[str]]:
    """Return what was new, by project."""
    files = [BenchmarkResultsFile(task, path, read_file(path)) for task, path in found.answers]
    datasets = detection.read_datasets(found.questions)
    if not datasets and not any(_projects_for(file, project, []) for file in files):
        embedded = (each for file in files for each in file.task.questions_from_answers(file.data, file.path))
        datasets = detection.merge_datasets(embedded)
    added_by_project: dict[str, list[str]] = {}
    for dataset in datasets:
        selection, added = store_dataset(dataset, project)
        if new_videos := attach_videos(selection.recordings, videos_of(dataset.videos, video_dir)):
            added.append(counted(new_videos, "video file"))
        added_by_project.setdefault(selection.project.name, []).extend(added)
    by_project = grouped(files, lambda file: _project_of(file, project, list(added_by_project)))
    for name, its_files in by_project.items():
        with transaction() as db:
            project_id = projects.get_or_create(db, name).id
            report = benchmark_results.store(db, None, project_id, its_files, model)
        warn(*report.warnings)
        added_by_project.setdefault(name, []).extend(report.added)
    return added_by_project


def store_dataset(dataset: Dataset, project_name: str | None) -> tuple[Selection, list[str]]:
    with transaction() as db:
        project = benchmarks.project_for(db, dataset, project_name)
        if added := benchmarks.store(db, project, dataset):
            warn(*benchmarks.caveats(dataset))
        names = set(map(tidy_name, dataset.video_names))
        its_recordings = [each for each in recordings.of_project(db, project.id) if each.name in names]
        return Selection(project, its_recordings), added


def videos_of(known: Mapping[str, Path], folder: Path | None) -> dict[str, Path]:
    """Map the names of recordings to their videos."""
    found = detection.videos_in(folder) if folder else {}
    return {tidy_name(name): path for name, path in {**found, **known}.items()}


def attach_videos(wanted: Sequence[Recording], videos: Mapping[str, Path]) -> int:
    """Prepare the videos that are there, warn of those that are not, and return how many are new."""
    with transaction() as db:
        started = [
            media.start_import(db, each.project_id, each.name, [videos[each.name]], link=True)
            for each in wanted
            if each.name in videos
        ]
    ended = wait_for_all([job for job in started if job])
    warn(*(job.message for job in ended if job.state != JobState.DONE))
    with transaction() as db:
        missing = [each.name for each in wanted if not db.get_one(Recording, each.id).media_ready]
    if missing:
        remedy = f": {short_list(missing)}" if videos else ". Name their folder with --video-dir"
        warn(f"Missing {len(missing):,} of {counted(len(wanted), 'video')}{remedy}.")
    return sum(job.state == JobState.DONE for job in ended)


def _projects_for(file: BenchmarkResultsFile, project: str | None, just_imported: Sequence[str]) -> list[str]:
    """List the projects that have the file's benchmark, preferring any that were named or just imported."""
    with transaction() as db:
        names = [
            each.name
            for each in benchmarks.projects_with(db, file.task.name)
            if not project or each == projects.named(db, project)
        ]
    return [name for name in names if name in just_imported] or names


def _project_of(file: BenchmarkResultsFile, project: str | None, just_imported: Sequence[str]) -> str:
    match _projects_for(file, project, just_imported):
        case [name]:
            return name
        case []:
            raise InputError(f"{file.path} holds answers to {file.task.title}. Import its questions first.")
        case names:
            raise InputError(f"{file.path} could belong to {' or '.join(names)}. Name one with --project.")
