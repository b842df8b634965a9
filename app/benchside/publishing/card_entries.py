"""The parts of a published card that only a release's owners know."""

import re
from dataclasses import asdict, dataclass
from typing import Literal, NamedTuple

from sqlmodel import Session

from benchside.core.errors import InputError, NotFoundError
from benchside.core.text import normalise, strip_invisible
from benchside.core.versions import require_version, version_of
from benchside.db import lock_row
from benchside.db.tables import Account, Release
from benchside.projects import activity


class Licence(NamedTuple):
    name: str
    url: str


OTHER = "other"
# The keys are Hugging Face's identifiers.
LICENCES = {
    "cc-by-4.0": Licence("CC BY 4.0", "https://creativecommons.org/licenses/by/4.0/"),
    "cc-by-sa-4.0": Licence("CC BY-SA 4.0", "https://creativecommons.org/licenses/by-sa/4.0/"),
    "cc-by-nc-4.0": Licence("CC BY-NC 4.0", "https://creativecommons.org/licenses/by-nc/4.0/"),
    "cc-by-nc-sa-4.0": Licence("CC BY-NC-SA 4.0", "https://creativecommons.org/licenses/by-nc-sa/4.0/"),
    "cc0-1.0": Licence("CC0 1.0", "https://creativecommons.org/publicdomain/zero/1.0/"),
}
MAX_LINE, MAX_TEXT = 300, 10_000
_WEB_ADDRESS = re.compile(r"https?://\w[\w.:-]*([/?#][^\s<>]*)?", re.I)


class CardField(NamedTuple):
    title: str
    kind: Literal["line", "address", "licence", "text", "code"]
    hint: str = ""
    if_missing: str = ""  # empty for a field that a card can do without

    @property
    def max_length(self) -> int:
        return MAX_TEXT if self.kind in ("text", "code") else MAX_LINE


FIELDS = {
    "title": CardField("Title", "line", "The benchmark's name", "a title"),
    "summary": CardField(
        "Summary", "text", "What work the videos show, and where and by whom they were recorded", "a summary"
    ),
    "authors": CardField("Authors", "text", "One person on each line", "authors"),
    "homepage": CardField("Homepage", "address", "https://"),
    "licence": CardField("Licence", "licence", "", "a licence"),
    "terms": CardField("Terms", "text", "The licence's name and its terms, or where to read them"),
    "citation": CardField("Citation", "code", "A BibTeX entry", "a citation"),
    "ethics": CardField(
        "Consent and ethics",
        "text",
        "What the people in the videos agreed to, and who approved the study",
        "a consent statement",
    ),
    "limits": CardField(
        "Known limits", "text", "One on each line. The card adds those that follow from its figures"
    ),
}


@dataclass(frozen=True)
class CardEntries:
    """An entry that nobody has filled in is empty."""

    title: str = ""
    summary: str = ""
    authors: str = ""
    homepage: str = ""
    licence: str = ""
    terms: str = ""  # these count only while the licence is OTHER
    citation: str = ""
    ethics: str = ""
    limits: str = ""

    @property
    def own_terms(self) -> str:
        return self.terms if self.licence == OTHER else ""


class CardForm(NamedTuple):
    fields: list[tuple[str, CardField, str, str]]  # each with its name, its text and its version
    licences: list[tuple[str, str]]
    warning: str


def of(release: Release) -> CardEntries:
    return CardEntries(**release.card_entries)


def lines_of(text: str) -> list[str]:
    return list(filter(None, map(normalise, text.splitlines())))


def missing(release: Release) -> list[str]:
    """What the card should have before it is published, each as words that can follow “lacks”."""
    entries = of(release)
    lacking = [FIELDS[name].if_missing for name, text in asdict(entries).items() if not text]
    if entries.licence == OTHER and not entries.terms:
        lacking.append("the terms of its licence")
    return list(filter(None, lacking))


def warning(release: Release) -> str:
    """One sentence on what is missing, or nothing if the card is complete."""
    *others, last = missing(release) or [""]
    return last and f"The card still lacks {' and '.join(filter(None, [', '.join(others), last]))}."


def form_of(release: Release) -> CardForm:
    fields = [(name, FIELDS[name], text, version_of(text)) for name, text in asdict(of(release)).items()]
    named = [(key, licence.name) for key, licence in LICENCES.items()]
    return CardForm(fields, [("", "Not chosen"), *named, (OTHER, "Other")], warning(release))


def write(db: Session, actor: Account, release: Release, name: str, typed: str, based_on: str) -> str:
    """Save one field and return its new version."""
    if name not in FIELDS:
        raise NotFoundError(f"The card has no field called “{name}”.")
    text = _checked(FIELDS[name], typed)
    lock_row(db, Release, release.id)
    db.refresh(release)
    stored = release.card_entries.get(name, "")
    if text != stored:
        require_version(based_on, stored)
        release.card_entries = release.card_entries | {name: text}
        activity.log(db, actor, release.project_id, "edited a release’s card:", FIELDS[name].title)
    return version_of(text)


def _checked(field: CardField, typed: str) -> str:
    is_long = field.kind in ("text", "code")
    text = "\n".join(strip_invisible(typed).strip().splitlines()) if is_long else normalise(typed)
    if len(text) > field.max_length:
        raise InputError(
            f"This has {len(text):,} characters, but the limit is {field.max_length:,}. Shorten it."
        )
    if text and field.kind == "address" and not _WEB_ADDRESS.fullmatch(text):
        raise InputError("Give a web address that begins with https:// and has no spaces.")
    if text and field.kind == "licence" and text not in (*LICENCES, OTHER):
        raise InputError(f"Choose a licence from {', '.join(LICENCES)} and {OTHER}.")
    return text
