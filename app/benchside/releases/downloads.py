"""Exports as zip files."""

from collections.abc import Sequence

from sqlmodel import Session

from benchside.core.errors import InputError
from benchside.core.wording import applicable
from benchside.db.tables import Recording, Release
from benchside.releases import export_formats, exports, later_exclusions, omissions
from benchside.releases.archives import zipped
from benchside.releases.export_formats import ExportFormat


def of_release(db: Session, release: Release, layout: ExportFormat, *, public: bool) -> tuple[bytes, str]:
    """The file's content and its name."""
    if layout == ExportFormat.SPACEWALK:
        raise InputError(
            "Those tasks hold a transcript, so only an owner exports them, from a recording's timeline."
        )
    parts, data_card = exports.of_release(db, release), later_exclusions.card_of(db, release)
    if not parts and (note := later_exclusions.note(db, release)):
        raise InputError(f"{note} No item is left.")
    files = export_formats.files(layout, exports.anonymised(parts) if public else parts, data_card)
    name = "_".join(applicable(release.name, public and "public", layout != ExportFormat.VQA and layout))
    return zipped(files), f"{name}.zip"


def archive_of(
    db: Session, recordings: Sequence[Recording], layout: ExportFormat = ExportFormat.VQA
) -> bytes:
    """The recordings' items as they read now."""
    timed = layout == ExportFormat.SPACEWALK
    parts = exports.of_recordings(db, recordings, full=timed, with_items=not timed)
    if timed:
        exports.check_timeline_left(db, recordings, parts)
    left_out = "" if timed else omissions.left_out(db, [each.id for each in recordings]).message
    if left_out and not parts:
        raise InputError(left_out)
    files = export_formats.files(layout, parts, None)
    if left_out:
        files["LEFT_OUT.txt"] = f"{left_out}\n".encode()
    return zipped(files)
