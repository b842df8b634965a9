"""Goal documents, which are plain text, PDF or Word files."""

from dataclasses import dataclass, field

from benchside.core.decoding import decode
from benchside.core.errors import InputError
from benchside.core.text import normal_form, strip_invisible
from benchside.core.wording import short_list
from benchside.formats.document_kinds import is_text
from benchside.formats.file_formats import FileFormat, detect_format
from benchside.formats.jsonfile import check_size
from benchside.formats.pdf import is_pdf, read_pages
from benchside.formats.word import is_word, read_paragraphs

MAX_CHARACTERS = 100_000

_OLD_OR_LOCKED_OFFICE_FILE = b"\xd0\xcf\x11\xe0"
_LIGATURES = {code: normal_form("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}


@dataclass(frozen=True)
class GoalFile:
    """Only text is kept, so the name of a PDF or Word file gains “.txt”."""

    name: str
    text: str
    format_name: str
    notes: list[str] = field(default_factory=list)


def read_goal(data: bytes, name: str) -> GoalFile:
    check_size(len(data), name)
    if is_pdf(data):
        text, notes = _pdf_text(data, name)
        goal = GoalFile(f"{name}.txt", text, "PDF", notes)
    elif is_word(data):
        goal = GoalFile(f"{name}.txt", _word_text(data, name), "Word")
    elif data.startswith(_OLD_OR_LOCKED_OFFICE_FILE):
        raise InputError(f"{name} is an encrypted or old Office file. Save it as .docx, without a password.")
    elif data and (data.startswith(b"{\\rtf") or not is_text(data)):
        raise InputError(f"{name} is not plain text, PDF or Word. Save it as one of those.")
    else:
        goal = GoalFile(name, decode(data, name).replace("\0", ""), "Text")
    if not goal.text.strip():
        raise InputError(f"{name} is empty. Give it some text, or remove it.")
    return goal


def is_untimed_word_document(data: bytes, name: str) -> bool:
    """A Word file that is not a transcript is taken for a goal document."""
    return is_word(data) and detect_format("\n".join(read_paragraphs(data, name))) in (None, FileFormat.JSON)


def _pdf_text(data: bytes, name: str) -> tuple[str, list[str]]:
    pages, length = [], 0
    for page in read_pages(data, name):
        _check_length(length := length + len(page), name)
        pages.append(strip_invisible(page).translate(_LIGATURES).strip())
    if not any(pages):
        raise InputError(f"{name} has no text, and may be a scan. Run text recognition (OCR) on it first.")
    blank = [f"page {number}" for number, page in enumerate(pages, 1) if not page]
    notes = [f"No text was found on {short_list(blank)}, which may be scanned."]
    return "\n\n".join(filter(None, pages)), notes if blank else []


def _word_text(data: bytes, name: str) -> str:
    text = "\n".join(read_paragraphs(data, name)).strip()
    _check_length(len(text), name)
    if not text:
        raise InputError(f"{name} has no text, and may hold only pictures. Type or paste its words in.")
    return strip_invisible(text)


def _check_length(length: int, name: str) -> None:
    if length > MAX_CHARACTERS:
        raise InputError(f"{name} is over the limit of {MAX_CHARACTERS:,} characters for a goal. Shorten it.")
