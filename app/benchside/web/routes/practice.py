from typing import Annotated, Any, NamedTuple
from uuid import UUID

from fastapi import APIRouter, Depends, Request, Response

from benchside.annotation.practice import attempts, rounds, spans, studio
from benchside.annotation.practice.comparison import Verdict
from benchside.annotation.spans.edits import MAX_NOTE
from benchside.annotation.studio_edits import StudioEdit
from benchside.core.errors import NotFoundError
from benchside.db import fetch
from benchside.db.tables import Account, PracticeAttempt, PracticeRound, Recording, Role
from benchside.projects.labels import scheme
from benchside.web.access import Db, Me, MemberProject, ReviewerProject, may
from benchside.web.concurrency import SAVE
from benchside.web.forms import FormText
from benchside.web.pages import changed, htmx_redirect, redirect, render
from benchside.web.playback import Media, media_of
from benchside.web.routes.studio import ChangeCount
from benchside.web.uncached import uncached_json
from benchside.web.urls import url_for

router = APIRouter()

ROUNDS = "/projects/{project_id}/practice"
ATTEMPT = "/projects/{project_id}/practice-attempts/{attempt_id}"
NO_MEDIA = Media(
    tracks=[],
    unplayable="Part of this recording is private, so it is not played in practice.",
    modelView=None,
)


class Practising(NamedTuple):
    attempt: PracticeAttempt
    practice: PracticeRound
    recording: Recording


def _readable(request: Request, project: MemberProject, attempt_id: str, db: Db, me: Me) -> Practising:
    """Owners and reviewers may also read other people's finished attempts."""
    found = Practising(*attempts.find(db, project.id, attempt_id))
    if found.attempt.account_id != me.id and not (found.attempt.finished_at and may(request, Role.REVIEWER)):
        raise NotFoundError("This attempt is someone else's.")
    attempts.refuse_if_blind(db, found.recording, me)
    return found


ReadableAttempt = Annotated[Practising, Depends(_readable)]


def _own(found: ReadableAttempt, me: Me) -> Practising:
    if found.attempt.account_id != me.id:
        raise NotFoundError("This attempt is someone else's.")
    return found


OwnAttempt = Annotated[Practising, Depends(_own)]


@router.get(ROUNDS)
def practice_page(request: Request, project: ReviewerProject, db: Db) -> Response:
    return render(
        request,
        "practice/rounds.html",
        project=project,
        rounds=attempts.of_project(db, project.id),
        candidates=rounds.candidates(db, project.id),
        max_minutes=rounds.MAX_MINUTES,
    )


@router.post(ROUNDS)
def add_practice(
    project: ReviewerProject,
    db: Db,
    me: Me,
    recording: FormText = "",
    start: FormText = "",
    end: FormText = "",
) -> Response:
    rounds.add(db, me, project.id, recording, start, end)
    return changed()


@router.delete(ROUNDS + "/{round_id}")
def remove_practice(project: ReviewerProject, round_id: str, db: Db, me: Me) -> Response:
    rounds.remove(db, me, rounds.find(db, project.id, round_id))
    return changed()


@router.post(ROUNDS + "/{round_id}/attempts")
def begin_practice(project: MemberProject, round_id: str, db: Db, me: Me) -> Response:
    attempt = attempts.begin(db, rounds.find(db, project.id, round_id), me)
    return htmx_redirect(url_for("practice_studio", project_id=project.id, attempt_id=attempt.id))


@router.get(ATTEMPT)
def practice_studio(request: Request, project: MemberProject, own: OwnAttempt, db: Db) -> Response:
    if own.attempt.finished_at:
        return redirect(url_for("practice_result", project_id=project.id, attempt_id=own.attempt.id))
    return render(
        request,
        "practice/studio.html",
        project=project,
        recording=own.recording,
        attempt=own.attempt,
        stretch=own.practice.stretch,
        labels=scheme(db, project.id),
        media=media_of(db, own.recording) if rounds.can_be_played(db, own.recording) else NO_MEDIA,
        max_note=MAX_NOTE,
    )


@router.get(ATTEMPT + "/contents")
def practice_contents(own: OwnAttempt, db: Db) -> Response:
    return uncached_json(**studio.contents(db, own.recording, own.practice, own.attempt))


@router.get(ATTEMPT + "/transcription")
def practice_changes(own: OwnAttempt, db: Db, since: ChangeCount = None) -> Response:
    return uncached_json(**studio.changes(db, own.recording, own.practice, own.attempt, since))


@router.put(ATTEMPT + "/edits/{edit_id}", dependencies=SAVE)
def save_practice_edit(own: OwnAttempt, edit_id: UUID, edit: StudioEdit, db: Db) -> dict[str, Any]:
    is_new = spans.apply(db, own.recording, own.attempt, str(edit_id), edit)
    return studio.state(own.recording) | {"repeated": not is_new}


@router.put(ATTEMPT + "/finished")
def finish_practice(project: MemberProject, own: OwnAttempt, db: Db, me: Me) -> Response:
    attempts.finish(db, own.recording, own.attempt, me)
    return htmx_redirect(url_for("practice_result", project_id=project.id, attempt_id=own.attempt.id))


@router.get(ATTEMPT + "/result")
def practice_result(request: Request, project: MemberProject, found: ReadableAttempt, db: Db) -> Response:
    if not found.attempt.finished_at:
        return redirect(url_for("practice_studio", project_id=project.id, attempt_id=found.attempt.id))
    [result] = attempts.results(db, found.practice, [found.attempt])
    return render(
        request,
        "practice/result.html",
        project=project,
        person=fetch(db, Account, found.attempt.account_id),
        labels=scheme(db, project.id),
        comparison=result.comparison,
        Verdict=Verdict,
        **found._asdict(),
    )
