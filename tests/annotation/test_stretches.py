"""The transcript's lines start at 0, 10, 20 and 30 seconds, and have 4, 10, 8 and 7 words."""

import csv

import pytest
from lxml import html

from benchside.annotation.suggestions import store
from benchside.db import transaction
from benchside.db.tables import Assignment, Recording, Span
from benchside.projects import api_tokens
from benchside.recordings.service import select_named
from benchside.releases import service as releases
from tests.support.studio import Studio
from tests.support.world import LINES, colleague, load, rows, write_transcript


class Team:
    def __init__(self, owner, browser_of, world):
        self.owner, self.browser_of, self.recording = owner, browser_of, world.recording
        self.url = f"/projects/{world.project.id}"
        self.ann, self.bo = (colleague(name, world.project, "annotator") for name in ("Ann", "Bo"))

    def assign(self, person, recordings=(), **terms):
        ids = [each.id for each in recordings or [self.recording]]
        return self.owner.post(
            f"{self.url}/assignments", data={"person": person.id, "recordings": ids} | terms
        )

    def change(self, person, **terms):
        return self.owner.put(f"/recordings/{self.recording.id}/assignments/{person.id}", data=terms)

    def studio(self, person):
        return Studio(self.browser_of(person), self.recording)

    def label(self, person, *lines, **fields):
        """Label whole lines, and mark the work done."""
        studio = self.studio(person)
        spans = [studio.new_span((line, 0), (line, len(LINES[line]))) | fields for line in lines]
        studio.send(spans=spans).raise_for_status()
        studio.client.put(f"{studio.url}/done").raise_for_status()

    def suggest(self, *lines):
        proposals = [store.Proposal(10 * line, 10 * line + 8, LINES[line], ["PLAN"], 0.9) for line in lines]
        with transaction() as db:
            store.replace(db, db.get(Recording, self.recording.id), "tiny", proposals)

    def suggestions(self, person):
        return (
            self.browser_of(person).get(f"/recordings/{self.recording.id}/suggestions").json()["suggestions"]
        )

    def page(self, path, person=None):
        reply = (self.browser_of(person) if person else self.owner).get(f"{self.url}/{path}")
        return " ".join(html.fromstring(reply.raise_for_status().text).text_content().split())

    def last_row(self, path):
        return list(csv.DictReader(self.owner.get(f"{self.url}/{path}").text.splitlines()))[-1]


@pytest.fixture
def team(owner, browser_of, world):
    return Team(owner, browser_of, world)


def freeze():
    with transaction() as db:
        return releases.freeze(db, None, select_named(db, "default", None))


def terms_of(person):
    return {
        (each.stretch, each.shows_suggestions)
        for each in rows(Assignment, Assignment.account_id == person.id)
    }


def test_agreement_is_only_on_the_time_that_both_were_given(team):
    team.assign(team.ann)
    team.assign(team.bo, start="0:05", end="0:35")
    team.label(team.ann, 0, 1, 3)
    team.label(team.bo, 1)
    # On the last three lines both labelled 10 words, only Ann 7, and neither 8.
    kappa = (18 / 25 - (17 * 10 + 8 * 15) / 625) / (1 - (17 * 10 + 8 * 15) / 625)
    alpha = 1 - 49 * 14 / (2 * 27 * 23)
    for path in ("agreement/labels", "agreement/recordings", "statistics/agreement"):
        figures = [float(each) for each in list(team.last_row(path).values())[-4:]]
        assert figures == pytest.approx([kappa, alpha, 2 / 3, 3])
    assert "2 annotators and 25 words" in team.page("agreement")
    card = freeze().card
    assert "| All | 0.48 | 0.45 | 0.67 | 3 |" in card
    assert "only on the time that both were given" in card
    assert "shared suggestions" not in card + team.page("agreement")

    team.change(team.bo, start="10", end="30").raise_for_status()
    assert "18 words" in team.page("agreement")
    assert float(team.last_row("agreement/labels")["Cohen’s κ"]) == 1


def test_people_who_share_no_time_are_not_compared(team):
    team.assign(team.ann, end="20")
    team.assign(team.bo, start="20")
    team.label(team.ann, 0)
    team.label(team.bo, 2)
    assert "nothing to compare" in team.page("agreement")


def test_narrowing_keeps_spans_and_widening_reopens(team):
    team.assign(team.ann)
    team.assign(team.bo)
    team.label(team.bo, 0, 1, 2)
    team.change(team.bo, start="10", end="20").raise_for_status()
    assert len(team.studio(team.bo).spans) == 3
    assert "0:10–0:20 0:10 1 and 2 outside Done" in team.page("work", team.bo)
    assert "1 of 1 done · 0:10 of 0:10" in team.page("assignments")
    team.change(team.bo).raise_for_status()
    assert "3 In progress" in team.page("work", team.bo)


