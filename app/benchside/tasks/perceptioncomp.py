import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from benchside.formats import perceptioncomp as files
from benchside.formats.benchmark_questions import BenchmarkAnswer, BenchmarkQuestion
from benchside.prompts import answer_requests
from benchside.prompts.answer_requests import AskedItem, RequestContext
from benchside.prompts.request import Request
from benchside.tasks.base import Benchmark, Dataset, json_key_pattern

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
    accuracy_label = "as published"
    accuracy_note = "“As published” also counts the letters that a file stores for failed calls."
    questions_pattern = json_key_pattern("answer_choice_0")
    answers_pattern = json_key_pattern("Predicted Answer")

    def request(self, occasion: RequestContext, asked: AskedItem) -> Request:
        return Request(
            answer_requests.question_text(
                occasion, asked, self.templates[0], files.inline_options(list(asked.choices.values()))
            ),
            video=answer_requests.original_video(occasion),
            letters="" if occasion.delivery.force_thinking else "".join(asked.choices),
            temperature=occasion.temperature,
        )

    def insist(self, occasion: RequestContext, request: Request, reply: str) -> Request | None:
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

    def read_answers(
        self, data: bytes, path: Path, problems: Sequence[BenchmarkQuestion]
    ) -> list[BenchmarkAnswer]:
        return files.read_results(data, str(path), problems)

    def model_from_path(self, path: Path) -> str:
        return path.stem.removeprefix("Results-")

    def write_answers(
        self, label: str, answers: Sequence[BenchmarkAnswer], problems: Sequence[BenchmarkQuestion]
    ) -> dict[str, bytes]:
        return {
            f"Results-{label}.json": files.write_results(answers),
            f"Results-{label}.csv": files.write_table(answers),
        }
