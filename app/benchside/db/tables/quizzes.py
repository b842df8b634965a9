from datetime import datetime

from sqlalchemy import UniqueConstraint
from sqlmodel import Field

from benchside.db.tables.base import DatedRow, Row, belongs_to, now


class Quiz(DatedRow, table=True):
    """A link at which people without an account answer a sample of a release."""

    project_id: str = belongs_to("project")  # it stays while the release is in the project's bin
    release_id: str = belongs_to("release")
    token_hash: str = Field(unique=True)
    questions_each: int
    expires_at: datetime
    revoked: bool = False

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= now()


class QuizItem(Row, table=True):
    __tablename__ = "quiz_item"

    quiz_id: str = belongs_to("quiz")
    revision_id: str = belongs_to("revision")
    cluster: str  # shared by the items that give each other away


class Participant(DatedRow, table=True):
    __table_args__ = (UniqueConstraint("browser_hash", "quiz_id"),)

    quiz_id: str = belongs_to("quiz")
    browser_hash: str  # the digest of a random cookie, which is all that is known of them
    number: int
    left_out: bool = False


class QuizAnswer(Row, table=True):
    """One question of a participant. It is written when they begin, and gets its letter later."""

    __tablename__ = "quiz_answer"

    participant_id: str = belongs_to("participant")
    quiz_item_id: str = belongs_to("quiz_item")
    position: int
    letter: str | None = None
    correct: bool = False
    answered_at: datetime | None = None