def test_a_span_made_before_a_narrowing_is_saved_but_a_script_is_refused(team):
    team.assign(team.ann)
    studio = team.studio(team.ann)
    team.change(team.ann, start="10", end="20")
    studio.send(spans=[span := studio.new_span((0, 0), (0, 5))]).raise_for_status()
    assert rows(Span, Span.id == span["id"])
    with transaction() as db:
        headers = {"Authorization": f"Bearer {api_tokens.create(db, team.ann, 'script')}"}

    def post(start, quote):
        body = {"start": start, "end": start + 3, "quote": quote, "labels": ["PLAN"]}
        return studio.client.post(f"/api/v1{studio.url}/spans", json=body, headers=headers)

    assert [post(10, "chill").status_code, post(12, "").status_code] == [201, 201]
    assert all("outside your stretch" in each.text for each in (post(20, "Gloves"), post(18, "")))


def test_many_recordings_get_one_stretch_and_keep_it_when_assigned_again(team, tmp_path):
    load(write_transcript(tmp_path / "short_transcript.json", LINES[:2]), name="short")
    both = [team.recording, *rows(Recording, Recording.name == "short")]
    refusal = team.assign(team.ann, both, start="20", end="30")
    assert (refusal.status_code, "after the end of short (0:18)" in refusal.text) == (422, True)
    assert terms_of(team.ann) == set()
    team.assign(team.ann, both, start="10", end="30", without_suggestions="true").raise_for_status()
    team.assign(team.ann, both).raise_for_status()
    assert terms_of(team.ann) == {((10, 30), False), ((10, 18), False)}
    team.assign(team.ann, both, start="0").raise_for_status()
    assert terms_of(team.ann) == {(None, False)}


def test_a_bad_stretch_is_refused_and_changes_nothing(team):
    team.assign(team.ann, start="10.25", end="20")
    for terms, message in [
        ({"start": "soon"}, "“soon” is not a time"),
        ({"end": "-4"}, "“-4” is not a time"),
        ({"start": "0:20", "end": "20"}, "must end after it starts"),
        ({"start": "9:00:00"}, "after the end of"),
    ]:
        assert message in team.change(team.ann, **terms).text
    assert terms_of(team.ann) == {((10.25, 20), True)}
    assert (
        'value="0:10.25"' in team.owner.get(f"/recordings/{team.recording.id}/assignments/{team.ann.id}").text
    )
    assert team.change(team.bo).status_code == 404


def test_shared_suggestions_are_reported_even_when_switched_off_afterwards(team):
    team.assign(team.ann)
    team.assign(team.bo, start="5", end="25")
    team.suggest(0, 1, 2)
    assert len(team.suggestions(team.ann)) == 3
    first, _ = team.suggestions(team.bo)
    team.label(team.ann, 1, 2)
    team.label(team.bo, 1, suggestion_id=first["id"])
    team.change(team.ann, without_suggestions="true").raise_for_status()
    team.change(team.bo, start="5", end="25", without_suggestions="true").raise_for_status()
    team.suggest()
    texts = [team.page("agreement"), freeze().card, team.page("statistics")]
    texts += [
        team.owner.get(f"{team.url}/agreement/{name}?format=tex").text for name in ("labels", "confusion")
    ]
    for text in texts:
        assert "shared suggestions in 1 of 1 recording, which inflates agreement" in text
        assert "Of the 3 spans compared, 1 began as a suggestion" in text
        assert "independently labelled" not in text
    row = team.last_row("agreement/recordings")
    assert (row["From suggestions"], row["Shared suggestions"]) == ("1", "yes")


def test_suggestions_that_only_one_saw_are_not_shared(team):
    team.assign(team.ann)
    team.assign(team.bo, without_suggestions="true")
    team.suggest(1)
    assert (len(team.suggestions(team.ann)), team.suggestions(team.bo)) == (1, [])
    for person in (team.ann, team.bo):
        team.label(person, 1)
    team.change(team.bo)
    assert len(team.suggestions(team.bo)) == 1
    assert "Suggestions offered to Ann" in team.page("agreement")
    assert team.last_row("agreement/recordings")["Shared suggestions"] == "no"


def test_an_open_studio_learns_that_its_suggestions_have_changed_with_its_terms(team):
    team.assign(team.ann)
    studio, versions = team.studio(team.ann), set()
    for terms in ({}, {"without_suggestions": "true"}, {"start": "10"}):
        team.change(team.ann, **terms).raise_for_status()
        versions.add(studio.client.get(f"{studio.url}/transcription?since=0").json()["suggestions"])
    assert len(versions) == 3


def test_assignments_join_the_navigation_with_a_second_member(owner, world):
    def tabs():
        page = html.fromstring(owner.get(f"/projects/{world.project.id}/releases").text)
        return page.xpath("//nav[@aria-label='Project']/a/text()")

    assert "Assignments" not in tabs()
    colleague("Ann", world.project, "annotator")
    assert "Assignments" in tabs()
