from dataclasses import asdict, dataclass
from hashlib import sha256

from sqlmodel import col, select

from benchside.db import transaction
from benchside.jobs.models import ModelCall
from benchside.prompts.request import Request
from benchside_workers.providers.base import Failure, Reply


def fingerprint(request: Request) -> str:
    video = request.video and (request.video.media.path.name, request.video.start, request.video.end)
    return sha256(repr(asdict(request) | {"video": video}).encode()).hexdigest()


@dataclass(frozen=True)
class Ledger:
    """One job's calls. A reply is reused only for the same unit and request, so a new job asks afresh."""

    job_id: str
    model: str

    def recall(self, unit: str, request: Request) -> Reply | None:
        query = select(ModelCall).where(
            ModelCall.request_hash == fingerprint(request),
            ModelCall.job_id == self.job_id,
            ModelCall.unit == unit,
            col(ModelCall.failure).is_(None),
        )
        with transaction() as db:
            call = db.exec(query).first()
        return Reply(call.reply, call.model_version, call.input_tokens, call.output_tokens) if call else None

    def record(
        self, unit: str, request: Request, reply: Reply | None, failure: Failure | None = None
    ) -> None:
        reply = reply or Reply("", "")
        call = ModelCall(
            job_id=self.job_id,
            unit=unit,
            request_hash=fingerprint(request),
            model=self.model,
            model_version=reply.model_version,
            failure=failure,
            reply=reply.text,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
        )
        with transaction() as db:
            db.add(call)
