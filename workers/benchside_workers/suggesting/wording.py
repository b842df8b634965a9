"""Kinds of English wording that a sentence model, which attends to the topic, all but misses."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_KINDS = {
    "aim": r"\b(today|goal|aim|objective|purpose|find out)\b",
    "future": r"'ll\b|\b(will|going to|gonna|next|later|after\w*|once|ready for|tomorrow|meantime|you can)\b",
    "present": r"('m|'re|'s|\bis|\bare) (just |now )?(?!going)\w+ing\b|\b(let me|now)\b",
    "verdict": r"\b(looks?|seems?|feels?|good|still|too|enough|expected|happy|fine|wrong|ready|think)\b",
    "reason": r"\b(because|since|reason|why|that way|in order|which (will|means)|to help)\b"
    r"|\w,? so (that|it|i|we|you|the)\b|, to \w",
    "caution": r"\b(careful\w*|mak\w+ sure|in case|avoid\w*|prevent\w*|otherwise|verify\w*|check\w*|safe\w*"
    r"|remember|remind\w*|if)\b|, or\b",
    "general": r"\b(always|usually|typically|normally|generally|called|known as)\b",
}
_PATTERNS = [re.compile(pattern, re.IGNORECASE) for pattern in _KINDS.values()]


def kinds_of_wording(texts: Sequence[str]) -> NDArray[np.float64]:
    """A row for each text, with a 1 for each kind that it has."""
    found = [[bool(pattern.search(text.replace("’", "'"))) for pattern in _PATTERNS] for text in texts]
    return np.array(found, float).reshape(len(texts), len(_PATTERNS))
