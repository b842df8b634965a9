from concurrent.futures import ThreadPoolExecutor

import pytest

from benchside.spans.models import Span
from benchside.tables import new_id
from tests.support.world import rows


@pytest.fixture
def studio(owner, world):
    return Studio(owner, f"/recordings/{world.recording.id}")


class Studio:
    def __init__(self, client, url):
        self.client, self.url, self.span_id = client, url, new_id()
        self.lines = client.get(f"{url}/lines").json()

    def range(self, start, end, quote):
        return {
            "start_line_id": self.lines[start[0]]["id"],
            "start_offset": start[1],
            "end_line_id": self.lines[end[0]]["id"],
            "end_offset": end[1],
            "quote": quote,
        }

    def send(self, **edit):
        first = {
            "edit_id": new_id(),
            "version": 0,
            "labels": ["PLAN"],
            "range": self.range((0, 0), (0, 5), "Today"),
        }
        return self.client.put(f"{self.url}/spans/{self.span_id}", json=first | edit)

    def listed(self):
        return [span for span in self.client.get(f"{self.url}/spans").json() if span["id"] == self.span_id]


def test_a_span_across_lines_keeps_its_words_times_and_surroundings(studio):
    assert studio.send(range=studio.range((1, 46), (2, 11), "later. Gloves on 🧤")).status_code == 200
    (span,) = rows(Span, Span.id == studio.span_id)
    assert 17 < span.start < 18
    assert 21 < span.end < 22
    assert span.prefix.endswith("crystals form ")
    assert span.suffix.startswith(" because")


def test_an_edit_that_is_sent_twice_is_applied_once(studio):
    edit_id = new_id()
    assert [studio.send(edit_id=edit_id).json()["version"] for _ in range(2)] == [1, 1]


def test_of_simultaneous_edits_to_one_version_only_one_wins(studio):
    studio.send()
    with ThreadPoolExecutor(6) as pool:
        answers = pool.map(lambda _: studio.send(version=1, labels=["GOAL"]).status_code, range(6))
    assert sorted(answers) == [200, 409, 409, 409, 409, 409]


def test_deleting_is_reversible(studio):
    studio.send()
    studio.send(version=1, range=None, deleted=True)
    assert studio.listed() == []
    studio.send(version=2, range=None)
    assert [span["quote"] for span in studio.listed()] == ["Today"]


@pytest.mark.parametrize(
    ("start", "end", "quote", "cause"),
    [
        ((0, 0), (0, 5), "Other", "transcript has changed"),
        ((1, 0), (0, 5), "", "ends before it starts"),
        ((0, 0), (0, 999), "Today", "outside its line"),
        ((0, 0), (0, 6), "Today ", "begin and end on a word"),
    ],
)
def test_it_refuses_words_that_are_not_in_the_transcript(studio, start, end, quote, cause):
    assert cause in studio.send(range=studio.range(start, end, quote)).text
    assert studio.listed() == []


def test_it_refuses_a_label_outside_the_scheme(studio):
    assert "not one of this project's labels: GOAL, PLAN" in studio.send(labels=["PALN"]).text
