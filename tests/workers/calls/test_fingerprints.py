"""A job finds the replies that it has paid for by these values, which are those of the first release."""

from pathlib import Path

import pytest

from benchside.core.paths import MediaFolder
from benchside.core.times import Period
from benchside.prompts import distractors, judging, questions, scenes, states, timeline
from benchside.prompts.request import Example, Request, Video
from benchside.prompts.view import View
from benchside_workers.calls.log import request_fingerprint

MEDIA = MediaFolder(Path("/any/home/media/abc"))
REQUESTS = {
    "e6ad5491a2a51f32ba0e82b1bfad55575dbef4bcdc35a5e563396b67fa91b726": Request("Which?", letters="ABC"),
    "7bb75a0b7ce23f274108ee8efd7c1c1629d25a1fb881676530cf900c6c686078": Request(
        "Why the “burette”? Avoid: rinse.",
        system="Be brief.",
        examples=(Example("Why?", "To see."),),
        video=Video(View.plain(MEDIA), 10, 42.5, skips=(Period(20, 25.5),)),
        schema=questions.QuestionAnswerReply,
        temperature=0.7,
        opening="Why",
        hint=" Avoid: rinse.",
    ),
    "c9da5bf257aecfcf47b50dcd375cca7b146c54cd63abd786012d237d673368eb": Request(
        "What?", video=Video(View.plain(MEDIA), 0, 9, original=Path("/any/video.mp4")), yes_or_no=True
    ),
}
SCHEMAS = {
    "ad5fb396fe9c": distractors.BlindDistractorsReply,
    "c8b747876894": distractors.BlindTimesReply,
    "d54a830eaf9f": distractors.GroundedDistractorReply,
    "20a8d8beddd7": distractors.GroundedTimeReply,
    "07ab03a0685f": judging.JudgeReply,
    "e6fb87c4e03f": questions.QuestionAnswerReply,
    "71d7cd6477bf": questions.QuestionOnlyReply,
    "4a434045c31f": questions.Stage2Reply,
    "0fde8bf6c7c6": questions.Stage3Reply,
    "590f4a7d8673": scenes.MergeReply,
    "425b616288de": scenes.SplitReply,
    "a9642d17bfdb": states.ClipStateReply,
    "07be62c302a1": timeline.TimelineReply,
}


@pytest.mark.parametrize("fingerprint", REQUESTS)
def test_a_request_keeps_its_fingerprint(fingerprint):
    assert request_fingerprint(REQUESTS[fingerprint]) == fingerprint


@pytest.mark.parametrize("prefix", SCHEMAS)
def test_a_schema_keeps_its_fingerprint_under_a_new_name(prefix):
    assert request_fingerprint(Request("", schema=SCHEMAS[prefix])).startswith(prefix)
