import json
from dataclasses import replace

import pytest
from sqlmodel import delete

from benchside.analysis import guesser
from benchside.analysis.answers import PARSER_VERSION
from benchside.analysis.audit import Verdict
from benchside.analysis.distractor_choice import DistractorChooser
from benchside.analysis.items import Question
from benchside.analysis.option_measures import measure
from benchside.db import fetch, transaction
from benchside.db.tables import Activity, Item, Job, Recording, Release, Revision, Run
from benchside.questions import audit, findings
from benchside.questions import service as questions
from benchside.questions.screening import WHY_REWRITTEN
from benchside.questions.screening_summary import ScreeningSummary
from tests.questions.bench import change, finish
from tests.support.auditing import add_drafts, answer_blind, screen
from tests.support.contrast import REMARKS, add_set, load_remarks
from tests.support.desk import Reviewer, add_item
from tests.support.published import item
from tests.support.world import load, rows, save


@pytest.fixture
def project(world):
    with transaction() as db:
        db.exec(delete(Item))
    return world.project


@pytest.fixture
def plain(project, tmp_path):
    """A recording with 36 accepted items on which every rule is at chance."""
    items = [item(str(n), "stage1", "Heat", "Cold", "Damp", question=f"Why step {n}?") for n in range(36)]
    load(save(tmp_path / "plain" / "vqa.json", items))
    return rows(Recording, Recording.name == "plain")[0]


def report(project):
    with transaction() as db:
        return audit.report(db, project.id)


def page(client, project):
    return client.get(f"/projects/{project.id}/audit/report").text


def card(owner, project):
    owner.post(f"/projects/{project.id}/releases").raise_for_status()
    return max(rows(Release), key=lambda each: each.created_at).card


def a_third(key):
    return int(key.split(":")[0]) % 3 == 0


def revise(item, author_id=None, reason=""):
    with transaction() as db:
        item = fetch(db, Item, item.id)
        questions.revise(db, item, item.version, author_id, question=f"What for, {item.key}?", reason=reason)
        item.state = "accepted"
        findings.recheck(db, fetch(db, Recording, item.recording_id))


def test_the_rules_alone_never_reassure(owner, project, plain):
    shown = page(owner, project)
    assert "verdict warn" in shown
    assert "Not tested for meaning" in shown
    assert "Screening" not in shown
    assert "| Why | – | – | – | 33.3 | not tested for meaning |" in card(owner, project)
    assert "Not tested for meaning" in owner.get(f"/projects/{project.id}/releases").text


def test_only_a_model_that_screened_none_of_the_items_counts(owner, project, plain, tmp_path):
    screen(rows(Item)[:1], failed=False)
    revise(rows(Item)[0])
    answer_blind(plain, tmp_path, "sieve", a_third)
    assert report(project).verdict == Verdict.UNTESTED
    answer_blind(plain, tmp_path, "second", lambda key: True)
    answer_blind(plain, tmp_path, "sieve", lambda key: False)
    assert "second beats chance without the video" in page(owner, project)
    assert "| Why | second | 36 of 36 | 100.0 (90 to 100) | 33.3 | above chance |" in card(owner, project)
    assert f"read by Benchside's parser {PARSER_VERSION}." in rows(Release)[0].card


def test_the_newest_run_that_tells_something_is_shown(owner, project, plain, tmp_path):
    answer_blind(plain, tmp_path, "brief", a_third, limit=6)
    assert "Too few items to tell" in page(owner, project)
    assert "| 33.3 | too few items |" in card(owner, project)
    answer_blind(plain, tmp_path, "old", lambda key: True)
    answer_blind(plain, tmp_path, "new", a_third)
    answer_blind(plain, tmp_path, "briefer", a_third, limit=3)
    blind = report(project).groups["stage1"].blind
    assert (blind.model, blind.n, round(blind.accuracy), round(blind.low)) == ("new", 36, 33, 20)
    assert "No way to guess was found" in page(owner, project)


def test_refusals_and_answers_to_old_wordings_are_no_evidence(project, plain, tmp_path):
    answer_blind(plain, tmp_path, "shy", lambda key: None)
    assert report(project).verdict == Verdict.UNTESTED
    answer_blind(plain, tmp_path, "second", a_third)
    for each in rows(Item)[:9]:
        revise(each)
    assert (report(project).groups["stage1"].blind.n, report(project).verdict) == (27, Verdict.TOO_FEW)


def test_it_counts_what_screening_did(owner, world, project, plain):
    mended, guessable, doubtful, edited, rejected, *_ = rows(Item)
    screen([mended, guessable, edited, rejected])
    revise(mended, reason=f"Rewritten by sieve{WHY_REWRITTEN}")
    screen([mended, doubtful], failed=False)
    screen([doubtful], "doubtful_key", model="gemini:eyes")
    screen(rows(Item), "twins", model="sentences")
    revise(edited, world.owner.id)
    change(rejected, state="rejected")
    assert report(project).screening == ScreeningSummary({"gemini:eyes": 1, "openai:sieve": 4}, 4, 1, 1, 1, 1)
    assert "1 item by eyes, 4 items by sieve" in page(owner, project)
    assert "| Screened by sieve | 4 |\n| Rewritten after being guessed | 1 |" in card(owner, project)


def test_a_draft_that_another_job_wrote_again_is_not_credited_to_screening(project, plain):
    screen(regenerated := rows(Item)[:1])
    revise(*regenerated)
    assert (report(project).screening.rewritten, report(project).screening.changed) == (0, 1)


