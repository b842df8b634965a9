"""Sharing items out, so that reviewers who work at the same time do not give one more votes than it needs."""

from dataclasses import dataclass
from zlib import crc32

from sqlmodel import Session, col, select

from benchside.db import fetch
from benchside.db.tables import Membership, Project, Role
from benchside.questions.review.votes import Tally


@dataclass(frozen=True)
class Allocation:
    reader_id: str
    needed: int
    reviewer_ids: list[str]

    @classmethod
    def of(cls, db: Session, project_id: str, reader_id: str) -> "Allocation":
        needed = fetch(db, Project, project_id).reviewers_needed
        return cls(reader_id, needed, sorted({reader_id, *reviewers(db, project_id)}) if needed > 1 else [])

    def turn(self, item_id: str, tally: Tally) -> int:
        """0 if the item is in the reader's own share, and higher the more people should vote before them.

        Each item puts the reviewers in an order of its own, and goes to the first who have not voted on it.
        """
        start = crc32(item_id.encode()) % len(self.reviewer_ids)
        order = self.reviewer_ids[start:] + self.reviewer_ids[:start]
        ahead = sum(each not in tally.votes for each in order[: order.index(self.reader_id)])
        return max(0, ahead + len(tally.votes) + 1 - self.needed)


def reviewers(db: Session, project_id: str) -> list[str]:
    roles = [role for role in Role if role.includes(Role.REVIEWER)]
    query = select(Membership.account_id).where(Membership.project_id == project_id)
    return list(db.exec(query.where(col(Membership.role).in_(roles))))
