from collections.abc import Mapping
from functools import cache
from mimetypes import guess_type
from urllib.parse import quote

from fastapi.responses import HTMLResponse, RedirectResponse, Response
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from benchside.core.model_names import ModelName
from benchside.core.paths import bundled
from benchside.core.wording import clock, counted
from benchside.web.visits import visit

_templates = Environment(
    loader=FileSystemLoader(bundled("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(clock=clock, counted=counted, model=ModelName.parse)


@cache
def _modules(folder: str) -> list[str]:
    """For preloading. A browser would otherwise find them one level of imports at a time."""
    return [
        f"/static/js/{folder}/{path.name}"
        for path in sorted((bundled("static") / "js" / folder).glob("*.js"))
    ]


_templates.globals.update(modules=_modules, visit=visit, may=lambda least: visit().may(least))


def render(template: str, status: int = 200, **context: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(context), status)


def redirect(path: str) -> Response:
    return RedirectResponse(path, 303)


def download(content: bytes, name: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=guess_type(name)[0], headers={"Content-Disposition": disposition})


def changed() -> Response:
    """Tells the live parts of an htmx page to fetch themselves again."""
    return Response(status_code=204, headers={"HX-Trigger": "changed"})


def confirm_cost(
    url: str, model: ModelName, sends: str, estimate: object, fields: Mapping[str, object] = {}
) -> Response:
    """Shows what a hosted job would send and cost, with a button that posts `fields` to `url`, confirmed."""
    return dialog(
        "pipeline/confirm.html", url=url, model=model, sends=sends, estimate=estimate, fields=fields
    )


def dialog(template: str, **context: object) -> Response:
    """Opens over the htmx page that asked."""
    response = render(template, 200, **context)
    response.headers.update({"HX-Retarget": "#confirm", "HX-Reswap": "innerHTML", "HX-Trigger": "ask"})
    return response