def test_contrast_and_written_items_are_reported_apart(owner, project, plain, tmp_path):
    members = add_set(load_remarks(tmp_path / "lab"))
    assert [(name, each.title, each.n, each.verdict) for name, each in report(project).groups.items()] == [
        ("stage1", "stage1, written", 36, Verdict.UNTESTED),
        ("stage1 contrast", "stage1, contrast", 3, Verdict.BALANCED),
    ]
    for each, _ in members:
        change(each, state="accepted")
    text = card(owner, project)
    assert "| Why, written (stage1) | 36 | 0 (0%) | – |\n| Why, contrast (stage1) | 3 |" in text
    assert "| the other answers of a contrast set | 6 |" in text
    change(members[0].item, state="rejected")
    assert "Some contrast sets are not whole" in page(owner, project)


def test_the_card_says_what_each_run_was_shown(owner, project, plain, tmp_path):
    answer_blind(plain, tmp_path, "eyes", a_third)
    assert "## Runs" not in card(owner, project)
    change(rows(Run)[0], provider="openai", setting="only_video", variant="32 focused frames, 768 px, 1 fps")
    assert "| eyes | Video only | 32 focused frames, 768 px, 1 fps |" in card(owner, project)


def test_a_redraw_leaves_a_sets_items_alone(project, tmp_path):
    members = add_set(load_remarks(tmp_path / "lab"))
    change(members[0].revision, distractors=["Heat", "Heat"])
    with transaction() as db:
        findings.recheck(db, fetch(db, Recording, members[0].item.recording_id))
    assert "same_options" in report(project).counts
    assert report(project).to_redraw == []


def test_the_balance_of_distractors_does_not_count_a_sets_items():
    long = Question("1", "1", "stage1", "r", "Why?", ("A long answer", "No", "Yes"), contrast_set="s")
    asked = [replace(long, key=str(n), options=long.options[:1], contrast_set=None) for n in range(9)]
    empty, with_members = DistractorChooser([], {}), DistractorChooser([long] * 9, {})
    assert list(map(empty.lengths_wanted, asked)) == list(map(with_members.lengths_wanted, asked))


def test_a_sets_other_items_do_not_mislead_the_guesser():
    sets = [("a" * (n + 1), "b" * (n + 9), "c" * (n + 30)) for n in range(7)]
    members = [
        Question(f"{n}{turn}", "", "stage1", "r", "Why?", each[turn:] + each[:turn], contrast_set=str(n))
        for turn in range(3)
        for n, each in enumerate(sets)
    ]
    assert sum(guesser.guess(members, measure(members))) == pytest.approx(7)


def test_one_action_regroups_every_recording_that_has_enough(model, owner, project, tmp_path):
    url = f"/projects/{project.id}/regroupings"
    assert "No recording has the three" in owner.post(url).text
    for name, count in (("one", 3), ("two", 4), ("few", 2)):
        screen(add_drafts(load_remarks(tmp_path / name), count))
    assert "Regroup 7 drafts into contrast sets" in page(owner, project)
    assert "About 2 calls" in owner.post(url).text
    assert not rows(Job)
    for _ in range(2):
        owner.post(url, data={"confirmed": "openai:m"}).raise_for_status()
    assert len(rows(Job)) == len(rows(Activity, Activity.action == "regrouped guessable drafts")) == 2
    assert "Regroup 7" not in page(owner, project)

    members = [{"clip": n, "option": text} for n, text in enumerate([*REMARKS.values()][:3], 1)]
    model.reply = lambda request: json.dumps({"sets": [{"kind": "reason", "members": members}]})
    assert finish(rows(Job, Job.title.endswith("one"))[0]).message.startswith("Placed 3 of 3")
    assert len(rows(Revision, Revision.contrast_set.is_not(None))) == 3


def test_regrouping_obeys_the_hosting_policy(owner, project, tmp_path):
    screen(add_drafts(load_remarks(tmp_path / "one"), 3))
    owner.put(f"/projects/{project.id}/models/questions", data={"model": "openai:m"}).raise_for_status()
    owner.put(f"/projects/{project.id}/hosting", data={"forbidden": True}).raise_for_status()
    refusal = owner.post(f"/projects/{project.id}/regroupings", data={"confirmed": "openai:m"})
    assert (refusal.is_client_error, rows(Job)) == (True, [])


def test_a_redraw_leaves_options_that_a_person_made(owner, world, project):
    uneven = {"distractors": ["100s-110s", "600s-630s"]}
    moved, written, reworded = (
        Reviewer(owner, add_item(world.recording, f"When was it {done}?", "stage2", **uneven))
        for done in ("weighed", "dried", "poured")
    )
    moved.edit(options=["303s-333s", *uneven["distractors"]])
    written.edit(options=["300s-330s", "100s-110s", "700s-730s"])
    reworded.edit(question="When did it get poured?")
    assert [each.id for each in report(project).to_redraw] == [reworded.card["id"]]
    assert "leaves 2 items with options made by hand" in page(owner, project)


def test_two_items_are_not_cleared_by_the_rules(owner, world, project):
    add_item(world.recording, "Why chill it?")
    add_item(world.recording, "Why stir it?", answer="So that the acid mixes well with it all")
    assert "too few items for a rule to show a shortcut" in page(owner, project)
