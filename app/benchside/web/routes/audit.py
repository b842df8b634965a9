from fastapi import APIRouter, Request, Response

from benchside.analysis.checks import CHECKS
from benchside.analysis.shortcuts import RULES
from benchside.db.tables import JobKind
from benchside.jobs import service as jobs
from benchside.projects import service as projects
from benchside.questions import audit, project_regrouping, redraws, regeneration, regrouping
from benchside.questions.service import usable_states
from benchside.web.access import Db, Me, OwnerProject, ReviewerProject
from benchside.web.forms import FormText
from benchside.web.pages import changed, confirm_cost, render
from benchside.web.urls import url_for

router = APIRouter()


@router.get("/projects/{project_id}/audit")
def audit_page(request: Request, project: ReviewerProject, accepted: bool = False) -> Response:
    """The report takes seconds on a large project, so the page fetches it."""
    return render(request, "audit/audit.html", project=project, accepted=accepted)


@router.get("/projects/{project_id}/audit/report")
def audit_report(request: Request, project: ReviewerProject, db: Db, accepted: bool = False) -> Response:
    open_jobs = jobs.needing_attention(db, project.id, JobKind.REDRAW, JobKind.REGENERATE, JobKind.REGROUP)
    busy = any(job.unfinished for job in open_jobs)
    return render(
        request,
        "audit/report.html",
        project=project,
        accepted=accepted,
        jobs=open_jobs,
        report=None if busy else audit.report(db, project.id, usable_states(drafts=not accepted)),
        redrawn=None if accepted else redraws.last(db, project.id),
        regroupable=[] if busy or accepted else project_regrouping.regroupable(db, project.id),
        rules=RULES,
        checks=CHECKS,
    )


@router.post("/projects/{project_id}/redraws")
def redraw(project: OwnerProject, db: Db, me: Me, confirmed: FormText = "") -> Response:
    report, writer = audit.report(db, project.id), projects.model_for(project, JobKind.QUESTIONS)
    if writer.hosted and confirmed != str(writer) and (prose_items := redraws.to_regenerate(db, report)):
        requests = regeneration.planned_requests(db, prose_items, writer, distractors_only=True)
        sends = "those questions, with their answers, sources and clips"
        return confirm_cost(db, project.id, url_for("redraw", project_id=project.id), writer, sends, requests)
    redraws.start(db, me, project.id, report, writer)
    return changed()


@router.post("/projects/{project_id}/regroupings")
def regroup(project: OwnerProject, db: Db, me: Me, confirmed: FormText = "") -> Response:
    writer = projects.model_for(project, JobKind.QUESTIONS)
    unconfirmed = writer.hosted and confirmed != str(writer)
    if unconfirmed and (requests := project_regrouping.planned_requests(db, project.id, writer)):
        url = url_for("regroup", project_id=project.id)
        return confirm_cost(db, project.id, url, writer, regrouping.DATA_SENT, requests)
    project_regrouping.start(db, me, project.id, writer)
    return changed()
