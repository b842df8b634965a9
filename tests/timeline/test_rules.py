import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchside.analysis.timeline import check_timeline, repair_timeline
from benchside.core.errors import InputError
from benchside.formats.timeline import Entry, read_timeline, write_timeline

SECONDS = st.floats(-20, 140).map(lambda seconds: round(seconds, 1))
ENTRIES = st.lists(
    st.builds(Entry, SECONDS, SECONDS, st.just("text"), st.sampled_from([None, None, "flask"]))
)


def faults(entries):
    return [finding.message for finding in check_timeline(entries) if finding.is_fault]


@pytest.mark.parametrize(
    ("entries", "fault"),
    [
        ([Entry(5, 5, "a")], "does not end after it starts"),
        ([Entry(10, 20, "a"), Entry(0, 10, "b")], "out of order"),
        ([Entry(0, 10, "a"), Entry(9.4, 20, "b")], "overlap by 0.6 s"),
        ([Entry(0, 10, "a"), Entry(10, 20, "hot", "flask")], "overlaps no action"),
        ([Entry(0, 10, "a", extra={"note": 1})], "keys that the format lacks: note"),
    ],
)
def test_each_rule_names_its_fault(entries, fault):
    (message,) = faults(entries)
    assert fault in message


def test_a_small_overlap_is_allowed_and_a_gap_is_only_reported():
    (gap,) = check_timeline([Entry(0, 10, "a"), Entry(9.5, 20, "b"), Entry(75, 80, "c")])
    assert (gap.message, gap.is_fault) == ("No action from 0:20 to 1:15.", False)


@settings(derandomize=True, deadline=None)
@given(ENTRIES)
def test_repair_makes_any_timeline_valid_and_leaves_a_valid_one_alone(entries):
    repaired = repair_timeline(entries, 0, 120)
    assert faults(repaired) == []
    assert all(0 <= entry.start < entry.end <= 120 for entry in repaired)
    assert repair_timeline(repaired, 0, 120) == repaired


def test_an_action_that_repair_has_no_room_for_is_left_to_a_person():
    (kept,) = repair_timeline([Entry(0, 30, "Stirs"), Entry(10, 20, "Adds acid")], 0, 60)
    assert kept.conflicts == ("“Adds acid” was also placed here, at 0:10.",)


@settings(derandomize=True, deadline=None)
@given(ENTRIES)
def test_the_file_round_trips(entries):
    valid = repair_timeline(entries, 0, 120)
    read = read_timeline(write_timeline(valid), "t.json")
    assert [(e.start, e.end, e.text, e.subject) for e in read] == [
        (e.start, e.end, e.text, e.subject) for e in valid
    ]


def test_a_row_of_an_unknown_type_is_named():
    with pytest.raises(InputError, match=r"t\.json.*1.*type"):
        read_timeline(json.dumps([{"type": "wish", "start": 0, "end": 1}]).encode(), "t.json")
