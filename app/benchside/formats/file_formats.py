"""Detects a text file's format from its first lines, never from its name."""

import re
from enum import Enum, auto

from benchside.formats.columns import COMPLETE_HEADER
from benchside.formats.console_cues import is_console_output
from benchside.formats.cues import has_cues
from benchside.formats.delimited import find_header, is_headerless_table
from benchside.formats.eaf import is_eaf
from benchside.formats.jsonfile import resembles_json
from benchside.formats.praat import is_textgrid
from benchside.formats.rttm import is_rttm
from benchside.formats.timestamped_text import is_timestamped_text
from benchside.formats.turn_text import is_turn_text
from benchside.formats.webvtt import is_webvtt

_SURELY_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')


class FileFormat(Enum):
    JSON = auto()
    TIMESTAMPED_TEXT = auto()
    RTTM = auto()
    SRT = auto()
    WEBVTT = auto()
    CONSOLE_OUTPUT = auto()
    TURN_TEXT = auto()
    EAF = auto()
    TEXTGRID = auto()
    DELIMITED = auto()


def detect_format(text: str) -> FileFormat | None:
    """Spoken words can resemble any format, so the most reliable signs are checked first."""
    if _SURELY_JSON.match(text):
        return FileFormat.JSON
    if is_eaf(text):
        return FileFormat.EAF
    if is_textgrid(text):
        return FileFormat.TEXTGRID
    if is_headerless_table(text):
        return FileFormat.DELIMITED
    header, head = find_header(text), text[: 2**16]
    is_table = False
    if header and header.score == COMPLETE_HEADER:
        is_table, head = True, "\n".join(head.split("\n")[: header.row.number - 1])
    if is_webvtt(head):
        return FileFormat.WEBVTT
    if is_console_output(head):
        return FileFormat.CONSOLE_OUTPUT
    if is_timestamped_text(head.lstrip().partition("\n")[0]):
        return FileFormat.TIMESTAMPED_TEXT
    if has_cues(head):
        return FileFormat.SRT
    if is_timestamped_text(head):
        return FileFormat.TIMESTAMPED_TEXT
    if is_table:
        return FileFormat.DELIMITED
    if is_rttm(text):
        return FileFormat.RTTM
    if is_turn_text(text):
        return FileFormat.TURN_TEXT
    if resembles_json(text):
        return FileFormat.JSON
    return FileFormat.DELIMITED if header else None
