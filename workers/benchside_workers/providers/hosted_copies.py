from collections.abc import Collection

from sqlmodel import col, select

from benchside.db import transaction
from benchside.db.tables import HostedCopy
from benchside_workers.engine.progress import Progress


def delete_hosted_copies(recording_ids: Collection[str], report: Progress) -> None:
    with transaction() as db:
        copies = db.exec(select(HostedCopy).where(col(HostedCopy.recording_id).in_(recording_ids))).all()
    if copies:
        from benchside_workers.providers.gemini.cleanup import delete_copies

        report("Deleting what Gemini holds", None)
        delete_copies(copies)
