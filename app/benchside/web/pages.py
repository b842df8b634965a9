from collections.abc import Iterable
from functools import cache, partial
from mimetypes import guess_type
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from sqlmodel import Session

from benchside.analysis.items import STAGE_MEANINGS, plain_title
from benchside.core.model_names import ModelName
from benchside.core.paths import bundled
from benchside.core.settings import get_settings
from benchside.core.templates import render_text, templates
from benchside.jobs.estimates import estimate
from benchside.prompts.request import Request as ModelRequest
from benchside.web.access import has_team, may
from benchside.web.urls import url_for

templates.filters.update(model=ModelName.parse, stage=plain_title, stage_meaning=STAGE_MEANINGS.get)


@cache
def _modules(folder: str) -> list[str]:
    """A folder's scripts, to preload. A browser would otherwise find them one level of imports at a time."""
    return [
        url_for("static", path=f"js/{folder}/{path.name}")
        for path in sorted((bundled("static") / "js" / folder).glob("*.js"))
    ]


templates.globals.update(modules=_modules, profiles=lambda: get_settings().profiles, url_for=url_for)


def render(request: Request, template: str, status: int = 200, **context: object) -> HTMLResponse:
    """The template also gets `me`, the signed-in account if there is one, `may(role)` and `has_team()`."""
    viewer = {
        "me": getattr(request.state, "account", None),
        "may": partial(may, request),
        "has_team": partial(has_team, request),
    }
    return HTMLResponse(render_text(template, **viewer | context), status)


def redirect(path: str) -> Response:
    return RedirectResponse(path, 303)


def htmx_redirect(path: str) -> Response:
    return Response(status_code=204, headers={"HX-Redirect": path})


def htmx_refresh() -> Response:
    return Response(status_code=204, headers={"HX-Refresh": "true"})


def download(content: bytes, name: str) -> Response:
    return Response(content, media_type=guess_type(name)[0], headers=_attachment(name))


def streamed_download(chunks: Iterable[bytes], name: str) -> Response:
    return StreamingResponse(chunks, media_type=guess_type(name)[0], headers=_attachment(name))


def _attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}


def with_version(response: Response, version: str) -> Response:
    """Tell a field that saves itself which version its next change is based on."""
    response.headers["ETag"] = f'"{version}"'
    return response


def changed() -> Response:
    """Tells the live parts of an htmx page to fetch themselves again."""
    return Response(status_code=204, headers={"HX-Trigger": "changed"})


def confirm_cost(
    db: Session,
    project_id: str,
    url: str,
    model: ModelName,
    sends: str,
    requests: Iterable[ModelRequest],
    /,
    **fields: object,
) -> Response:
    """Shows what a hosted job would send and cost, with a button that posts `fields` to `url`, confirmed."""
    cost = estimate(db, project_id, model, requests)
    return dialog("confirm_cost.html", url=url, model=model, sends=sends, estimate=cost, fields=fields)


def dialog(template: str, **context: object) -> Response:
    """Opens a dialog over the htmx page that made the request."""
    headers = {"HX-Retarget": "#confirm", "HX-Reswap": "innerHTML", "HX-Trigger": "ask"}
    return HTMLResponse(render_text(template, **context), headers=headers)
