import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from benchside.formats import perceptioncomp as files
from benchside.formats.benchmark_questions import BenchmarkAnswer
from benchside.formats.files import read_file
from benchside.prompts.answer_requests import AskedItem, RequestContext, original_video, question_text
from benchside.prompts.request import Request
from benchside.tasks.base import Answers, Benchmark, Dataset, Questions, json_key_pattern

_ANSWER_BLOCK = re.compile(r"<answer>(.*?)</answer>", re.I | re.S)
_AFTER_ANSWER = re.compile(r"(?i:answer)[\s\W]*(?:is[\s\W]+)?([A-E]\b|[a-e](?=[^\w ]|$))")
_LONE_LETTER = re.compile(r"\b[A-E]\b")
_THINK_BLOCK = re.compile(r"(?>.*?<think>)\s*+\S.*?</think>", re.I | re.S)
_TO_LAST_BLOCK = re.compile(r".*</answer>|", re.I | re.S)


class PerceptionComp(Benchmark):
    name = "perceptioncomp"
    title = "PerceptionComp"
    templates = ("perceptioncomp.txt", "perceptioncomp_again.txt")
    delivery_fields = frozenset({"force_thinking"})
    frames = 64
    shows_original = True
    categorised = True
    accuracy_label = "as published"
    accuracy_note = "“As published” also counts the letters that a file stores for failed calls."
    questions_pattern = json_key_pattern("answer_choice_0")
    answers_pattern = json_key_pattern("Predicted Answer")

    @property
    def parser_version(self) -> None:
        return None

    def request(self, context: RequestContext, item: AskedItem) -> Request:
        options = files.inline_options(list(item.choices.values()))
        return Request(
            question_text(context, item, self.templates[0], options),
            video=original_video(context),
            letters="" if context.delivery.force_thinking else "".join(item.choices),
            temperature=context.temperature,
        )

    def retry_request(self, context: RequestContext, request: Request, reply: str) -> Request | None:
        if not context.delivery.force_thinking or _THINK_BLOCK.match(reply):
            return None
        return replace(request, text=f"{request.text}\n\n{context.prompts.text(self.templates[1])}")

    def read(self, reply: str, choices: Mapping[str, str]) -> str | None:
        """Use the last answer block, else the letter after the first “Answer”, else the last lone letter."""
        # Searching past the last block would scan the rest again for each tag that is never closed.
        blocks = _ANSWER_BLOCK.findall(reply, 0, next(_TO_LAST_BLOCK.finditer(reply)).end())
        block = blocks[-1].strip() if blocks else ""
        letters = (
            _LONE_LETTER.findall(block.upper() if len(block) == 1 else block)
            or _AFTER_ANSWER.findall(reply)
            or _LONE_LETTER.findall(reply)[-1:]
        )
        letter = letters[0].upper() if letters else ""
        return letter if letter in choices else None

    def read_questions(self, path: Path) -> list[Dataset]:
        return [Dataset(self.title, {self.name: files.read_questions(read_file(path), str(path))})]

    def read_answers(self, data: bytes, path: Path, questions: Questions) -> list[BenchmarkAnswer]:
        return files.read_results(data, str(path), questions)

    def model_from_path(self, path: Path) -> str:
        return path.stem.removeprefix("Results-")

    def write_answers(self, label: str, answers: Answers, questions: Questions) -> dict[str, bytes]:
        return {
            f"Results-{label}.json": files.write_results(answers),
            f"Results-{label}.csv": files.write_table(answers),
        }
