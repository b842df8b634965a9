"""The task of telling which of two moments is in the same step as a third."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from benchside.core.times import Period
from benchside.formats import spacewalk as files
from benchside.formats.benchmark_questions import BenchmarkQuestion
from benchside.formats.spacewalk import FPS
from benchside.tasks.base import json_key_pattern
from benchside.tasks.spacewalk.base import TimedSpacewalkTask, question_at
from benchside.tasks.spacewalk.folder import TITLE, SpacewalkFolder


class Retrieval(TimedSpacewalkTask):
    name = "spacewalk-retrieval"
    title = f"{TITLE} retrieval"
    stem = "retrieval"
    questions_pattern = json_key_pattern("query_frame_index")
    answers_pattern = re.compile(r'\A\s*\{\s*"[^"]*"\s*:\s*\[\s*(null\s*,\s*)*[01]\s*[,\]]')

    def parse_questions(self, data: bytes, name: str, folder: SpacewalkFolder) -> Iterator[BenchmarkQuestion]:
        annotation = folder.segments
        for video, triplets in files.read_triplets(data, name).items():
            ends = [each.end for each in annotation.get(video, [])]
            for position, (query, candidates, label) in enumerate(triplets):
                yield question_at(
                    video,
                    position,
                    query,
                    "retrieval",
                    question=f"Which moment is in the same step as the one at {query / FPS:.0f}s?",
                    options=tuple(str(Period(each / FPS - 1, each / FPS + 1)) for each in candidates),
                    key=label,
                    cluster=f"segment {bisect_right(ends, query)}" if ends else "",
                )
