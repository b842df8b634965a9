"""Keeps a run's record of the settings that its replies were really made with."""

import threading
from dataclasses import asdict

from sqlmodel import Session

from benchside.db import fetch, transaction
from benchside.db.tables import Job, Run
from benchside.prompts.request import Applied
from benchside.prompts.run_settings import OWN_TEMPERATURE


class AppliedRecorder:
    """A run's replies nearly all agree, so only the first of each kind is written."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, Applied]] = set()
        self._lock = threading.Lock()

    def add(self, run_id: str, *settings: Applied) -> None:
        with self._lock:
            if new := [each for each in settings if (run_id, each) not in self._seen]:
                with transaction() as db:
                    _store(db, fetch(db, Run, run_id), new)
                self._seen.update((run_id, each) for each in new)


def _store(db: Session, run: Run, settings: list[Applied]) -> None:
    run.applied = [*run.applied, *(each for each in map(asdict, settings) if each not in run.applied)]
    if run.job_id:
        job = fetch(db, Job, run.job_id)
        job.title = corrected_title(job.title, run)


def corrected_title(title: str, run: Run) -> str:
    """A job's title is written from its plan, before any reply."""
    if run.used.temperature is None:
        title = title.replace(f"temperature {run.temperature:g}", OWN_TEMPERATURE)
    return title.replace(run.variant, run.variant_used)
