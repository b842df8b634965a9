"""Parses XML. A DOCTYPE is refused, so a file can declare no entities and can name no other file."""

from dataclasses import dataclass, field
from xml.parsers import expat

from benchside.core.errors import InputError
from benchside.core.text import strip_invisible
from benchside.formats.jsonfile import MAX_DEPTH, check_count

MAX_TAGS = 5_000_000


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


def parse_xml(text: str, name: str) -> XmlElement:
    check_count(text.count("<"), name, "tags", MAX_TAGS)
    parser, body = expat.ParserCreate(), text.lstrip()
    parser.buffer_text = True
    skipped_lines = text.count("\n", 0, len(text) - len(body))
    stack = [XmlElement("", {}, 0)]

    def error_here(cause: str) -> InputError:
        return InputError(f"{name}, line {skipped_lines + parser.CurrentLineNumber}: {cause}")

    def open_element(tag: str, attributes: dict[str, str]) -> None:
        if len(stack) > MAX_DEPTH:
            raise error_here(f"elements are nested more than {MAX_DEPTH} deep. Flatten them.")
        element = XmlElement(tag, attributes, skipped_lines + parser.CurrentLineNumber)
        stack[-1].children.append(element)
        stack.append(element)

    def add_text(characters: str) -> None:
        if not stack[-1].children and (stack[-1].text or not characters.isspace()):
            stack[-1].text += characters

    def refuse_doctype(*_: object) -> None:
        raise error_here("a DOCTYPE is not read, since it can name other files. Remove it.")

    parser.StartElementHandler, parser.EndElementHandler = open_element, lambda _: stack.pop()
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = add_text, refuse_doctype
    try:
        parser.Parse(strip_invisible(body), True)
    except expat.ExpatError as error:
        reason = expat.ErrorString(error.code)
        raise error_here(f"this is not valid XML ({reason}). Save it again.") from error
    return stack[0].children.pop()
