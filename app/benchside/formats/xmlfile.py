"""Parses XML. A DOCTYPE is refused, so a file can declare no entities and can name no other file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.parsers import expat

from benchside.core.errors import InputError
from benchside.core.text import strip_invisible

MAX_XML_DEPTH = 256  # This is libxml2's own limit.
MAX_TAG_LENGTH = 2**18  # XML is checked in chunks of this length, and each must hold a “<”.


@dataclass(slots=True)
class XmlElement:
    """Unlike those of ElementTree and lxml, this element knows its exact line in a file of any length."""

    tag: str
    attributes: dict[str, str]
    line: int
    text: str = ""
    children: list["XmlElement"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip()

    def all(self, tag: str) -> list["XmlElement"]:
        return [child for child in self.children if child.tag == tag]


class _NoTree:
    """With this as its target, lxml builds nothing and never calls back into Python."""

    def close(self) -> None:
        return None


class _ChunkFile:
    def __init__(self, chunks: Iterable[bytes], name: str) -> None:
        self._chunks, self._name = iter(chunks), name

    def read(self, _size: int) -> bytes:
        """lxml keeps whatever it is given beyond the size that it asked for."""
        chunk = next(self._chunks, b"")
        if len(chunk) == MAX_TAG_LENGTH and b"<" not in chunk:
            raise _too_long(self._name)
        return chunk


def check_shape(chunks: Iterable[bytes], name: str, encoding: str | None = None) -> bool:
    """Refuse a huge tag or deep nesting, many times faster than parsing. Return whether the XML is valid."""
    from lxml import etree  # Importing it with the module would slow every start-up.

    parser = etree.XMLParser(target=_NoTree(), resolve_entities=False, encoding=encoding)
    try:
        etree.parse(_ChunkFile(chunks, name), parser)  # `parser.feed` would apply no limit on depth.
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in str(error):
            raise _too_deep(name) from error
        return False
    return True


def parse_xml(text: str, name: str) -> XmlElement:
    body = text.lstrip()
    skipped_lines = text.count("\n", 0, len(text) - len(body))
    starts = range(0, len(body), MAX_TAG_LENGTH)
    if any(body.find("<", start, start + MAX_TAG_LENGTH) < 0 for start in starts[:-1]):
        raise _too_long(name)
    chunks = (body[start : start + MAX_TAG_LENGTH].encode(errors="ignore") for start in starts)
    check_shape(chunks, name, "utf-8")  # If it is not valid, expat will say where.
    parser, stack = expat.ParserCreate(), [XmlElement("", {}, 0)]
    parser.buffer_text = True

    def place() -> str:
        return f"{name}, line {skipped_lines + parser.CurrentLineNumber}"

    def open_element(tag: str, attributes: dict[str, str]) -> None:
        if len(stack) > MAX_XML_DEPTH:
            raise _too_deep(place())
        element = XmlElement(tag, attributes, skipped_lines + parser.CurrentLineNumber)
        stack[-1].children.append(element)
        stack.append(element)

    def add_text(characters: str) -> None:
        element = stack[-1]
        if not element.children and (element.text or not characters.isspace()):
            element.text += characters
            if len(element.text) > MAX_TAG_LENGTH:
                raise _too_long(place())

    def refuse_doctype(*_: object) -> None:
        raise InputError(f"{place()}: a DOCTYPE is not read, since it can name other files. Remove it.")

    parser.StartElementHandler, parser.EndElementHandler = open_element, lambda _: stack.pop()
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = add_text, refuse_doctype
    try:
        parser.Parse(strip_invisible(body), True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise InputError(f"{place()}: this is not valid XML ({reason}). Save it again.") from error
    return stack[0].children.pop()


def _too_deep(place: str) -> InputError:
    return InputError(f"{place}: elements are nested more than {MAX_XML_DEPTH} deep. Flatten them.")


def _too_long(place: str) -> InputError:
    return InputError(
        f"{place}: a tag or its text is over the limit of {MAX_TAG_LENGTH:,} characters. Shorten it."
    )
