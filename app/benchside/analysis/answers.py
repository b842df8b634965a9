"""Read which option a model's reply picks."""

import re
import unicodedata
from collections.abc import Iterator, Mapping

Choices = Mapping[str, str]

_REASONING_TAG = r"(?:think|thinking|thought|reasoning|scratchpad)"
_UP_TO_REASONING_END = re.compile(rf"\A.*</{_REASONING_TAG}>", re.I | re.S)
_REASONING = re.compile(rf"<({_REASONING_TAG})>.*?(?:</\1>|\Z)", re.I | re.S)
_ANSWER_TAG = re.compile(r"<answer>([^<]*)|\\boxed\{(?:\\\w+\{)?([^{}]*)", re.I)
_MARKUP = re.compile(r"[*`$#\"“”]")

_LETTER = re.compile(
    r"""
    (?i:(?:option|choice|letter)\ )? '?
    (?: [(\[] (?P<bracketed>[A-Za-z]) [)\]]
        # “A” and “I” are words too, and so is any lower-case letter in the midst of a sentence.
      | (?P<capital>[B-HJ-Z]) (?![\w’]|[-.']\w)
      | (?P<wordlike>[A-Za-z]) (?![.']\w)
        (?=\ ?(?:[).,:;!?'(/}]|[-–—]\ |[–—]|$) | \ (?:because|since|as|is|and|or|but|seems|was)\b)
    ) [)']?
    """,
    re.X | re.M,
)
_ALTERNATIVE = re.compile(r",? ?(?:/|,|\(?or|and|&) ?(?:maybe |possibly |perhaps |else )?")
_VERB = re.compile(r" (?:is|are|was|does|would|seems|can)")
_SPACE = re.compile(r"\s*")
_SEPARATOR = re.compile(r"[\s.:,(–—-]*")

_HEDGE = (
    r"(?:\s(?:most |very )?(?:likely|probably|clearly|definitely|therefore|thus|actually|then|indeed),?)*"
)
_STATEMENT = re.compile(
    rf"""
    \b(?: answer
        | (?:correct|best|right|final|my|most\ \w+)\ (?:option|choice|letter|one|explanation|reason) )
    (?: (?:\ [\w']+){{0,6}}? (?:\ (?:is|be|to|remains)\b) {_HEDGE} :? | '?\ ?[:=–—-] | \n )
    | \bI(?:'d|'ll|'m|\ would|\ will|\ am)?\ (?:choose|pick|select|(?:go|going)\ (?:with|for))\b :?
    """,
    re.I | re.X,
)
_CONCLUSION = re.compile(
    rf"""
    \b(?:so|therefore|thus|hence|actually|instead|wait|correction|it's|it\ is|must\ be|should\ be
        |but|leaves|make\ that|I\ think|I\ believe|say)\b {_HEDGE} [,:]?
    """,
    re.I | re.X,
)
_VERDICT = re.compile(
    r"(?<![\w(])\(?([A-Z])\)? (?:is|seems|must be) (?:the )?(?:correct|right|best|answer|most \w+)\b(?!\?)"
)
_RETRACTION = re.compile(
    r"\b(?:no|wait|actually)[,.!]? that(?:'s| is) (?:wrong|not right)|scratch that", re.I
)
_SUPPOSITION = re.compile(r"(?:^|[.!?] )(?:if|had|were|unless)\b[^.!?\n]*\bwould\b[^.!?\n]*\Z", re.I | re.M)
_MENTION = re.compile(
    r"(?<![\w(°])\(?([A-Z])\)|\b(?i:option|choice) ([A-Z])\b|^(?:- )?([A-Z])[.:](?!\w)"
    r"|(?<!\b[A-Z])[.,:!] ([A-Z])\.?\Z",
    re.M,
)
_LABEL = re.compile(r"^(?:- )?\(?[A-Z][).:] ", re.M)
_DOUBT = re.compile(
    r"\b(?:not|no|never|neither|nor|cannot|wrong|incorrect|unlikely|rules? out|ruled out|eliminat\w+"
    r"|if|unless|whether|either|might|tempting)\b|n't|\?",
    re.I,
)
_CLAUSE_END = re.compile(r"[.,;!\n]|(?<=\?)|\b(?:because|since|but|as|so|which)\b")
_CLAUSE_REACH = 120


def read_answer(reply: str | None, choices: Choices) -> str | None:
    """The letter that a careful person would read in the reply, or None where they would have to guess."""
    text = _UP_TO_REASONING_END.sub("", _REASONING.sub("", reply or ""))
    if tagged := _ANSWER_TAG.findall(text):
        text = "".join(tagged[-1])
    text = _strip_markup(text)
    options = {letter: _strip_markup(option).rstrip(".") for letter, option in choices.items()}
    statements = dict(_statements(text, options))
    picked = statements[max(statements)] if statements else _implied(text, options)
    return next(iter(picked)) if len(picked) == 1 and picked <= choices.keys() else None


def read_answer_strictly(reply: str | None, choices: Choices) -> str | None:
    """The published rule, which looks only at the last line."""
    lines = re.sub(r"[*_]", "", reply or "").strip().splitlines()
    line = lines[-1].strip() if lines else ""
    candidates = (
        line.strip(" .:\"'"),
        *re.findall(r"\b([A-Z])[.\"']*$", line),
        *re.findall(r"\b([A-Z])\)", line)[:1],
    )
    return next((letter for letter in candidates if letter in choices), None)


