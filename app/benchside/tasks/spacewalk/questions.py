"""The task of answering a question about a stretch of video."""

import re
from collections.abc import Iterator

from benchside.core.times import Period
from benchside.formats import spacewalk as files
from benchside.formats.benchmark_questions import BenchmarkQuestion
from benchside.prompts.answer_requests import AskedItem, RequestContext
from benchside.tasks.base import json_key_pattern
from benchside.tasks.spacewalk.base import SpacewalkTask
from benchside.tasks.spacewalk.folder import TITLE, SpacewalkFolder


class QuestionAnswering(SpacewalkTask):
    name = "spacewalk-qa"
    title = f"{TITLE} questions"
    stem = "question_answering"
    questions_pattern = json_key_pattern("question_id")
    answers_pattern = re.compile(r"\A\s*\[\s*(\d+|null)\s*[,\]]")

    def parse_questions(self, data: bytes, name: str, folder: SpacewalkFolder) -> Iterator[BenchmarkQuestion]:
        return iter(files.read_questions(data, name))

    def windows(self, context: RequestContext, item: AskedItem) -> list[Period]:
        return [item.clip] if item.clip else []
