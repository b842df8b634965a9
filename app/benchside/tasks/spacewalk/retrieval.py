"""Telling which of two moments is in the same step as a third."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from benchside.analysis.items import Period
from benchside.formats import spacewalk as files
from benchside.formats.problems import Problem
from benchside.formats.spacewalk import FPS
from benchside.tasks.base import sign
from benchside.tasks.spacewalk.base import Timed, problem_at
from benchside.tasks.spacewalk.folder import TITLE, Folder


class Retrieval(Timed):
    name = "spacewalk-retrieval"
    title = f"{TITLE} retrieval"
    stem = "retrieval"
    questions_sign = sign("query_frame_index")
    answers_sign = re.compile(r'\A\s*\{\s*"[^"]*"\s*:\s*\[\s*(null\s*,\s*)*[01]\s*[,\]]')

    def problems(self, data: bytes, name: str, folder: Folder) -> Iterator[Problem]:
        annotation = folder.segments
        for video, triplets in files.read_triplets(data, name).items():
            ends = [each.end for each in annotation.get(video, [])]
            for position, (query, candidates, label) in enumerate(triplets):
                yield problem_at(
                    video,
                    position,
                    query,
                    "retrieval",
                    question=f"Which moment is in the same step as the one at {query / FPS:.0f}s?",
                    options=tuple(str(Period(each / FPS - 1, each / FPS + 1)) for each in candidates),
                    key=label,
                    cluster=f"segment {bisect_right(ends, query)}" if ends else "",
                )
