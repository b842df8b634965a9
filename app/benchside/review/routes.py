from fastapi import APIRouter, Response

from benchside.db import fetch
from benchside.projects.labels import present_names, renamed
from benchside.projects.models import Project
from benchside.questions import service as questions
from benchside.questions.models import ItemState
from benchside.recordings import service as recordings
from benchside.recordings.media import why_unplayable
from benchside.recordings.models import Recording
from benchside.review import service as review
from benchside.review.queue import Queue
from benchside.web.access import Db, Me, MyItem, MyProject, MyRecording
from benchside.web.pages import redirect, render

router = APIRouter()


@router.get("/projects/{project_id}/review")
def review_project(project: MyProject, db: Db) -> Response:
    ids = [recording.id for recording in recordings.of_project(db, project.id)]
    items = questions.current(db, ids, [ItemState.DRAFT]) or questions.current(db, ids, list(ItemState))
    if items:
        return redirect(f"/recordings/{items[0].item.recording_id}/review")
    return render("review/empty.html", project=project)


@router.get("/recordings/{recording_id}/review")
def review_recording(recording: MyRecording, db: Db) -> Response:
    queue, project = Queue.of(db, recording.id), fetch(db, Project, recording.project_id)
    if item := queue.next_draft():
        return redirect(f"/items/{item.id}")
    template = "review/done.html" if queue.entries else "review/empty.html"
    return render(template, project=project, recording=recording, queue=queue)


@router.get("/items/{item_id}")
def item_page(item: MyItem, db: Db) -> Response:
    recording, revision = fetch(db, Recording, item.recording_id), questions.revision_of(db, item)
    return render(
        "review/item.html",
        project=fetch(db, Project, recording.project_id),
        recording=recording,
        item=item,
        revision=revision,
        category=renamed(revision.category, present_names(db, recording.project_id)),
        queue=Queue.of(db, recording.id),
        unplayable=why_unplayable(db, recording),
        most=review.MAX_TEXT,
    )


@router.put("/items/{item_id}")
def edit_item(item: MyItem, change: review.Edit, db: Db, me: Me) -> dict[str, object]:
    review.edit(db, item, change, me)
    return {"version": item.version, "state": item.state}


@router.put("/items/{item_id}/quote")
def adopt_quote(item: MyItem, seen: review.Adoption, db: Db, me: Me) -> dict[str, object]:
    review.adopt_quote(db, item, seen, me)
    return {"version": item.version, "state": item.state}


@router.put("/items/{item_id}/decision")
def decide(item: MyItem, choice: review.Decision, db: Db, me: Me) -> dict[str, str]:
    review.decide(db, item, choice, me)
    following = Queue.of(db, item.recording_id).next_draft(after=item)
    return {"next": f"/items/{following.id}" if following else f"/recordings/{item.recording_id}/review"}
