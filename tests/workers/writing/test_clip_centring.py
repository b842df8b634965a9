import json
from pathlib import Path

import pytest

from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.prompts.context import SourceSpan, WriterContext
from benchside.prompts.view import View
from benchside_workers.providers.base import Reply
from benchside_workers.writing.questions import draft_question

SPAN = SourceSpan("stage1", "On ice, or it falls apart.", Period(100, 104), Period(85, 115))
VIDEO = View.plain(MediaFolder(Path("media")))


@pytest.mark.parametrize(
    ("media", "act_time", "clip"),
    [
        (VIDEO, "106s-110s", Period(93, 123)),
        (VIDEO, "110s-114s", Period(97, 125)),
        (VIDEO, "300s-310s", None),
        (VIDEO, "soon", None),
        (None, "106s-110s", None),
    ],
)
def test_a_clip_moves_to_the_act_only_if_the_writer_could_see_it_there(media, act_time, clip):
    fields = {
        "rationale": "",
        "act": "Chills it.",
        "act_time": act_time,
        "question": "Why?",
        "answer": "Heat.",
    }
    context = WriterContext("chemistry", Period(0, 125), media=media)
    assert draft_question(lambda *_: Reply(json.dumps(fields), "m", 1, 1), context, SPAN).clip == clip
