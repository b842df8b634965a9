"""The Jinja environment, for pages and for the files that are written from a template."""

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from benchside.core.paths import bundled
from benchside.core.wording import clock, counted, exact_clock

templates = Environment(
    loader=FileSystemLoader(bundled("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(clock=clock, counted=counted, exact_clock=exact_clock)


def render_text(template: str, **context: object) -> str:
    """Render a template that is the same whoever looks at it."""
    return templates.get_template(template).render(context)
