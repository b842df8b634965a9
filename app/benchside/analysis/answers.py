"""Read which option a model's reply picks. Where that is in doubt it picks none."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from benchside.analysis import reply_phrases as phrases
from benchside.analysis.reply_markup import plain_text
from benchside.core.reasoning import final_text

# Raise this whenever some reply would be read differently. Stored runs then offer to be rescored.
PARSER_VERSION = 2

Choices = Mapping[str, str]

_ANSWER_TAG = re.compile(r"[<\[](/?)(?:final[_ ]?)?answer[>\]]", re.I)
_BOX = re.compile(r"⟦++([^⟦⟧]*+)⟧*+|⟧")
_WORD_START = re.compile(r"(?<![a-z\d.])")
_REACH = 160  # characters around a mention that can qualify it


def read_answer(reply: str | None, choices: Choices) -> str | None:
    """The letter that a careful person would read in the reply, or None where they would have to guess."""
    text = plain_text(_tagged_answer(final_text(reply or "")))
    if text in choices:
        return text
    options = {letter: _lower(plain_text(option)).rstrip(".") for letter, option in choices.items()}
    text = _BOX.sub(lambda box: _unboxed(box[1] or "", options), text)
    picked = _Reply(text, options).picked()
    # A model that fails to stop may go on to ask and answer a question of its own.
    if question := phrases.NEW_QUESTION.search(text):
        picked |= _Reply(text[: question.start()], options).picked()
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


def _tagged_answer(text: str) -> str:
    """What the last answer tags hold, unless the reply goes on to change its mind."""
    parts = _ANSWER_TAG.split(text)
    for index in reversed(range(1, len(parts), 2)):
        if not parts[index] and parts[index + 1].strip():
            rest = "".join(parts[index + 3 :: 2])
            return rest if phrases.REVISION.search(rest) else parts[index + 1].lstrip(":")
    return text


def _unboxed(content: str, options: Choices) -> str:
    """Only a box that holds an option is kept as a box, since models also box their working."""
    box = _Reply(content.strip(), options)
    named = box.named_at(0)
    is_option = not box.text[named.end :].strip(".") or phrases.LABEL.match(box.text)
    if named.letters & options.keys() and is_option:
        return " or ".join(f"⟦{letter}⟧" for letter in sorted(named.letters))
    return content


def _lower(text: str) -> str:
    """In lower case, and of the same length."""
    return text.replace("İ", "i").lower()


class _Mention(NamedTuple):
    """A stretch of a reply that names options, by letter or in their own words."""

    start: int
    end: int
    letters: frozenset[str] = frozenset()
    by_letter: bool = False


class _Reply:
    def __init__(self, text: str, options: Choices) -> None:
        self.text, self.lower, self.options = text, _lower(text), options
        self._quotable = {letter: each for letter, each in options.items() if len(each) > 1 or each.isdigit()}

    def picked(self) -> frozenset[str]:
        choice = self._stated() or self._implied()
        return choice.letters if choice and not self._is_withdrawn(choice) else frozenset()

    def _stated(self) -> _Mention | None:
        """The last statement. A mere remark replaces an earlier choice only after a change of mind."""
        choice = max(filter(None, (self._last_statement(), self._lone_letter())), default=None)
        covered = choice.end if choice else 0
        for remark in sorted(self._remarks(covered)):
            if remark.start >= covered:
                is_revised = phrases.REVISION.search(self.text, covered, remark.start)
                earlier = choice.letters if choice and not is_revised else frozenset()
                choice, covered = remark._replace(letters=remark.letters | earlier), remark.end
        return choice

    def _last_statement(self) -> _Mention | None:
        """Such as “The answer is B”, or a box."""
        found: list[tuple[re.Match[str], _Mention]] = []
        for cue in phrases.STATEMENT.finditer(self.text):
            mention = self.named_at(cue.end())
            if mention.letters and (not found or mention.start >= found[-1][1].end):
                found.append((cue, mention))
        return next((mention for cue, mention in reversed(found) if self._is_statement(cue, mention)), None)

    def _is_statement(self, cue: re.Match[str], mention: _Mention) -> bool:
        follows_heading = self.text.endswith("\n", 0, mention.start) and mention.start in self._list_starts
        is_subject = mention.by_letter and phrases.VERB.match(self.text, mention.end)
        is_weighed = phrases.HEDGED.search(cue[0]) and self._is_contrasted(mention)
        is_another = cue[0].startswith("answer ") and phrases.OTHER_ANSWER.search(
            self.text, max(0, cue.start() - _REACH), cue.start()
        )
        return not (follows_heading or is_subject or is_weighed or is_another) and self._is_asserted(mention)

    def _lone_letter(self) -> _Mention | None:
        """A letter on a line of its own. Several are headings, but for a last one that repeats a heading."""
        if not (lines := list(phrases.LONE_LETTER.finditer(self.text))):
            return None
        *earlier, last = (line[1] for line in lines)
        concludes = last in earlier and lines[-1].end() == len(self.text)
        mention = self.named_at(lines[-1].start())
        return mention if (concludes or set(earlier) <= {last}) and self._is_asserted(mention) else None

    def _remarks(self, start: int) -> Iterator[_Mention]:
        """Such as “so B” and “B is correct”."""
        for cue in phrases.CONCLUSION.finditer(self.text, start):
            mention = self.named_at(cue.end())
            is_alone = mention.letters and not self._clause_after(mention).strip()
            if is_alone and self._is_asserted(mention) and not self._is_contrasted(mention):
                yield mention
        for mention in self._mentions:
            verdict = mention.start >= start and phrases.VERDICT.match(self.text, mention.end)
            if not verdict or phrases.NAMES_A_THING.search(self._before(mention, phrases.CLAUSE_END)):
                continue
            whole = mention._replace(end=verdict.end())
            is_weighed = phrases.HEDGED.search(verdict[0]) and self._is_contrasted(whole)
            if self._is_asserted(whole) and not is_weighed:
                yield mention

    def _implied(self) -> _Mention | None:
        """Without a statement, the option that the reply opens or closes with, or else supports."""
        opening = self.named_at(0)
        if len(opening.letters) > 1 or (opening.letters and self._opens_with(opening)):
            return opening
        closing = self.named_at(self.text.rfind("\n") + 1)
        is_only_label = [label.start() for label in self._labels] == [closing.start]
        if is_only_label and self.text[closing.end :] in ("", ".") and self._is_asserted(closing):
            return closing
        candidates = [each for each in self._mentions if self._is_candidate(each)]
        letters = frozenset(letter for each in candidates for letter in each.letters)
        # An option's words in the midst of a long reply may be there by chance.
        supported = [
            each
            for each in candidates
            if self._is_supported(each) and (each.by_letter or self._is_outer(each))
        ]
        return supported[-1]._replace(letters=letters) if supported else None

    def _opens_with(self, opening: _Mention) -> bool:
        if (
            opening.start in self._listed
            or phrases.LONE_LETTER.match(self.text)
            or not self._is_asserted(opening)
        ):
            return False
        rest = self._clause_after(opening).strip()
        if not opening.by_letter:
            return not rest and not self._is_doubted(opening)
        # In “A) needs ice”, the letter is the subject of a remark.
        is_own_words = any(_lower(rest) in self.options.get(letter, "") for letter in opening.letters)
        return not rest or is_own_words or bool(phrases.LABEL.match(self.text) and not rest[0].islower())

    def _is_outer(self, mention: _Mention) -> bool:
        """Whether it is in the reply's first or last sentence."""
        is_first = len(self._before(mention, phrases.SENTENCE_END)) == mention.start
        return is_first or mention.end + len(self._after(mention, phrases.SENTENCE_END)) + 1 >= len(self.text)

    def _is_asserted(self, mention: _Mention) -> bool:
        """Whether nothing around a mention denies it, supposes it or makes it somebody else's."""
        sentence = self._before(mention, phrases.SENTENCE_END)
        own_view = phrases.CONTRAST.split(sentence)[-1]
        return not (
            phrases.DOUBT.search(self._before(mention, phrases.CLAUSE_END))
            or phrases.SUPPOSITION.match(own_view)
            or phrases.TENTATIVE.search(own_view)
            or phrases.DENIED_AFTER.match(self.text, mention.end)
            or phrases.IS_WRONG.match(self.text, mention.end)
            or phrases.FOREIGN_DENIAL.search(self._clause_after(mention).partition(":")[0])
        )

    def _is_candidate(self, mention: _Mention) -> bool:
        """There are endless ways to reject a letter, so one counts only beside known words of support."""
        if not self._is_asserted(mention):
            return False
        if not mention.by_letter or phrases.SUPPORT_AFTER.match(self.text, mention.end):
            return True
        before = self._before(mention, phrases.SENTENCE_END)
        is_entry = phrases.LEADS_TO_ENTRY.search(before) or (not before.strip("-• ") and self._has_list)
        ends_sentence = not self._after(mention, phrases.SENTENCE_END).strip(") ")
        is_led_up_to = phrases.SUPPORT_BEFORE.search(before) and not phrases.DOUBT.search(before)
        return bool(ends_sentence and is_led_up_to and not is_entry and mention.start not in self._listed)

    def _is_supported(self, mention: _Mention) -> bool:
        is_subject = phrases.VERB.match(self.text, mention.end)
        return self._is_candidate(mention) and not is_subject and not self._is_doubted(mention)

    def _is_doubted(self, mention: _Mention) -> bool:
        after = self._after(mention, phrases.SENTENCE_END)
        return bool(phrases.DOUBT.search(after.partition(" because ")[0])) or self._is_contrasted(mention)

    def _is_contrasted(self, mention: _Mention) -> bool:
        """Whether “but” follows in this sentence, or opens the next."""
        after = self._after(mention, phrases.SENTENCE_END)
        following = self._from(mention.end + len(after))
        return bool(phrases.CONTRAST.search(after) or phrases.CONTRAST.match(following.lstrip(".!\n ")))

    def _is_withdrawn(self, choice: _Mention) -> bool:
        """Whether the rest of the reply rejects the choice, thinks again, or turns to another option."""
        later = [each for each in self._mentions if each.start >= choice.end]
        others = [each for each in later if each.letters != choice.letters]
        # After another option is named, “that is wrong” is said of that one.
        limit = others[0].start if others else len(self.text)
        contrast = phrases.CONTRAST.search(self.text, choice.end)
        return bool(
            phrases.THAT_IS_WRONG.search(self.text, choice.end, limit)
            or phrases.REVISION.search(self.text, choice.end)
            or any(each.letters & choice.letters and self._is_rejected(each) for each in later)
            or (
                contrast
                and any(each.start > contrast.start() and self._is_supported(each) for each in others)
            )
        )

    def _is_rejected(self, mention: _Mention) -> bool:
        before = self._before(mention, phrases.CLAUSE_END)
        return mention.by_letter and bool(
            phrases.IS_WRONG.match(self.text, mention.end)
            or phrases.REJECTED_BEFORE.search(before)
            or phrases.FOREIGN_DENIAL.search(before + self._clause_after(mention).rstrip("?"))
        )

    @cached_property
    def _listed(self) -> set[int]:
        return {*self._list_starts, *self._list_starts.values()}

    @cached_property
    def _list_starts(self) -> dict[int, int]:
        """Where the reply goes through the options in order: each entry's start, with that of the next."""
        labelled = [each for each in self._mentions if phrases.ENTRY.match(self.text, each.start)]
        return {
            first.start: second.start
            for first, second in pairwise(labelled)
            if ord(min(second.letters)) == ord(min(first.letters)) + 1
            if not self.text.startswith(("\n", ".\n"), first.end) or not self._is_rejected(second)
        }

    @cached_property
    def _has_list(self) -> bool:
        return len(self._labels) + len(phrases.LONE_LETTER.findall(self.text)) > 1

    @cached_property
    def _labels(self) -> list[re.Match[str]]:
        return list(phrases.LABEL.finditer(self.text))

    @cached_property
    def _mentions(self) -> list[_Mention]:
        starts = {match.start() for match in phrases.MENTION.finditer(self.text)}
        for option in self._quotable.values():
            start = -len(option)
            while (start := self.lower.find(option, start + len(option))) >= 0:
                starts.update([start] if _WORD_START.match(self.lower, start) else [])
        mentions: list[_Mention] = []
        for start in sorted(starts):
            if not mentions or start >= mentions[-1].end:
                mention = self.named_at(start)
                mentions += [mention] if mention.letters & self.options.keys() else []
        return mentions

    def named_at(self, position: int) -> _Mention:
        """The option named right here, together with any that is offered as its alternative."""
        first = self._one_named_at(position + self.text[position : position + 1].isspace())
        joint = first.letters and phrases.ALTERNATIVE.match(self.text, first.end)
        if not joint:
            return first
        second = self._one_named_at(joint.end())
        # In “B, and A is wrong”, A begins another clause.
        if not second.letters or ("," in joint[0] and phrases.VERB.match(self.text, second.end)):
            return first
        return first._replace(end=second.end, letters=first.letters | second.letters)

    def _one_named_at(self, position: int) -> _Mention:
        """A letter that is followed by another option's words names both."""
        quoted, named = self._quoted_at(position), phrases.NAMED.match(self.text, position)
        if quoted.letters or not named:
            return quoted
        letter = named["bracketed"] or named["bare"]
        mention = _Mention(position, named.end(), frozenset(letter.upper()), by_letter=True)
        separator = phrases.SEPARATOR.match(self.text, named.end())
        quoted = self._quoted_at(separator.end() if separator else named.end())
        if mention.letters <= quoted.letters:
            return mention._replace(end=quoted.end + self.text.startswith(")", quoted.end))
        could_be_word = named["bare"] == named[0] and (letter in "AI" or letter.islower())
        if could_be_word and not phrases.AFTER_A_LETTER.match(self.text, named.end()):
            return _Mention(position, position)
        if quoted.letters and not self._clause_after(quoted).strip():
            return mention._replace(end=quoted.end, letters=mention.letters | quoted.letters)
        return mention

    def _quoted_at(self, position: int) -> _Mention:
        """The longest option whose words begin here."""
        ends = {
            letter: end
            for letter, option in self._quotable.items()
            if self.lower[position : (end := position + len(option))] == option
            if not re.match(r"\w|[.,]\d", self.text[end : end + 2])
        }
        longest = max(ends.values(), default=position)
        return _Mention(position, longest, frozenset(each for each, end in ends.items() if end == longest))

    def _before(self, mention: _Mention, boundary: re.Pattern[str]) -> str:
        """A mention that begins a line goes on from the line before, if that leads up to it."""
        text = self.text[max(0, mention.start - _REACH) : mention.start]
        return str(boundary.split(re.sub(r":\n(?:- )?\Z", ": ", text))[-1])

    def _after(self, mention: _Mention, boundary: re.Pattern[str]) -> str:
        return str(boundary.split(self._from(mention.end), maxsplit=1)[0])

    def _clause_after(self, mention: _Mention) -> str:
        return self._after(mention, phrases.CLAUSE_END)

    def _from(self, position: int) -> str:
        return self.text[position : position + _REACH]
