from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from sqlmodel import Session

from benchside.annotation import studio_contents
from benchside.db.tables import Exclusion, Recording
from benchside.operations import excluding
from benchside.web.access import Db, Me, MemberRecording, OwnerRecording
from benchside.web.forms import FormText
from benchside.web.pages import render

router = APIRouter()


@router.get("/recordings/{recording_id}/exclusions")
def recording_exclusions(recording: MemberRecording, db: Db) -> Response:
    return JSONResponse(studio_contents.excluded(db, recording.id))


@router.post("/recordings/{recording_id}/exclusions")
def exclude_stretch(
    request: Request,
    recording: MemberRecording,
    db: Db,
    me: Me,
    start: FormText = "",
    end: FormText = "",
    note: FormText = "",
) -> Response:
    exclusion = excluding.mark(db, me, recording, start, end, note)
    return _reply(request, db, recording, exclusion.id)


@router.delete("/recordings/{recording_id}/exclusions/{exclusion_id}")
def remove_exclusion(
    request: Request, recording: OwnerRecording, exclusion_id: str, db: Db, me: Me
) -> Response:
    return _reply(request, db, recording, exclusion_id, excluding.unmark(db, me, recording, exclusion_id))


def _reply(
    request: Request, db: Session, recording: Recording, exclusion_id: str, removed: Exclusion | None = None
) -> Response:
    """The Details page gets its section again, and the studio's script gets the stretches."""
    if "HX-Request" in request.headers:
        summary = excluding.summary(db, recording)
        return render(request, "exclusions/section.html", recording=recording, removed=removed, **summary)
    return JSONResponse({"id": exclusion_id, "excluded": studio_contents.excluded(db, recording.id)})
