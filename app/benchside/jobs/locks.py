from filelock import BaseFileLock, FileLock

from benchside.settings import get_settings


def worker_lock(job_id: str | None = None) -> BaseFileLock:
    """Held by the home's one worker or, given a private job, by that job's own. Death frees it."""
    return FileLock(get_settings().home / "locks" / f"{job_id or 'worker'}.lock")
