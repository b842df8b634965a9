"""The one place where XML text is parsed. It may declare no entities, so it cannot reach outside itself."""

from dataclasses import dataclass, field
from xml.parsers import expat

from benchside.core.errors import InputError
from benchside.core.text import visible
from benchside.formats.jsonfile import MAX_DEPTH, limit_count

MAX_TAGS = 5_000_000


@dataclass(slots=True)
class Element:
    """Unlike ElementTree's, it knows its line."""

    tag: str
    attributes: dict[str, str]
    line: int
    text: str = ""
    children: list["Element"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "").strip()

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]


def parse_xml(text: str, name: str) -> Element:
    limit_count(text.count("<"), name, "tags", MAX_TAGS)
    parser, body = expat.ParserCreate(), text.lstrip()
    parser.buffer_text = True
    above = text.count("\n", 0, len(text) - len(body))
    path = [Element("", {}, 0)]

    def refusal(cause: str) -> InputError:
        return InputError(f"{name}, line {above + parser.CurrentLineNumber}: {cause}")

    def enter(tag: str, attributes: dict[str, str]) -> None:
        if len(path) > MAX_DEPTH:
            raise refusal(f"elements are nested more than {MAX_DEPTH} deep. Flatten them.")
        element = Element(tag, attributes, above + parser.CurrentLineNumber)
        path[-1].children.append(element)
        path.append(element)

    def keep(characters: str) -> None:
        if not path[-1].children and (path[-1].text or not characters.isspace()):
            path[-1].text += characters

    def refuse_doctype(*_: object) -> None:
        raise refusal("a DOCTYPE is not read, since it can name other files. Remove it.")

    parser.StartElementHandler, parser.EndElementHandler = enter, lambda _: path.pop()
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = keep, refuse_doctype
    try:
        parser.Parse(visible(body), True)
    except expat.ExpatError as error:
        raise refusal(f"this is not valid XML ({expat.ErrorString(error.code)}). Save it again.") from error
    return path[0].children.pop()
