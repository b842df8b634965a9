from dataclasses import replace
from typing import Any

from sqlalchemy import UniqueConstraint
from sqlmodel import AutoString, Field

from benchside.analysis.items import CHOICE_TASK
from benchside.analysis.scoring import Outcome
from benchside.core import gemini_models
from benchside.db.tables.base import DatedRow, Row, belongs_to, json_dict, json_list, refers_to
from benchside.formats.benchmark_questions import JudgeVerdict
from benchside.prompts.request import Applied
from benchside.prompts.run_settings import RunSettings


class Run(DatedRow, table=True):
    """One model answering a set of items in one setting."""

    project_id: str = belongs_to("project")
    release_id: str | None = refers_to("release")
    job_id: str | None = refers_to("job")  # none for a run that was imported
    task: str = CHOICE_TASK
    provider: str  # empty for a run that was imported
    model: str  # its id at the provider
    setting: str  # as `Setting` writes it
    temperature: float = 0  # as asked for. Labels come from `used`
    repeat: int = 0  # from 1, where it is one of several
    circular: bool = False
    part: str = ""  # which items were asked, as file names put it, if not all
    variant: str = ""  # what else sets it apart from a usual run, such as "64 frames"
    prompt_version: str = ""
    parser_version: int | None = None  # none if its letters came from a file, a judge or a fixed rule
    judge: str = ""  # the id of the model that marks its open answers, once there is one
    applied: list[dict[str, Any]] = json_list()  # each distinct `Applied` among its replies

    @property
    def used(self) -> RunSettings:
        """What is known of the model also holds before the first reply, and for replies without a record."""
        applied = [Applied(**each) for each in self.applied] or [Applied(self.temperature)]
        if self.provider == "custom" or gemini_models.ignores_temperature(self.model):
            applied = [replace(each, temperature=None) for each in applied]
        return RunSettings(frozenset(applied))

    @property
    def variant_used(self) -> str:
        return self.used.with_frames(self.variant)


class ModelResponse(Row, table=True):
    """One question of a run. It is written with the run, and gets its reply or error later."""

    __tablename__ = "response"
    __table_args__ = (UniqueConstraint("run_id", "revision_id", "rotation"),)

    run_id: str = belongs_to("run")
    revision_id: str = belongs_to("revision")
    rotation: int = 0  # how far the options were rotated, in circular evaluation
    choices: dict[str, str] = json_dict()
    correct_letter: str  # or whatever else labels the task's options; empty for an open question
    outcome: Outcome | None = Field(default=None, sa_type=AutoString)  # none until it is marked
    letter: str | None = None  # the one that was read in the reply
    input_tokens: int = 0
    output_tokens: int = 0
    video_start: float | None = None
    video_end: float | None = None
    view_key: str = ""  # of the view that was shown
    context_hash: str = ""
    error: str | None = None
    reply: str | None = None
    prompt: str = ""


class Judgement(DatedRow, table=True):
    """The judge's verdict on an open answer, which is kept when a person rules otherwise."""

    __table_args__ = (UniqueConstraint("response_id"),)

    response_id: str = belongs_to("response")
    verdict: str
    score: float
    reason: str
    prompt_version: str = ""
    ruling: str | None = None  # a person's verdict, whether or not it agrees
    ruled_by_id: str | None = refers_to("account")

    @property
    def final_verdict(self) -> JudgeVerdict:
        return JudgeVerdict(self.ruling or self.verdict, self.score, self.reason)

    @property
    def is_overruled(self) -> bool:
        return self.ruling not in (None, self.verdict)
