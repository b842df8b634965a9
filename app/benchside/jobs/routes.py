from fastapi import APIRouter, Response

from benchside.jobs import service as jobs
from benchside.web.access import Db, MyJob, MyProject
from benchside.web.pages import changed, render

router = APIRouter()


@router.get("/projects/{project_id}/jobs")
def jobs_page(project: MyProject, db: Db) -> Response:
    return render("jobs/list.html", project=project, jobs=jobs.recent(db, project.id))


@router.post("/jobs/{job_id}/cancel")
def cancel(job: MyJob, db: Db) -> Response:
    jobs.cancel(db, job)
    return changed()


@router.post("/jobs/{job_id}/retry")
def retry(job: MyJob) -> Response:
    jobs.retry(job)
    return changed()


@router.post("/jobs/{job_id}/dismiss")
def dismiss(job: MyJob) -> Response:
    jobs.dismiss(job)
    return changed()
