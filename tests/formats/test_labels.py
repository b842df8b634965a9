import json

import pytest

from benchside.core.errors import InputError
from benchside.formats.labels import LabelledSpan, read_labels

SPAN = {"id": "a", "start": 1, "end": 2, "category": "PLAN"}


def read(*spans):
    return read_labels(json.dumps({"annotations": spans}).encode(), "labels.json")


def test_it_reads_a_span_with_mixed_line_ids():
    span = SPAN | {
        "transcript_text": "Next,\n the  acid",
        "transcript_line_ids": [3, 4.0, "9e-dc"],
        "by": "Zoë",
    }
    assert read(span) == [
        LabelledSpan("a", 1, 2, ("PLAN",), "Next, the acid", ("3", "4", "9e-dc"), {"by": "Zoë"})
    ]


@pytest.mark.parametrize(
    "category",
    [["PLAN", "RISK_MANAGEMENT"], [" plan.", "Risk management", "ＰＬＡＮ"], "Plan, risk-management"],
)
def test_it_spells_labels_one_way(category):
    assert read(SPAN | {"category": category})[0].labels == ("PLAN", "RISK_MANAGEMENT")


def test_it_refuses_a_repeated_id():
    with pytest.raises(InputError, match=r"labels\.json, annotations, row 2: row 1 has the same id, “a”"):
        read(SPAN, SPAN | {"id": " a"})


def test_it_refuses_a_span_without_a_label():
    with pytest.raises(InputError, match="row 1: “category” is missing or empty"):
        read(SPAN | {"category": []})
