from pathlib import Path

from benchside.core.paths import MediaFolder
from benchside.prompts.request import Video
from benchside.prompts.scenes import MergeReply, SplitReply
from benchside.prompts.view import View
from benchside_workers.scenes.replies import scenes_from_replies

MEDIA = MediaFolder(Path())


def split(start, activity, *changes):
    reply = SplitReply(activity=activity, changes=[{"second": at, "activity": name} for at, name in changes])
    return {Video(View.plain(MEDIA), start, start + 10): reply}


def merge(at, continues):
    return {Video(View.plain(MEDIA), at - 1, at + 1): MergeReply(continues=continues)}


def scenes_of(replies, duration):
    return [(row.activity, row.start, row.end) for row in scenes_from_replies(replies, duration)]


def test_it_names_a_scene_for_what_most_of_it_was_called():
    replies = split(0, "Weighing", (8, "Lifting a jug")) | split(10, "pouring.") | merge(10, True)
    assert scenes_of(replies, 20.3) == [("Weighing", 0, 8), ("Pouring", 8, 20.3)]


def test_it_orders_changes_and_drops_those_that_cannot_be():
    changes = [("0:17", "Drying"), (99, "Late"), ("13s", "Rinsing"), (13, "Twice"), (3, "Early")]
    changes += [(-4, "Never"), ("soon", "Vague"), (15, "rinsing"), (10, "First"), (20, "Next")]
    replies = split(10, "Weighing", *changes) | split(0, "Weighing")
    assert scenes_of(replies, 20) == [("Weighing", 0, 13), ("Rinsing", 13, 17), ("Drying", 17, 20)]


def test_it_takes_a_missing_reply_to_mean_that_the_activity_continues():
    replies = split(0, "Weighing") | split(20, "Pouring") | merge(30, False)
    assert scenes_of(replies, 40) == [("Weighing", 0, 30), ("Unnamed activity", 30, 40)]


def test_it_keeps_names_short():
    ((name, _, _),) = scenes_of(split(0, "stirring\nand " * 50), 10)
    assert name.startswith("Stirring and stirring")
    assert len(name) <= 80
