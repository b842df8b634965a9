"""Tells speakers' names from spoken words, in formats that do not mark them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from benchside.core.wording import MAX_NAME, counted, short_list
from benchside.formats.lines import TranscriptLine, Word

_BRACKETED = re.compile(r"\[(.{1,100}?)\]:(?: |$)")  # WhisperX writes “[Name]: words”.
# Deepgram's captions have “[speaker 0]”, and whisper.cpp's “(speaker 0)”.
_NUMBERED = re.compile(r"[\[(](speaker[ _]?(?:\d{1,3}|[a-z?]))[\])] ?", re.IGNORECASE)
# Zoom writes “Name: words”.
_BARE = re.compile(r"(?:>> ?|- )?(?!\d+:)([^\s:?!\u200b]{1,40}(?: [^\s:?!]{1,40}){0,8}):(?: |$)")
_SURE = re.compile(r">>|speaker[ _]?(\d+|[a-z]):", re.IGNORECASE)
_NEW_SPEAKER = (">>", "- ")
_HEADING = re.compile(
    r"(note|nb|n\.b\.|ps|warning|caution|danger|important|tip|hint|reminder|remember|example|result|step|part"
    r"|chapter|section|figure|first|second|third|next|finally|okay|ok)( \d+| one| two| three)?",
    re.IGNORECASE,
)
_REMARK = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_SENTENCE_END = re.compile(r"([?!,…。？！]|\w{3}\.|\b[a-z]{1,2}\.)$")
_PARTICLES = frozenset(("al", "bin", "da", "de", "del", "den", "der", "di", "dos", "el", "la", "van", "von"))
_MAX_NAME_WORDS = 5


def looks_like_name(text: str) -> bool:
    """A name is a few words with capitals, such as “Ana de Luca (Guest)”, and does not end a sentence."""
    if len(text) > MAX_NAME or _SENTENCE_END.search(text) or _HEADING.fullmatch(text):
        return False
    words = [word for word in _REMARK.sub("", text).split() if word not in _PARTICLES]
    has_letters = any(map(str.isalpha, text))
    return has_letters and 0 < len(words) <= _MAX_NAME_WORDS and not any(word[0].islower() for word in words)


def likely_names(texts: Sequence[str]) -> set[str]:
    """Pick the texts that look like names, and those that come too often to be anything else."""
    return {
        text
        for text, count in Counter(texts).items()
        if looks_like_name(text) or (count > 1 and 20 * count > len(texts) and looks_like_name(text.title()))
    }


def are_names(rows: Sequence[str]) -> bool:
    """Tell whether the rows that stand in one place of each block, such as the first, are speakers."""
    names = likely_names(rows)
    named = sum(row in names for row in rows)
    recurs = len(names) < named
    has_capitals = all(name != name.lower() for name in names)
    return 5 * named >= 4 * len(rows) if recurs else named == len(rows) > 1 and has_capitals


def begins_with_name(text: str) -> bool:
    return any(pattern.match(text) for pattern in (_BRACKETED, _NUMBERED, _BARE))


def opening_names(text: str) -> set[str]:
    """Return the name that `text` begins with, if there is one."""
    return {name[1]} if (name := _BARE.match(text)) and looks_like_name(name[1]) else set()


def with_speakers(
    spoken: Sequence[tuple[TranscriptLine, bool]], notes: list[str]
) -> Iterator[TranscriptLine]:
    """Move the names that begin lines into their speakers. Each line says whether it was escaped."""

    def match(pattern: re.Pattern[str]) -> list[re.Match[str] | None]:
        return [None if line.speaker or escaped else pattern.match(line.text) for line, escaped in spoken]

    bracketed = match(_BRACKETED)
    bare = [None if other else name for name, other in zip(match(_BARE), bracketed, strict=True)]
    is_marked = any(bracketed) or any(line.speaker for line, _ in spoken)
    names = [a or b for a, b in zip(match(_NUMBERED), _speakers_among(bare, is_marked, notes), strict=True)]
    if carries := not is_marked and _is_named_on_change(names):
        speakers = short_list(list(dict.fromkeys(name[1] for name in names if name)))
        notes.append(f"Cues with no name go to the speaker named last. The speakers are {speakers}.")
    speaker = None
    for (line, _), marked, unmarked in zip(spoken, bracketed, names, strict=True):
        if name := marked or unmarked:
            speaker = None if name[1].lower() == "speaker ?" else name[1].strip() or None
        elif not carries or line.text.startswith(_NEW_SPEAKER):
            speaker = None
        yield _with_speaker(line, speaker, name.end() if name else 0) if name or speaker else line


def _speakers_among(
    bare: list[re.Match[str] | None], is_marked: bool, notes: list[str]
) -> list[re.Match[str] | None]:
    """“Note: stir” names nobody, so names must begin most cues, or take turns as speakers do."""
    bare = [None if not name or _HEADING.fullmatch(name[1]) else name for name in bare]
    likely = likely_names([name[1] for name in bare if name])
    names = [name if name and name[1] in likely else None for name in bare]
    take_turns = not is_marked and _take_turns(names)
    counted_names = names if None in bare and (take_turns or not likely) else bare
    if 2 * sum(map(bool, counted_names)) > len(bare):
        return bare
    if take_turns:
        return names
    if likely and not is_marked:
        notes.append(
            f"“{next(name[1] for name in names if name)}:” may name a speaker, but names like it begin only "
            f"{counted(sum(map(bool, names)), 'cue')}, so they stay in the text. "
            "To name speakers, write “[Name]:”."
        )
    return [None] * len(bare)


def _take_turns(names: list[re.Match[str] | None]) -> bool:
    counts = Counter(name[1] for name in names if name)
    recurring = sum(count > 1 for count in counts.values())
    if recurring > 1 or any(_SURE.match(name[0]) for name in names if name):
        return True
    # Unless a name comes back after another, “Method: knead it” is a heading, and “Ana: Knead it” a turn.
    comes_back = recurring > 0 and len(counts) > 1
    if not comes_back and all(_reads_as_heading(name) for name in names if name):
        return False
    # Music or a title may come before the first words.
    opens = any(names[:3] if recurring else names[:1])
    return opens and (recurring > 0 or (len(counts) > 1 and 10 * len(counts) >= len(names)))


def _reads_as_heading(name: re.Match[str]) -> bool:
    is_one_word = name[1].istitle() and name[1].isalpha()
    return is_one_word and name.string[name.end() :][:1].islower()


def _is_named_on_change(names: list[re.Match[str] | None]) -> bool:
    """Zoom repeats a name in every cue, so there a cue without one has an unknown speaker."""
    repeats = sum(bool(name and following and name[1] == following[1]) for name, following in pairwise(names))
    return any(names) and 2 * repeats < names.count(None)


def _with_speaker(line: TranscriptLine, speaker: str | None, cut: int) -> TranscriptLine:
    words = (Word(offset - cut, stop - cut, *times) for offset, stop, *times in line.words if offset >= cut)
    return replace(line, speaker=speaker, text=line.text[cut:], words=tuple(words))
