"""What `benchside doctor` looks at. It changes nothing that is stored, and calls no model."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from typing import NamedTuple

from filelock import Timeout
from sqlmodel import col, func, select

from benchside.core.errors import BenchsideError
from benchside.core.model_names import ModelName
from benchside.core.profiles import variable_of
from benchside.core.settings import get_settings
from benchside.core.wording import counted, short_list
from benchside.db import database_name, engine, on_postgresql, storage_errors, transaction
from benchside.db.migrations import known_revisions, stored_revision
from benchside.db.tables import UNFINISHED, Job, MediaFile, Project, Recording, Track, TrackFile
from benchside.jobs import live_workers
from benchside.jobs.locks import worker_lock
from benchside.jobs.queues import QUEUES
from benchside.projects.bins import IS_IN_USE
from benchside.recordings import media, tracks

LOW_DISK_BYTES = 5e9  # about an hour from a camera
ENCODERS = ("libx264", "aac")


class HealthStatus(StrEnum):
    FINE = "ok"
    WARNING = "warning"
    PROBLEM = "problem"


class HealthCheck(NamedTuple):
    status: HealthStatus
    component: str
    message: str


_fine = partial(HealthCheck, HealthStatus.FINE)
_warning = partial(HealthCheck, HealthStatus.WARNING)
_problem = partial(HealthCheck, HealthStatus.PROBLEM)


def check_all() -> Iterator[HealthCheck]:
    yield _check_ffmpeg()
    yield _check_disk()
    try:
        with storage_errors():
            revision = stored_revision()
            if not revision:
                yield _warning("Database", f"{database_name()} is new. It is set up at the next start.")
            elif revision != known_revisions()[0]:
                state = "is from an earlier Benchside. It is backed up and migrated at the next start."
                yield _warning("Database", f"{database_name()} {state}")
            else:
                yield _check_database()
                yield from _check_media()
                yield _check_workers()
                yield from _check_models()
    except BenchsideError as error:
        yield _problem("Database", str(error))


def _check_ffmpeg() -> HealthCheck:
    if missing := [name for name in ("ffmpeg", "ffprobe") if not shutil.which(name)]:
        return _problem("ffmpeg", f"{' and '.join(missing)} cannot be found. Install ffmpeg.")
    listing = subprocess.run(["ffmpeg", "-encoders"], capture_output=True, text=True, errors="replace")
    if missing := [name for name in ENCODERS if name not in listing.stdout.split()]:
        return _problem("ffmpeg", f"It cannot encode {' or '.join(missing)}. Install a full build.")
    version = listing.stderr.partition(" Copyright")[0].removeprefix("ffmpeg ")
    filters = subprocess.run(["ffmpeg", "-filters"], capture_output=True, text=True, errors="replace")
    if "zscale" not in filters.stdout.split():
        return _warning(
            "ffmpeg", f"{version} lacks zscale, which HDR video needs. Install a build with zimg."
        )
    return _fine("ffmpeg", f"{version}.")


def _check_disk() -> HealthCheck:
    home = get_settings().home
    nearest = next(path for path in (home, *home.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        return _problem("Disk", f"{home} cannot be written to. Check BENCHSIDE_HOME.")
    free = shutil.disk_usage(nearest).free
    status = HealthStatus.WARNING if free < LOW_DISK_BYTES else HealthStatus.FINE
    return HealthCheck(status, "Disk", f"{home} has {free / 1e9:,.1f} GB free.")


def _check_database() -> HealthCheck:
    with engine().connect() as connection:
        integrity = "ok" if on_postgresql() else connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
        version = ".".join(map(str, connection.dialect.server_version_info or ()))
    if integrity != "ok":
        return _problem("Database", f"{database_name()} is damaged. Restore a backup.")
    kind = "PostgreSQL" if on_postgresql() else "SQLite"
    return _fine("Database", f"{database_name()} is up to date, on {kind} {version}.")


def _check_media() -> Iterator[HealthCheck]:
    with transaction() as db:
        files: list[media.Original] = [*db.exec(select(MediaFile)), *db.exec(select(TrackFile))]
        ready = db.exec(select(Recording).where(Recording.media_ready).order_by(col(Recording.name))).all()
        lacking = [f"“{each.name}”" for each in ready if media.lacks_copies(db, each)]
        further = db.exec(select(Track, Recording.name).join(Recording).order_by(col(Recording.name))).all()
        named = [(track, f"the track “{track.name}” of “{name}”") for track, name in further]
        lacking += [name for track, name in named if tracks.lacks_copies(db, track)]
    if lost := [file.name for file in files if not media.is_in_place(file)]:
        where = "missing here, or changed. Every machine needs the same shared home."
        yield _problem("Media", f"{counted(len(lost), 'original')}, such as “{lost[0]}”: {where}")
    if lacking:
        remedy = "Import the same files again to rebuild them."
        yield _problem("Media", f"Copies or previews are missing for {short_list(lacking)}. {remedy}")
    if waiting := [name for track, name in named if not track.aligned]:
        yield _warning("Tracks", f"Not lined up, and so not used: {short_list(waiting)}.")


def _check_workers() -> HealthCheck:
    served = _served_queues()
    if not (unserved := [queue for queue in QUEUES if queue not in served]):
        return _fine("Workers", "Every queue has one.")
    with transaction() as db:
        waiting = db.exec(select(func.count()).where(col(Job.state).in_(UNFINISHED))).one()
    message = f"None takes {', '.join(unserved)} jobs ({waiting} unfinished in all). Run `benchside worker`."
    return _warning("Workers", message)


def _served_queues() -> set[str]:
    if on_postgresql():
        return {queue for each in live_workers.list_all() for queue in each.queues}
    try:
        with worker_lock(wait=False):
            return set()
    except Timeout:
        return set(QUEUES)


def _check_models() -> Iterator[HealthCheck]:
    settings = get_settings()
    google = settings.vertex_key_file.is_file() if settings.vertex_key_file else settings.gemini_api_key
    needs = {
        "gemini": (google, "GEMINI_API_KEY, or GOOGLE_APPLICATION_CREDENTIALS to a key file"),
        "openai": (settings.openai_api_key or settings.openai_base_url, "OPENAI_API_KEY or OPENAI_BASE_URL"),
        "custom": (
            settings.custom_runner and settings.custom_runner.is_file(),
            "BENCHSIDE_CUSTOM_RUNNER to a file",
        ),
    }
    with transaction() as db:
        projects = db.exec(select(Project).where(IS_IN_USE).order_by(col(Project.name))).all()
    faults = []
    for project in projects:
        for model in map(ModelName.parse, sorted(set(project.models.values()))):
            is_set, what = needs.get(model.provider, (True, ""))
            if model.profile_name and model.provider != "gemini":
                is_set, what = bool(model.profile), variable_of(model.profile_name, "model")
            if model.hosted and not project.allows_hosted_models:
                faults.append(f"“{project.name}” forbids hosted models, but is set to use {model}.")
            elif not is_set:
                faults.append(f"“{project.name}” uses {model}. Set {what}.")
    yield from (_problem("Models", fault) for fault in faults)
    if not faults:
        yield _fine("Models", "Each model that a project uses has its settings.")
