"""What a job had written before it was interrupted or retried, so that its result counts that too."""

from sqlmodel import col, select

from benchside.db import transaction
from benchside.db.tables import Item, Job, Recording, Revision


def written_by(job: Job, answered_units: set[str]) -> dict[str, Revision]:
    """By item, the first revision since the job began that no person typed, where the job had a reply."""
    if not answered_units:
        return {}
    asked = {unit.split(":")[0] for unit in answered_units}  # items that it rewrites
    asked |= {":".join(unit.split(":")[:2]) for unit in answered_units}  # spans, each with a stage
    query = (
        select(Item, Revision)
        .join(Revision)
        .join(Recording)
        .where(Recording.project_id == job.project_id, Revision.created_at >= job.created_at)
        .where(col(Revision.author_id).is_(None))
        .order_by(col(Revision.number).desc())
    )
    with transaction() as db:
        found = db.exec(query).all()
    return {
        item.id: revision for item, revision in found if {item.id, f"{item.span_id}:{item.group}"} & asked
    }
