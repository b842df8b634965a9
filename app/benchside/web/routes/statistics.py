from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Request, Response

from benchside.core.errors import InputError, NotFoundError
from benchside.db.tables import Release
from benchside.formats.bar_charts import bars
from benchside.publishing.statistics import CHARTED, TABLES, Statistics
from benchside.releases import service as releases
from benchside.web.access import Db, ReviewerProject
from benchside.web.pages import render
from benchside.web.table_files import TableFormat, download_table

router = APIRouter()


def _statistics(project: ReviewerProject, db: Db, release: str = "") -> Statistics:
    chosen = db.get(Release, release) if release else None
    if release and not (chosen and chosen.project_id == project.id):
        raise NotFoundError("There is no such release in this project.")
    return Statistics(db, project.id, chosen)


Chosen = Annotated[Statistics, Depends(_statistics)]


@router.get("/projects/{project_id}/statistics")
def statistics_page(request: Request, project: ReviewerProject, statistics: Chosen, db: Db) -> Response:
    tables = {name: table(statistics) for name, table in TABLES.items()}
    return render(
        request,
        "statistics/statistics.html",
        project=project,
        releases=releases.of_project(db, project.id),
        statistics=statistics,
        tables=tables,
        charts={name: bars(tables[name]) for name in CHARTED},
    )


@router.get("/projects/{project_id}/statistics/{name}")
def download_statistics(
    project: ReviewerProject, statistics: Chosen, name: str, format: TableFormat | Literal["svg"] = "csv"
) -> Response:
    if name not in TABLES:
        raise NotFoundError(f"There is no such table. Choose from {', '.join(TABLES)}.")
    if format == "svg" and name not in CHARTED:
        raise InputError(f"That table has no chart. Choose from {', '.join(CHARTED)}.")
    return download_table(TABLES[name](statistics), (statistics.release or project).name, format)
