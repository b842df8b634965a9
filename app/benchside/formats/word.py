"""The text of Word documents. Nothing is unpacked to disk, and no link is followed."""

import re
import zlib
from io import BytesIO
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from benchside.core.errors import InputError
from benchside.formats.jsonfile import check_count, check_size

MAX_PARTS = 10_000
MAX_BODY_BYTES = 32 * 2**20
MAX_MARKUP = 1_500_000
MAX_DEPTH = 200

_BODY = re.compile(r"word/document\d*\.xml")  # Word for the web numbers it.
_HUGE_TAG = re.compile(rb"<[^<]{1000000}")
_PART_SIGNATURE = b"PK\x01\x02"
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# These hold tab stops, tracked deletions, and a second copy of each text box.
_HIDDEN = {"pPr", "del", "moveFrom", "Fallback"}
_DAMAGE = (BadZipFile, expat.ExpatError, zlib.error, EOFError, LookupError, RuntimeError, ValueError)


def is_word(data: bytes) -> bool:
    """`data` must be the whole file. A damaged one matches too, so that reading can say what is wrong."""
    if not data.startswith(b"PK\x03\x04") or b"word/document" not in data:
        return False
    try:
        return data.count(_PART_SIGNATURE) > MAX_PARTS or bool(_body_parts(ZipFile(BytesIO(data))))
    except _DAMAGE:
        return True


def read_paragraphs(data: bytes, name: str) -> list[str]:
    """Return the paragraphs in order, those of tables too. Line breaks and tabs within one are kept."""
    check_size(len(data), name)
    check_count(data.count(_PART_SIGNATURE), name, "parts", MAX_PARTS)
    try:
        return _paragraphs(_read_body(data, name), name)
    except _DAMAGE as error:
        raise InputError(
            f"{name} is not a Word document that can be read: it is damaged, locked, or of another kind. "
            "Save it again as .docx or plain text."
        ) from error


def _body_parts(archive: ZipFile) -> list[ZipInfo]:
    return [part for part in archive.infolist() if _BODY.fullmatch(part.filename)]


def _read_body(data: bytes, name: str) -> bytes:
    with ZipFile(BytesIO(data)) as archive:
        part = _body_parts(archive)[0]
        if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise BadZipFile("zipfile cannot limit what other methods unpack, and Word never uses them.")
        if part.file_size > MAX_BODY_BYTES:
            raise InputError(
                f"{name}, once unpacked, is over the limit of {MAX_BODY_BYTES >> 20} MB for a Word "
                "document's text. Split it up."
            )
        with archive.open(part) as stream:
            body = stream.read(MAX_BODY_BYTES)
    check_count(body.count(b"<") + body.count(b"="), name, "tags and attributes", MAX_MARKUP)
    if _HUGE_TAG.search(body):
        raise InputError(
            f"{name} is over the limit of 1 MB for one tag or run of text. Save it as plain text."
        )
    return body


def _paragraphs(body: bytes, name: str) -> list[str]:
    """This builds no tree, which would take many times the document's size."""
    paragraphs: list[str] = []
    pieces: list[str] = []
    stack = ["root"]  # Within a hidden element, every entry is empty.

    def open_element(qualified: str, _: object) -> None:
        if len(stack) > MAX_DEPTH:
            raise InputError(f"{name} nests its contents more than {MAX_DEPTH} deep. Save it as plain text.")
        tag = qualified.rpartition(":")[2]
        stack.append("" if tag in _HIDDEN or not stack[-1] else tag)

    def close_element(_: str) -> None:
        if (tag := stack.pop()) == "p":
            paragraphs.append("".join(pieces))
            pieces.clear()
        elif tag in _CHARACTERS:
            pieces.append(_CHARACTERS[tag])

    def add_text(text: str) -> None:
        if stack[-1] == "t":
            pieces.append(text)

    def refuse_doctype(*_: object) -> None:
        raise expat.ExpatError("A DOCTYPE can declare entities, and Word never writes one.")

    parser = expat.ParserCreate(intern=None)
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = open_element, close_element
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = add_text, refuse_doctype
    parser.Parse(body, True)
    return paragraphs
