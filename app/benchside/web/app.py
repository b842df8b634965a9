from collections.abc import Iterable

from fastapi import Depends, FastAPI
from fastapi.responses import PlainTextResponse
from fastapi.staticfiles import StaticFiles

from benchside.core.paths import bundled
from benchside.web.access import anyone
from benchside.web.errors import add_error_handlers
from benchside.web.guards import Guards
from benchside.web.routes.accounts import router as accounts
from benchside.web.routes.activity import router as activity
from benchside.web.routes.agreement import router as agreement
from benchside.web.routes.assignments import router as assignments
from benchside.web.routes.audit import router as audit
from benchside.web.routes.details import router as details
from benchside.web.routes.evaluation import router as evaluation
from benchside.web.routes.imports import router as imports
from benchside.web.routes.jobs import router as jobs
from benchside.web.routes.leaderboard import router as leaderboard
from benchside.web.routes.people import router as people
from benchside.web.routes.pipeline import router as pipeline
from benchside.web.routes.privacy import router as privacy
from benchside.web.routes.projects import router as projects
from benchside.web.routes.prompts import router as tuning
from benchside.web.routes.questions import router as questions
from benchside.web.routes.recordings import router as recordings
from benchside.web.routes.releases import router as releases
from benchside.web.routes.review import router as review
from benchside.web.routes.studio import router as studio
from benchside.web.routes.timeline import router as timeline
from benchside.web.routes.transcripts import router as transcripts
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
    add_error_handlers(app)
    for router in ROUTERS:
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=bundled("static")))

    @app.get("/healthz", dependencies=[Depends(anyone)])
    def healthz() -> PlainTextResponse:
        return PlainTextResponse("ok")

    return app
