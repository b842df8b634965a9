"""What Whisper and its ports print as they work: `[00:01.000 --> 00:03.000]  words`, among log messages."""

import re

from benchside.core.errors import InputError
from benchside.core.text import normalise
from benchside.core.wording import counted
from benchside.formats.cues import SubtitleCue, new_cue, resembles_timing
from benchside.formats.jsonfile import text_lines

_TIME = r"\d[\d:.,]{0,20}"
# faster-whisper's example writes “[0.00s -> 2.00s]”, and WhisperX puts “Transcript:” first.
_ROW = re.compile(rf"(?:Transcript: )?\[ ?({_TIME})s? ?(?:-{{1,2}}>|[-–](?= ?\d+:)) ?({_TIME})s? ?\](.*)")
_BROKEN_ROW = re.compile(r"\[\d+:\d\d|.{0,20}\d ?--> ?\d+:\d")
_LOG_MESSAGE = re.compile(
    r"\w+_\w+:|main:|Progress:|.{0,300}(\d%\||Warning:)|warnings\.warn|(DEBUG|INFO|WARNING)\b"
    r"|\[?\d{4}-\d\d-\d\d[ T]\d|Processing (segment at|audio with)|Detected language|VAD filter"
    r"|(Compression ratio|Log probability|No speech) threshold"
)
_TURN_MARK = "[SPEAKER_TURN]"  # whisper.cpp marks where a new speaker begins, but not who it is.


def is_console_output(text: str) -> bool:
    """whisper.cpp prints many lines about its model before the first words."""
    rows = map(normalise, text[: 2**15].split("\n"))
    first = next(
        (row for row in rows if _ROW.match(row) or _BROKEN_ROW.match(row) or resembles_timing(row)), ""
    )
    return bool(_ROW.match(first))


def read_console_cues(text: str, name: str, notes: list[str]) -> list[SubtitleCue]:
    """A line with no times continues the one above it, if it is no log message and more speech follows."""
    cues: list[SubtitleCue] = []
    untimed: list[tuple[int, str]] = []
    skipped: list[tuple[int, str]] = []
    for number, row in enumerate(map(normalise, text_lines(text, name)), 1):
        if timing := _ROW.match(row):
            is_wrapped = bool(cues) and not any(_LOG_MESSAGE.match(each) for _, each in untimed)
            if is_wrapped:
                cues[-1].rows += [each for _, each in untimed]
            else:
                skipped += untimed
            cue, untimed = new_cue(timing, f"{name}, line {number}"), []
            if cues and not is_wrapped and cue.start < cues[-1].start:
                raise InputError(
                    f"{cue.place}: the times begin again, as for a second recording. "
                    "Give each recording a file of its own."
                )
            cue.rows = [words] if (words := timing[3].removesuffix(_TURN_MARK).strip()) else []
            cues.append(cue)
        elif _BROKEN_ROW.match(row):
            raise InputError(
                f"{name}, line {number}: “{row[:40]}” does not begin with two times. "
                "Write it like “[01:23.500 --> 01:25.000] words”."
            )
        elif row and cues and not cues[-1].rows and not untimed and not _LOG_MESSAGE.match(row):
            cues[-1].rows.append(row)
        elif row:
            untimed.append((number, row))
    if skipped := skipped + untimed:
        number, row = (untimed or skipped)[0]
        notes.append(
            f"Passed over {counted(len(skipped), 'line')} with no times, as in line {number}: “{row[:40]}”."
        )
    return cues
