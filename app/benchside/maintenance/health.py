"""What `benchside doctor` looks at. It changes nothing that is stored, and calls no model."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from filelock import Timeout
from sqlmodel import col, func, select

from benchside import db
from benchside.errors import BenchsideError
from benchside.jobs import presence
from benchside.jobs.locks import worker_lock
from benchside.jobs.models import UNFINISHED, Job
from benchside.jobs.queues import QUEUES
from benchside.model_names import ModelName
from benchside.projects.models import Project
from benchside.recordings import media
from benchside.recordings.models import MediaFile
from benchside.settings import get_settings
from benchside.wording import counted

LITTLE_ROOM = 5e9  # bytes; about an hour from a camera
ENCODERS = ("libx264", "aac")


class Verdict(StrEnum):
    FINE = "ok"
    WARNING = "warning"
    PROBLEM = "problem"


class Finding(NamedTuple):
    verdict: Verdict
    part: str
    message: str


def examine() -> Iterator[Finding]:
    yield _ffmpeg()
    yield _disk()
    try:
        with db.explaining_storage():
            revision = db.stored_revision()
            if revision != db.known_revisions()[0]:
                state = (
                    "is from an earlier Benchside. It is backed up and migrated"
                    if revision
                    else "is new. It is set up"
                )
                yield Finding(Verdict.WARNING, "Database", f"{db.database_name()} {state} at the next start.")
                return
            yield _database()
            yield from _media()
            yield _workers()
            yield from _models()
    except BenchsideError as error:
        yield Finding(Verdict.PROBLEM, "Database", str(error))


def _ffmpeg() -> Finding:
    if missing := [name for name in ("ffmpeg", "ffprobe") if not shutil.which(name)]:
        return Finding(Verdict.PROBLEM, "ffmpeg", f"{' and '.join(missing)} cannot be found. Install ffmpeg.")
    listing = subprocess.run(["ffmpeg", "-encoders"], capture_output=True, text=True, errors="replace")
    if missing := [name for name in ENCODERS if name not in listing.stdout.split()]:
        return Finding(
            Verdict.PROBLEM, "ffmpeg", f"It cannot encode {' or '.join(missing)}. Install a full build."
        )
    version = listing.stderr.partition(" Copyright")[0].removeprefix("ffmpeg ")
    return Finding(Verdict.FINE, "ffmpeg", f"{version}.")


def _disk() -> Finding:
    home = get_settings().home
    nearest = next(path for path in (home, *home.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        return Finding(Verdict.PROBLEM, "Disk", f"{home} cannot be written to. Check BENCHSIDE_HOME.")
    free = shutil.disk_usage(nearest).free
    verdict = Verdict.WARNING if free < LITTLE_ROOM else Verdict.FINE
    return Finding(verdict, "Disk", f"{home} has {free / 1e9:,.1f} GB free.")


def _database() -> Finding:
    with db.engine().connect() as connection:
        damage = "ok" if db.on_postgresql() else connection.exec_driver_sql("PRAGMA quick_check(1)").scalar()
        version = ".".join(map(str, connection.dialect.server_version_info or ()))
    if damage != "ok":
        return Finding(Verdict.PROBLEM, "Database", f"{db.database_name()} is damaged. Restore a backup.")
    kind = "PostgreSQL" if db.on_postgresql() else "SQLite"
    return Finding(Verdict.FINE, "Database", f"{db.database_name()} is up to date, on {kind} {version}.")


def _media() -> Iterator[Finding]:
    with db.transaction() as session:
        files = session.exec(select(MediaFile)).all()
    if lost := [file.name for file in files if not media.is_in_place(file)]:
        where = "missing here, or changed. Every machine needs the same shared home."
        yield Finding(
            Verdict.PROBLEM, "Media", f"{counted(len(lost), 'original')}, such as “{lost[0]}”: {where}"
        )


def _workers() -> Finding:
    served = _served_queues()
    if not (unserved := [queue for queue in QUEUES if queue not in served]):
        return Finding(Verdict.FINE, "Workers", "Every queue has one.")
    with db.transaction() as session:
        waiting = session.exec(select(func.count()).where(col(Job.state).in_(UNFINISHED))).one()
    message = f"None takes {', '.join(unserved)} jobs ({waiting} unfinished in all). Run `benchside worker`."
    return Finding(Verdict.WARNING, "Workers", message)


def _served_queues() -> set[str]:
    if db.on_postgresql():
        return {queue for each in presence.workers() for queue in each.queues}
    try:
        with worker_lock(wait=False):
            return set()
    except Timeout:
        return set(QUEUES)


def _models() -> Iterator[Finding]:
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
    with db.transaction() as session:
        projects = session.exec(select(Project).order_by(col(Project.name))).all()
    faults = []
    for project in projects:
        for model in map(ModelName.parse, sorted(set(project.models.values()))):
            is_set, what = needs.get(model.provider, (True, ""))
            if model.hosted and not project.allows_hosted_models:
                faults.append(f"“{project.name}” forbids hosted models, but is set to use {model}.")
            elif not is_set:
                faults.append(f"“{project.name}” uses {model}. Set {what}.")
    yield from (Finding(Verdict.PROBLEM, "Models", fault) for fault in faults)
    if not faults:
        yield Finding(Verdict.FINE, "Models", "Each model that a project uses has its settings.")
