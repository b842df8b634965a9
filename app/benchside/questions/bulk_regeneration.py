"""Writing many drafts again at once. An item that a person has touched is never among them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col

from benchside.core.errors import ConflictError, InputError
from benchside.core.model_names import ModelName
from benchside.core.wording import counted
from benchside.db import fetch
from benchside.db.tables import Account, Item, ItemState, Job, JobKind, Project, Recording
from benchside.jobs import service as jobs
from benchside.projects import activity
from benchside.prompts.catalog import PROMPTS, PromptSet
from benchside.questions import regeneration
from benchside.questions import service as questions
from benchside.questions.regeneration import RegenerateOptions
from benchside.questions.service import ItemRevision

OLDER_PROMPT = "older"


@dataclass(frozen=True)
class Draft:
    item: Item
    contrast_set: str | None
    has_older_prompt: bool

    @property
    def stamp(self) -> str:
        """Names this wording of the item, so that a form which is sent late cannot touch a newer one."""
        return f"{self.item.id}:{self.item.version}"

    def is_written_by(self, writer: str) -> bool:
        """`writer` is a model's name, `OLDER_PROMPT`, or empty for any."""
        return self.has_older_prompt if writer == OLDER_PROMPT else writer in ("", self.item.model)


def selectable(db: Session, recording: Recording) -> list[Draft]:
    """List the untouched drafts that no job is writing again. A set counts only if all its members do."""
    free = questions.untouched_drafts(db, col(Item.recording_id) == recording.id)
    for job in _running(db, recording):
        free -= RegenerateOptions.of(job).items.keys()
    units: dict[str, list[ItemRevision]] = defaultdict(list)
    for each in questions.current(db, [recording.id], list(ItemState)):
        units[each.revision.contrast_set or each.item.id].append(each)
    prompts = PromptSet(fetch(db, Project, recording.project_id).prompts)
    versions = set(map(prompts.version, PROMPTS))
    return [
        Draft(item, revision.contrast_set, not versions.issuperset((item.prompt_version or "").split("+")))
        for unit in units.values()
        if all(item.id in free and item.state == ItemState.DRAFT and item.span_id for item, _ in unit)
        for item, revision in unit
    ]


def selected(db: Session, recording: Recording, stamps: Collection[str]) -> list[Draft]:
    """Return the chosen drafts that are still as they were, with the rest of their sets."""
    if not stamps:
        raise InputError("Select the drafts to regenerate.")
    drafts = selectable(db, recording)
    units = {each.contrast_set or each.item.id for each in drafts if each.stamp in stamps}
    if not units:
        raise ConflictError(
            "These drafts have been changed or reviewed, or are being regenerated already. Reload the page."
        )
    return [each for each in drafts if (each.contrast_set or each.item.id) in units]


def start(
    db: Session, actor: Account, recording: Recording, stamps: Collection[str], model: ModelName, note: str
) -> Job:
    """A request that is sent twice gets the job that the first one started."""
    for job in _running(db, recording):
        options = RegenerateOptions.of(job)
        taken = {f"{item_id}:{version}" for item_id, (version, _) in options.items.items()}
        if stamps and taken.issuperset(stamps) and options.model_name == model:
            return job
    items = [each.item for each in selected(db, recording, stamps)]
    job = regeneration.start(db, recording.project_id, items, model, note=note, untouched_only=True)
    count = len(RegenerateOptions.of(job).items)
    activity.log_on_recording(db, actor, recording, "regenerated", counted(count, "draft"))
    return job


def _running(db: Session, recording: Recording) -> Sequence[Job]:
    open_jobs = jobs.needing_attention(db, recording.project_id, JobKind.REGENERATE)
    return [job for job in open_jobs if job.unfinished]
