from benchside.db import transaction
from benchside.questions import writing
from benchside.spans.models import Span
from tests.support.world import LINES, rows


def test_only_spans_with_a_stage1_label_and_no_item_are_waiting(world):
    with transaction() as db:
        assert [span.annotation_id for span in writing.unwritten(db, world.recording)] == ["cloudy"]


def test_the_writer_is_told_the_goal_and_what_led_up_to_the_remark(world):
    (span,) = rows(Span, Span.annotation_id == "gloves")
    with transaction() as db:
        remark = writing.remark_of(db, span, writing.goal_of(db, world.recording), with_video=True)
    assert (remark.goal, remark.before) == (LINES[0], f"{LINES[1]} Gloves on 🧤")
    assert remark.video is None  # the recording has none
