"""How a file is written, told from its first lines and never from its name."""

import re
from enum import Enum, auto

from benchside.formats.columns import COMPLETE_HEADER
from benchside.formats.cues import has_cues
from benchside.formats.delimited import find_heading
from benchside.formats.eaf import is_eaf
from benchside.formats.jsonfile import resembles_json
from benchside.formats.rttm import is_rttm
from benchside.formats.timestamped_text import is_stamped_text
from benchside.formats.webvtt import is_webvtt

_SURELY_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


class FileFormat(Enum):
    JSON = auto()
    STAMPED = auto()
    RTTM = auto()
    SRT = auto()
    WEBVTT = auto()
    EAF = auto()
    DELIMITED = auto()


def detect_format(text: str) -> FileFormat | None:
    """Words can look like anything, so the surest signs are tried first."""
    if _SURELY_JSON.match(text):
        return FileFormat.JSON
    if is_eaf(text):
        return FileFormat.EAF
    heading, above = find_heading(text), text[: 2**16]
    is_table = False
    if heading and heading.likeness == COMPLETE_HEADER:
        is_table, above = True, "\n".join(above.split("\n")[: heading.row.number - 1])
    if is_webvtt(above):
        return FileFormat.WEBVTT
    if is_stamped_text(above.lstrip().partition("\n")[0]):
        return FileFormat.STAMPED
    if has_cues(above):
        return FileFormat.SRT
    if is_stamped_text(above):
        return FileFormat.STAMPED
    if is_table:
        return FileFormat.DELIMITED
    if is_rttm(text):
        return FileFormat.RTTM
    if resembles_json(text):
        return FileFormat.JSON
    return FileFormat.DELIMITED if heading else None
