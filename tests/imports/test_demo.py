import re
from collections import Counter

import pytest

from benchside.analysis.items import STAGES
from benchside.annotation.suggestions.export import open_suggestions
from benchside.core.paths import bundled
from benchside.db import transaction
from benchside.db.tables import (
    Account,
    ClipState,
    Item,
    Job,
    ModelResponse,
    Project,
    Recording,
    Release,
    ReleasedRevision,
    Review,
    Revision,
    Run,
    Scene,
    Span,
    TimelineEntry,
)
from benchside.evaluation.leaderboard import service as leaderboard
from benchside.evaluation.leaderboard.scope import BoardFilter
from benchside.imports.demo import add_demo
from benchside.operations.overview import TableQuery, overview
from benchside.projects import service as projects
from benchside.projects.labels import STANDARD_SCHEME
from benchside.questions import slots
from benchside.questions.review import queue
from benchside.recordings import service as recordings
from benchside.releases import funnel
from tests.support.desk import Reviewer
from tests.support.world import rows

pytestmark = pytest.mark.slow


def load():
    with transaction() as db:
        add_demo(db)
    return rows(Recording, Recording.name == "titration")[0]


def test_the_demo_is_whole_at_once_and_waits_for_no_model(home):
    load()
    titration = load()
    assert [each.name for each in rows(Recording, Recording.interview_of_id == titration.id)] == [
        "titration_interview"
    ]
    assert [job.kind for job in rows(Job) if not job.auto_continue] == ["prepare", "prepare"]
    spans = rows(Span, Span.recording_id == titration.id)
    assert {label for span in spans for label in span.labels} == {name for name, *_ in STANDARD_SCHEME}
    assert all(span.start_line_id for span in rows(Span))
    assert all(revision.quote and revision.reference for revision in rows(Revision))
    states = Counter((item.group, item.state) for item in rows(Item))
    assert all(states[stage, "accepted"] and states[stage, "draft"] for stage in STAGES)
    with transaction() as db:
        assert slots.count_due(db, titration) == 0
        assert len(open_suggestions(db, titration)) > 10
        desk = queue.of_project(db, titration.project_id, queue.QueueFilter())
        board = leaderboard.board(db, titration.project_id, BoardFilter())
    assert desk.entries[0].id in desk.sets
    assert len(board.rows) == 2
    released = sorted(each.revision_id for each in rows(ReleasedRevision))
    assert {run.setting for run in rows(Run)} == {"only_video", "no_video_no_text"}
    for run in rows(Run):
        answers = rows(ModelResponse, ModelResponse.run_id == run.id)
        assert sorted(each.revision_id for each in answers if each.reply) == released


def test_the_review_is_next_and_the_finished_interview_asks_for_nothing(home):
    load()
    with transaction() as db:
        for job in rows(Job):
            db.get_one(Job, job.id).state = "done"
        statuses = overview(db, projects.named(db, "Demo"), TableQuery()).statuses
        assert [each.next_step for each in statuses] == ["review", None]


def test_all_that_a_model_did_is_credited_to_it(home):
    titration = load()
    assert "no person" in titration.description
    assert not rows(Account)
    assert {span.origin for span in rows(Span)} == {"model"}
    makers = {each.made_by for table in (Scene, ClipState, TimelineEntry) for each in rows(table)}
    assert makers == {each.model for each in (*rows(Item), *rows(Review))} == {"large-language-model"}
    assert all(each.reason and each.note for each in rows(Review, Review.decision == "rejected"))
    (release,) = rows(Release)
    count = len(rows(ReleasedRevision))
    assert f"The spans of {count} of the {count} items are model-labelled." in release.card
    assert f"A language model, and no person, accepted {count} of the {count} items." in release.card
    assert "unknown" not in release.card.partition("## Review")[0]
    assert "No reason was recorded" not in release.card


def test_a_models_decision_is_no_vote_and_gives_way_to_a_persons(owner):
    titration = load()
    item = rows(Item, Item.recording_id == titration.id, Item.state == "rejected")[0]

    def decided():
        with transaction() as db:
            total = funnel.count(db, [titration.id]).total
        return total.reviewed, total.decided_by_model

    assert re.search(r"A language model</strong>\s+rejected it: ", owner.get(f"/items/{item.id}/card").text)
    by_model = len(rows(Review, Review.model == "large-language-model"))
    assert decided() == (0, by_model)
    Reviewer(owner, item).decide("accepted").raise_for_status()
    assert decided() == (1, by_model - 1)


def test_the_projects_page_says_what_made_it_until_that_row_is_closed(owner):
    titration = load()
    url = f"/projects/{titration.project_id}"
    assert titration.description in owner.get(url).text
    assert titration.description not in owner.get(url, params={"open": ""}).text


def test_a_home_with_the_earlier_demo_keeps_it_under_any_name(home):
    with transaction() as db:
        earlier = recordings.get_or_create(db, projects.create(db, "Mine").id, "mine")
        earlier.description = (
            "Synthetic: a drawn titration with generated voices. "
            "Its spans are model-labelled, and its questions are unedited model drafts."
        )
    with transaction() as db:
        add_demo(db)
    assert [each.name for each in (*rows(Project), *rows(Recording))] == ["Mine", "mine"]


def test_the_demo_is_under_five_megabytes():
    assert sum(path.stat().st_size for path in bundled("demo").rglob("*") if path.is_file()) < 5_000_000
