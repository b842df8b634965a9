from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response
from sqlmodel import Session

from benchside.annotation import assignments, progress, studio_contents, studio_edits
from benchside.annotation.spans.edits import MAX_NOTE
from benchside.annotation.suggestions import listing
from benchside.core.errors import NotFoundError
from benchside.db import fetch
from benchside.db.tables import Account, Project, Recording
from benchside.projects.labels import INTERVIEW_SCHEME, scheme
from benchside.web.access import Db, Me, MemberRecording, ReviewerRecording
from benchside.web.concurrency import SAVE
from benchside.web.pages import render
from benchside.web.playback import media_of
from benchside.web.uncached import uncached_json

router = APIRouter()

ChangeCount = Annotated[int | None, Query(ge=0, lt=2**31)]


@router.get("/recordings/{recording_id}")
def studio_page(request: Request, recording: MemberRecording, db: Db, me: Me) -> Response:
    layer, stretch = assignments.layer_of(db, recording, me), assignments.stretch_of(db, recording, me)
    return _render_studio(request, db, recording, me, shares=[], in_layer=layer, stretch=stretch)


@router.get("/recordings/{recording_id}/contents")
def recording_contents(recording: MemberRecording, db: Db, me: Me) -> Response:
    layer = assignments.layer_of(db, recording, me)
    contents = studio_contents.contents(db, recording, layer)
    return uncached_json(**contents, **studio_contents.terms(db, recording, me, layer))


@router.get("/recordings/{recording_id}/suggestions")
def recording_suggestions(recording: MemberRecording, db: Db, me: Me, layer: str | None = None) -> Response:
    """Without `layer`, it is the one that their studio shows. An empty one asks for the agreed layer."""
    if layer is None:
        layer = assignments.layer_of(db, recording, me)
    layer = assignments.layer_for_edit(db, recording, me, layer or None)
    return uncached_json(suggestions=listing.for_studio(db, recording, me, layer))


@router.get("/recordings/{recording_id}/adjudication")
def adjudication_page(request: Request, recording: ReviewerRecording, db: Db, me: Me) -> Response:
    status = progress.of_recording(db, recording)
    if not status.has_separate_layers:
        raise NotFoundError(f"{recording.name} has no layers to adjudicate. Assign it to two or more people.")
    return _render_studio(request, db, recording, me, shares=status.to_adjudicate, in_layer=None)


@router.get("/recordings/{recording_id}/adjudication/contents")
def adjudication_contents(recording: ReviewerRecording, db: Db) -> Response:
    annotators = progress.of_recording(db, recording).annotators
    return uncached_json(
        **studio_contents.contents(db, recording, None),
        **studio_contents.to_adjudicate(db, recording.id),
        stretches={each.person.id: each.stretch for each in annotators if each.stretch},
    )


@router.put("/recordings/{recording_id}/edits/{edit_id}", dependencies=SAVE)
def save_studio_edit(
    recording: MemberRecording, edit_id: UUID, edit: studio_edits.StudioEdit, db: Db, me: Me
) -> Response:
    layer, changed = studio_edits.apply(db, recording, str(edit_id), edit, me)
    spans = [studio_contents.span_json(dict(span)) for span in changed or []]
    return uncached_json(
        version=recording.transcript_version,
        change_count=recording.change_count,
        layer=layer,
        repeated=changed is None,
        spans=spans,
    )


@router.get("/recordings/{recording_id}/transcription")
def recording_changes(recording: MemberRecording, db: Db, me: Me, since: ChangeCount = None) -> Response:
    """An open studio asks this every second, to learn of new lines, colleagues' edits and a new layer."""
    layer = assignments.layer_of(db, recording, me)
    changes = studio_contents.changes(db, recording, layer, since)
    if since not in (None, recording.change_count):
        changes |= studio_contents.terms(db, recording, me, layer)
    return uncached_json(**changes)


def _render_studio(
    request: Request, db: Session, recording: Recording, me: Account, **context: object
) -> Response:
    experiment = db.get(Recording, recording.interview_of_id) if recording.interview_of_id else None
    return render(
        request,
        "studio/studio.html",
        200,
        project=fetch(db, Project, recording.project_id),
        recording=recording,
        assigned=assignments.current_assignment(db, recording, me),
        labels=INTERVIEW_SCHEME if experiment else scheme(db, recording.project_id),
        media=media_of(db, recording),
        experiment=experiment,
        experiment_media=experiment and media_of(db, experiment),
        max_note=MAX_NOTE,
        **context,
    )
