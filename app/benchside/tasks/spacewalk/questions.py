"""Answering a question about a stretch of video."""

import re
from collections.abc import Iterator

from benchside.analysis.items import Period
from benchside.formats import spacewalk as files
from benchside.formats.problems import Problem
from benchside.prompts.answering import Asked, Occasion
from benchside.tasks.base import sign
from benchside.tasks.spacewalk.base import Spacewalk
from benchside.tasks.spacewalk.folder import TITLE, Folder


class QuestionAnswering(Spacewalk):
    name = "spacewalk-qa"
    title = f"{TITLE} questions"
    stem = "question_answering"
    questions_sign = sign("question_id")
    answers_sign = re.compile(r"\A\s*\[\s*(\d+|null)\s*[,\]]")

    def problems(self, data: bytes, name: str, folder: Folder) -> Iterator[Problem]:
        return iter(files.read_questions(data, name))

    def windows(self, occasion: Occasion, asked: Asked) -> list[Period]:
        return [asked.clip] if asked.clip else []
