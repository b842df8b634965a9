import pytest

from benchside.core.errors import InputError
from tests.support.talks import labelled, read, said, workbook

AGGREGATED = [
    ("Observation id", "Time offset (s)", "Subject", "Behavior", "Behavioral category", "Modifier #1",
     "Behavior type", "Start (s)", "Stop (s)", "Duration (s)", "Image index start", "Comment start"),
    ("day1", "0.0", "Mei", "stir", "hands", "fast", "STATE", "1.500", "4.000", "2.500", "NA", "spills"),
    ("day1", "0.0", "Tom", "stir", "hands", "", "STATE", "2.000", "5.000", "3.000", "NA", ""),
    ("day1", "0.0", "No focal subject", "drop", "", "", "POINT", "3.250", "3.250", "NA", "NA", ""),
]  # fmt: skip
EVENTS = [
    ("1.500", "Mei", "stir", "fast", "spills", "START"),
    ("2.000", "Tom", "stir", "", "", "START"),
    ("3.250", "", "drop", "", "", "POINT"),
    ("4.000", "Mei", "stir", "", "", "STOP"),
    ("5.000", "Tom", "stir", "", "", "STOP"),
]
UNDER_A_TITLE = [
    ("Observation id", "day1"),
    (),
    ("Time offset (s)", "0.0"),
    ("Time", "Subject", "Behavior", "Modifier 1", "Comment", "Status"),
    *EVENTS,
]
WITH_AN_OFFSET_COLUMN = [
    ("Time offset (s)", "Time", "Subject", "Behavior", "Modifier #1", "Comment", "Behavior type"),
    *(("0.0", *event) for event in EVENTS),
]


def joined(rows, mark="\t"):
    return "\n".join(map(mark.join, rows))


@pytest.mark.parametrize("rows", [AGGREGATED, UNDER_A_TITLE, WITH_AN_OFFSET_COLUMN])
def test_each_event_is_a_span_with_its_subject_in_the_note(rows):
    for content in (joined(rows), joined(rows, ","), workbook(Events=rows)):
        assert [(span.start, span.end, span.labels, span.note) for span in read(content).spans] == [
            (1.5, 4, ("STIR",), "Mei; fast; spills"),
            (2, 5, ("STIR",), "Tom"),
            (3.25, 3.25, ("DROP",), ""),
        ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (UNDER_A_TITLE[:-1], "f, line 6: this event has no STOP"),
        (UNDER_A_TITLE[:4] + EVENTS[1:], "f, line 7: this event has no START"),
        ([*AGGREGATED, ("day2", *AGGREGATED[1][1:])], "f, line 5: a second observation"),
    ],
)
def test_unpaired_events_and_a_second_observation_are_refused(rows, message):
    with pytest.raises(InputError, match=message):
        read(joined(rows))


def test_a_transcript_with_a_column_of_behaviours_is_still_a_transcript():
    assert said("start,end,text,behavior\n1,2,Stir,looks up") == [(1, 2, None, "Stir")]


def test_a_real_export(shared):
    content = (shared / "formats/boris_aggregated.tsv").read_bytes()
    assert (len(labelled(content)), labelled(content)[0]) == (18, (1.8, 8.125, ("S",), ""))
    assert "several media files" in read(content).notes[0]
