"""What Google says of its models, as far as their ids tell."""

import re

_VERSION = re.compile(r"(?:^|/)gemini-(\d{1,3})(?:\.(\d{1,3}))?(?:-|$)", re.I)


def version(model_id: str) -> tuple[int, int] | None:
    """None for an alias such as `gemini-flash-latest`, and for another maker's model."""
    found = _VERSION.search(model_id)
    return (int(found[1]), int(found[2] or 0)) if found else None


def ignores_temperature(model_id: str) -> bool:
    return (version(model_id) or (0, 0)) >= (3, 6)


def takes_thinking_budget(model_id: str) -> bool:
    """Later models take a level."""
    return version(model_id) == (2, 5)


def default_thinking(model_id: str) -> str:
    """The level that a model thinks at when it is given none."""
    if "flash-lite" in model_id or (version(model_id) or (3, 0)) < (2, 5):
        return "none"
    return "high" if "-pro" in model_id else "medium"


def may_loop(model_id: str, temperature: float | None) -> bool:
    return temperature is not None and temperature < 1 and (version(model_id) or (0, 0)) >= (3, 0)
