"""What sets one piece of work apart from another. A later job supersedes one with the same identity."""

import json

from pydantic import JsonValue

from benchside.db.tables import Job, JobKind
from benchside.jobs.destinations import SERVERS

_ONE_FOR_A_RECORDING = (
    JobKind.TRANSCRIBE,
    JobKind.SUGGEST,
    JobKind.SCENES,
    JobKind.STATES,
    JobKind.TIMELINE,
    JobKind.SCREEN,
    JobKind.REGROUP,
    JobKind.QUESTIONS,
)


def identity(job: Job) -> str:
    return json.dumps([job.kind, _subject(job)], sort_keys=True)


def work_options(job: Job) -> dict[str, JsonValue]:
    """The work stays the same when a model's server moves."""
    return {name: value for name, value in job.options.items() if name != SERVERS}


def _subject(job: Job) -> object:
    options = work_options(job)
    match job.kind, options:
        case JobKind.PREPARE, {"name": name, "files": list(files)}:
            return name, [file["fingerprint"] for file in files if isinstance(file, dict)]
        case JobKind.TRACK, {"files": list(files)}:
            return job.recording_id, [file["fingerprint"] for file in files if isinstance(file, dict)]
        case JobKind.QUESTIONS, {"span_id": str(span_id)}:
            return span_id, options.get("stage")
        case JobKind.REGENERATE, {"items": dict(items)}:
            return sorted(items), options.get("distractors_only")
        case JobKind.FREEZE, {"name": name}:
            return name
        case JobKind.EXPORT, {"release_id": release_id}:
            return release_id
        case JobKind.TRIAL, _:
            return job.recording_id, options.get("prompt")
        case JobKind.EVALUATE, _:
            delivery = options.get("delivery")
            shown = delivery | {"cache": None} if isinstance(delivery, dict) else None
            return options | {"revisions": None, "delivery": shown}
        case kind, _ if kind in (*_ONE_FOR_A_RECORDING, JobKind.REDRAW):
            return job.recording_id
    return job.recording_id, options
