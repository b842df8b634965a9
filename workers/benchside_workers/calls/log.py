from dataclasses import asdict, dataclass
from hashlib import sha256

from sqlalchemy import bindparam
from sqlmodel import col, insert, select, update

from benchside.db import engine, transaction
from benchside.db.tables import Job, ModelCall
from benchside.prompts.request import Applied, Request, Video
from benchside_workers.providers.base import CallError, Reply

_LATER_FIELDS = ("max_output_tokens", "thinking")  # the first release's fingerprints lack them

# Every call runs these, and building a statement takes longer than running it.
_RECORD = insert(ModelCall)
_FIND_REPLY = select(ModelCall).where(
    ModelCall.request_hash == bindparam("request"),
    ModelCall.job_id == bindparam("job"),
    ModelCall.unit == bindparam("unit"),
    ModelCall.model == bindparam("model"),
    col(ModelCall.failure).is_(None),
)


def request_fingerprint(request: Request) -> str:
    """Identifies a request wherever the home is. If it changes, unfinished jobs pay for their calls again."""
    portable = request.video and _portable(request.video)
    fields = vars(request) | {"video": portable, "text": request.text.replace(request.hint, ""), "hint": ""}
    fields = {name: value for name, value in fields.items() if value or name not in _LATER_FIELDS}
    return sha256(repr(fields).encode()).hexdigest()


def _portable(video: Video) -> dict[str, object]:
    fields = vars(video) | {"media": video.media.recording_id, "original": bool(video.original)}
    del fields["focus"], fields["times"], fields["published"]
    fields |= {"published": video.published.name} if video.published else {}
    fields |= {"view": video.media.key} if video.media.key else {}
    return fields | ({"focus": str(video.focus), "times": video.times} if video.focus else {})


@dataclass(frozen=True)
class CallLog:
    """One job's calls. A reply is reused only for the same model, unit and request."""

    job_id: str
    model: str

    def find_reply(self, unit: str, request: Request) -> Reply | None:
        with engine().connect() as connection:
            key = {"request": request_fingerprint(request), "job": self.job_id, "unit": unit}
            call = connection.execute(_FIND_REPLY, key | {"model": self.model}).first()
        if call is None:
            return None
        applied = Applied(**call.applied) if call.applied else None
        return Reply(call.reply, call.model_version, call.input_tokens, call.output_tokens, applied)

    def answered_units(self) -> set[str]:
        """The units that have had a reply, in any attempt and from any model."""
        query = select(ModelCall.unit).filter_by(job_id=self.job_id, failure=None)
        with transaction() as db:
            return set(db.exec(query))

    def record(
        self, unit: str, request: Request, reply: Reply | None, error: CallError | None = None
    ) -> None:
        reply = reply or Reply("", "")
        call = {
            "job_id": self.job_id,
            "unit": unit,
            "request_hash": request_fingerprint(request),
            "model": self.model,
            "model_version": reply.model_version,
            "failure": error and error.failure,
            "message": str(error or ""),
            "reply": reply.text,
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "applied": asdict(reply.applied) if reply.applied else {},
        }
        with engine().begin() as connection:
            connection.execute(_RECORD, call)

    def add_pause(self, seconds: float) -> None:
        job = update(Job).where(col(Job.id) == self.job_id)
        with transaction() as db:
            db.exec(job.values(paused_seconds=Job.paused_seconds + seconds))
