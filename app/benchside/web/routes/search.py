from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from benchside.operations import search
from benchside.web.access import Db, Me, MemberProject
from benchside.web.pages import render

router = APIRouter()


@router.get("/projects/{project_id}/search")
def search_page(
    request: Request, project: MemberProject, query: Annotated[search.SearchQuery, Query()], db: Db, me: Me
) -> Response:
    scope = search.Scope.of(db, project.id, me)
    return render(
        request,
        "search/search.html",
        project=project,
        query=query,
        kinds=scope.kinds,
        menus=search.menus(db, scope),
        results=search.find(db, scope, query),
        max_typed=search.MAX_TYPED,
    )