def _strip_markup(text: str) -> str:
    text = _MARKUP.sub("", unicodedata.normalize("NFKC", text)).replace("_", " ").replace("’", "'")
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())


def _statements(text: str, options: Choices) -> Iterator[tuple[int, set[str]]]:
    """Every place where the reply commits itself, with the letters that it names there."""
    for cue in _STATEMENT.finditer(text):
        letters, _ = _named_at(text, cue.end(), options)
        supposed = _SUPPOSITION.search(text, max(0, cue.end() - _CLAUSE_REACH), cue.end())
        if letters and not supposed and not _DOUBT.search(_clause_before(text, cue.start()) + cue[0]):
            yield cue.end(), letters
    for cue in _CONCLUSION.finditer(text):
        letters, end = _named_at(text, cue.end(), options)
        if letters and not _clause_after(text, end).strip() and not _is_doubted(text, cue.end(), end):
            yield cue.end(), letters
    for verdict in _VERDICT.finditer(text):
        if not _DOUBT.search(_clause_before(text, verdict.start())):
            yield verdict.start(), {verdict[1]}
    for retraction in _RETRACTION.finditer(text):
        yield retraction.start(), set()
    # Letters on lines of their own; several in a row are a list, not an answer.
    for lines in re.finditer(r"(?:^\(?[A-Za-z]\)?\.?$\n?)+", text, re.M):
        yield lines.start(), set(re.findall("[A-Z]", lines[0].upper()))


def _named_at(text: str, position: int, options: Choices) -> tuple[set[str], int]:
    """The options named right here, by letter or in their own words, and where the naming ends."""
    letters: set[str] = set()
    start = _skip(_SPACE, text, position)
    while True:
        named, end = _one_named_at(text, start, options)
        # In “B, and A is wrong”, A begins another clause.
        if not named or (letters and _VERB.match(text, end)):
            return letters, position
        letters, position = letters | named, end
        start = _skip(_ALTERNATIVE, text, end)
        if start == end or len(letters) > 1:
            return letters, position


def _one_named_at(text: str, position: int, options: Choices) -> tuple[set[str], int]:
    """A letter that is followed by another option's words names both."""
    quoted, end = _quoted_at(text, position, options)
    match = _LETTER.match(text, position)
    if quoted or not match:
        return quoted, end
    letter = (match["bracketed"] or match["capital"] or match["wordlike"]).upper()
    start = _skip(_SEPARATOR, text, match.end())
    quoted, end = _quoted_at(text, start, options)
    if letter in quoted:
        return {letter}, end
    if quoted and not _clause_after(text, end).strip():
        return {letter} | quoted, end
    return {letter}, match.end()


def _quoted_at(text: str, position: int, options: Choices) -> tuple[set[str], int]:
    """The longest option whose words begin here."""
    ends = {
        letter: end
        for letter, option in options.items()
        if len(option) > 1 or option.isdigit()
        if text[position : (end := position + len(option))].lower() == option.lower()
        if not re.match(r"\w|[.,]\d", text[end : end + 2])
    }
    longest = max(ends.values(), default=position)
    return {letter for letter, end in ends.items() if end == longest}, longest


def _implied(text: str, options: Choices) -> set[str]:
    """Without a statement, take the option that the reply opens or closes with, else all that it names."""
    mentions = list(_mentions(text, options))
    opening, end = _named_at(text, 0, options)
    if len(opening) > 1:
        return opening
    goes_through_options = any(
        letters != opening and (text[start - 1] == "\n" or text[start + 1 : start + 2] == ")")
        for start, letters in mentions
    )
    stands_alone = not _clause_after(text, end).strip() or re.match(r"\(?[A-Za-z][).:] ", text)
    if opening and stands_alone and not goes_through_options and not _is_doubted(text, 0, end):
        return opening
    return _closing(text, options) or {letter for _, letters in mentions for letter in letters}


def _closing(text: str, options: Choices) -> set[str]:
    """Read a last line that is only an option's letter and words, if no other line begins with a letter."""
    start = text.rfind("\n") + 1
    letters, end = _named_at(text, start, options)
    is_only_label = [label.start() for label in _LABEL.finditer(text)] == [start]
    return letters if is_only_label and text[end:] in ("", ".") else set()


def _mentions(text: str, options: Choices) -> Iterator[tuple[int, set[str]]]:
    """The options that are named without being denied or questioned, each with its position."""
    starts = {match.start(match.lastindex or 0) for match in _MENTION.finditer(text)}
    for option in filter(None, options.values()):
        starts.update(match.start() for match in re.finditer(rf"(?<![\w.]){re.escape(option)}", text, re.I))
    end = 0
    for start in sorted(starts):
        if start >= end:
            letters, end = _named_at(text, start, options)
            if letters and not _is_doubted(text, start, end):
                yield start, letters


def _is_doubted(text: str, start: int, end: int) -> bool:
    return bool(_DOUBT.search(f"{_clause_before(text, start)} {_clause_after(text, end)}"))


def _clause_before(text: str, position: int) -> str:
    return str(_CLAUSE_END.split(text[max(0, position - _CLAUSE_REACH) : position])[-1])


def _clause_after(text: str, position: int) -> str:
    return str(_CLAUSE_END.split(text[position : position + _CLAUSE_REACH], maxsplit=1)[0])


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position
