from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, UniqueConstraint
from sqlmodel import AutoString, Field, and_

from benchside.analysis.items import CHOICE_TASK
from benchside.core.times import Period
from benchside.db.tables.base import DatedRow, Row, belongs_to, json_dict, json_list, refers_to


class ItemState(StrEnum):
    DRAFT = "draft"
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class Item(DatedRow, table=True):
    """A question's identity and state. What it says is in its revisions."""

    __table_args__ = (UniqueConstraint("recording_id", "annotation_id", "group"),)

    recording_id: str = belongs_to("recording")
    span_id: str | None = refers_to("span")
    annotation_id: str
    group: str  # its stage, or an imported benchmark's category or dimension
    task: str = CHOICE_TASK  # an item of a published benchmark has that benchmark's task
    position: int | None = None  # its place in the file that it was imported from
    cluster: str = ""  # groups a benchmark's related items of one video, as a span groups other items
    state: ItemState = Field(default=ItemState.DRAFT, sa_type=AutoString)
    version: int = 1  # the number of its current revision
    model: str | None = None  # the model that wrote it; unknown for an imported item
    saw_video: bool = False
    prompt_version: str | None = None
    doubt: int = 0  # the weight of its findings

    @property
    def key(self) -> str:
        return f"{self.annotation_id}:{self.group}"


class Revision(DatedRow, table=True):
    """One wording of an item, with all that it was based on. Never changed once written."""

    __table_args__ = (UniqueConstraint("item_id", "number"),)

    item_id: str = belongs_to("item")
    number: int = 1
    author_id: str | None = refers_to("account")
    question: str
    answer: str
    distractors: list[str] = json_list()  # none for an open question
    answer_position: int | None = None  # set where a benchmark or a contrast set fixes the options' order
    contrast_set: str | None = Field(default=None, index=True)  # shared by three items with the same options
    rationale: str | None = None
    category: str | list[str] = Field(sa_type=JSON)
    current_point: str | None = None
    cue: str = ""  # what can be seen that gives the answer: stage1's act, or stage3's cue
    caveat: str = ""  # why its options could not follow the rules, or how its file contradicts itself
    reason: str = ""  # why it was made, unless a person typed it
    quote: str = ""
    reference_start: float | None = None
    reference_end: float | None = None
    window_start: float | None = None
    window_end: float | None = None
    extra: dict[str, Any] = json_dict()
    reference_extra: dict[str, Any] = json_dict()

    @property
    def reference(self) -> Period | None:
        return _period(self.reference_start, self.reference_end)

    @property
    def window(self) -> Period | None:
        return _period(self.window_start, self.window_end)


IS_CURRENT = and_(Revision.item_id == Item.id, Revision.number == Item.version)


def _period(start: float | None, end: float | None) -> Period | None:
    return None if start is None or end is None else Period(start, end)


class CandidateSource(StrEnum):
    BLIND = "blind"  # from a model that saw no video
    GROUNDED = "grounded"  # from a model that was shown what really happened
    DRAWN = "drawn"  # a time that the rules picked
    PERSON = "person"


class Candidate(DatedRow, table=True):
    """A distractor on offer for an item, in use or not."""

    item_id: str = belongs_to("item")
    source: CandidateSource = Field(sa_type=AutoString)
    text: str
    model: str | None = None
    saw_video: bool = False
    fooled: bool = False  # whether a model that had the video chose it


class Finding(Row, table=True):
    """A check that an item's current revision fails."""

    item_id: str = belongs_to("item")
    check: str
    message: str


class ScreeningTest(StrEnum):
    """Each value is the name of the check that a failure raises."""

    BLIND = "guessable"
    VIDEO = "doubtful_key"
    TWINS = "twins"
    REPEAT = "repeated"


class Screening(DatedRow, table=True):
    """What one model made of one revision."""

    __table_args__ = (UniqueConstraint("revision_id", "test", "model"),)

    revision_id: str = belongs_to("revision")
    test: ScreeningTest = Field(sa_type=AutoString)
    model: str
    failed: bool
    message: str  # the result in a sentence
    reasoning: str = ""  # the model's own reply


class GenerationFailure(DatedRow, table=True):
    """Why no item was written for a span. It applies while `basis` matches what a writer would be shown."""

    __tablename__ = "setback"
    __table_args__ = (UniqueConstraint("span_id", "stage"),)

    span_id: str = belongs_to("span")
    stage: str
    basis: str
    declined: bool  # otherwise the call failed
    reason: str
    model: str


class TrialExchange(DatedRow, table=True):
    """A request and its reply, from a job that tries out a prompt."""

    __tablename__ = "exchange"

    job_id: str = belongs_to("job")
    position: int
    title: str
    system: str
    text: str
    attachments: str  # in words
    reply: str
