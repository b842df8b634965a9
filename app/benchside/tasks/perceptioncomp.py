import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from benchside.formats import perceptioncomp as files
from benchside.formats.problems import Answer, Problem
from benchside.prompts import answering
from benchside.prompts.answering import Asked, Occasion
from benchside.prompts.request import Request
from benchside.tasks.base import Benchmark, Dataset, sign

_TAGGED = re.compile(r"<answer>(.*?)</answer>", re.I | re.S)
_AFTER_ANSWER = re.compile(r"(?i:answer)[\s\W]*(?:is[\s\W]+)?([A-E]\b|[a-e](?=[^\w ]|$))")
_LONE = re.compile(r"\b[A-E]\b")
_THOUGHT = re.compile(r"<think>.*?\S.*?</think>", re.I | re.S)


class PerceptionComp(Benchmark):
    name = "perceptioncomp"
    title = "PerceptionComp"
    templates = ("perceptioncomp.txt", "perceptioncomp_again.txt")
    options = frozenset({"force_thinking"})
    frames = 64
    shows_original = True
    categorised = True
    accuracy_is = "as published"
    accuracy_note = "“As published” also counts the letters that a file stores for failed calls."
    questions_sign = sign("answer_choice_0")
    answers_sign = sign("Predicted Answer")

    def request(self, occasion: Occasion, asked: Asked) -> Request:
        return Request(
            answering.posed(occasion, asked, self.templates[0], files.in_a_row(list(asked.choices.values()))),
            video=answering.original(occasion),
            letters="" if occasion.delivery.force_thinking else "".join(asked.choices),
            temperature=occasion.temperature,
        )

    def insist(self, occasion: Occasion, request: Request, reply: str) -> Request | None:
        if not occasion.delivery.force_thinking or _THOUGHT.search(reply):
            return None
        return replace(request, text=f"{request.text}\n\n{occasion.wording.text(self.templates[1])}")

    def read(self, reply: str, choices: Mapping[str, str]) -> str | None:
        """The last answer block, else the letter after the first “Answer”, else the last lone letter."""
        blocks = _TAGGED.findall(reply)
        block = blocks[-1].strip() if blocks else ""
        letters = (
            _LONE.findall(block.upper() if len(block) == 1 else block)
            or _AFTER_ANSWER.findall(reply)
            or _LONE.findall(reply)[-1:]
        )
        letter = letters[0].upper() if letters else ""
        return letter if letter in choices else None

    def read_questions(self, path: Path, read: Callable[[Path], bytes]) -> list[Dataset]:
        return [Dataset(self.title, {self.name: files.read_questions(read(path), str(path))})]

    def read_answers(self, data: bytes, path: Path, problems: Sequence[Problem]) -> list[Answer]:
        return files.read_results(data, str(path), problems)

    def model_of(self, path: Path) -> str:
        return path.stem.removeprefix("Results-")

    def write_answers(
        self, label: str, answers: Sequence[Answer], problems: Sequence[Problem]
    ) -> dict[str, bytes]:
        return {
            f"Results-{label}.json": files.write_results(answers),
            f"Results-{label}.csv": files.write_table(answers),
        }
