from collections.abc import Iterable

from fastapi import Depends, FastAPI
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles

from benchside.accounts.routes import router as accounts
from benchside.activity.routes import router as activity
from benchside.agreement.routes import router as agreement
from benchside.assignments.routes import router as assignments
from benchside.audit.routes import router as audit
from benchside.bundled import bundled
from benchside.details.routes import router as details
from benchside.evaluation.routes import router as evaluation
from benchside.imports.routes import router as imports
from benchside.jobs.routes import router as jobs
from benchside.leaderboard.routes import router as leaderboard
from benchside.people.routes import router as people
from benchside.pipeline.routes import router as pipeline
from benchside.privacy.routes import router as privacy
from benchside.projects.routes import router as projects
from benchside.questions.routes import router as questions
from benchside.recordings.routes import router as recordings
from benchside.releases.routes import router as releases
from benchside.review.routes import router as review
from benchside.studio.routes import router as studio
from benchside.timeline.routes import router as timeline
from benchside.transcripts.routes import router as transcripts
from benchside.tuning.routes import router as tuning
from benchside.web.access import anyone
from benchside.web.failures import explain_failures
from benchside.web.guards import Guards
from benchside.web.visits import Visits

MAX_REQUEST_BYTES = 2**20
ROUTERS = (
    studio,  # first, since routes are tried in order and its saves are most of the requests
    accounts,
    projects,
    people,
    activity,
    recordings,
    imports,
    transcripts,
    assignments,
    agreement,
    details,
    timeline,
    pipeline,
    questions,
    tuning,
    review,
    audit,
    releases,
    privacy,
    evaluation,
    leaderboard,
    jobs,
)


def create_app(hosts: Iterable[str] = ()) -> FastAPI:
    """`hosts` are the names it answers to, besides the loopback ones."""
    app = FastAPI(openapi_url=None, max_body_size=MAX_REQUEST_BYTES)
    app.add_middleware(Visits)
    app.add_middleware(Guards, hosts=hosts)
    explain_failures(app)
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=bundled("static")))

    @app.get("/healthz", dependencies=[Depends(anyone)])
    def healthz() -> PlainTextResponse:
        return PlainTextResponse("ok")

    return app
