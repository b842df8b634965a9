from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from benchside.cli.output import warn
from benchside.core.errors import BenchsideError
from benchside.core.wording import counted
from benchside.db.archive import Manifest
from benchside.operations import backups, health


def backup(file: Annotated[Path, Argument(dir_okay=False, help="The ZIP file to write.")]) -> None:
    """Write the database and media to one file, while people go on working."""
    manifest, linked, missing = backups.back_up(file)
    for path in linked:
        warn(f"{path} is linked, so it is not in the backup.")
    print(f"Wrote {_contents(manifest)} to {file}.")
    if missing:
        raise BenchsideError(
            f"It lacks {counted(len(missing), 'original')}, such as “{missing[0]}”. Check BENCHSIDE_HOME."
        )


def restore(file: Annotated[Path, Argument(exists=True, dir_okay=False, help="A backup.")]) -> None:
    """Fill a new home from a backup, on either database."""
    manifest = backups.restore(file)
    print(f"Restored {_contents(manifest)}, as they were at {manifest.made_at:%Y-%m-%d %H:%M} UTC.")


def doctor() -> None:
    """Check ffmpeg, the disk, the database, the workers and the model settings. No model is called."""
    checks = list(health.check_all())
    for check in checks:
        print(f"{check.status:<8}{check.component}: {check.message}")
    if any(check.status == health.HealthStatus.PROBLEM for check in checks):
        raise Exit(1)


def _contents(manifest: Manifest) -> str:
    return f"{counted(sum(manifest.rows.values()), 'row')} and {counted(manifest.files, 'file')}"
