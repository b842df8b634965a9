"""Screening drafts with a blind model and with video, and regrouping those that stay guessable."""

import json
import re
from functools import partial

import pytest

from benchside.core.errors import InputError
from benchside.core.model_names import ModelName
from benchside.db import fetch, transaction
from benchside.db.tables import Finding, Job, Recording, Screening
from benchside.jobs import service as jobs
from benchside.questions import regrouping, screening
from benchside.questions import service as questions
from tests.questions.bench import MODEL, change, finish
from tests.support.contrast import REMARKS, add_set, drafts_of, load_remarks, remark_reply, write
from tests.support.world import rows
from tests.workers.scenes import films

ANSWER = next(iter(REMARKS.values()))
REWRITE = {"question": "Why this?", "first": "To spare a tired wrist.", "second": "To reach the far tap."}


def guesser(request, rewrite=REWRITE, prefers=()):
    """Picks an option that it prefers, or else the true one."""
    if request.schema:
        return json.dumps(rewrite) if "second" in request.schema["properties"] else remark_reply(request)
    letters = {text: letter for letter, text in re.findall(r"^([A-C])\) (.*)", request.text, re.MULTILINE)}
    letter = next(letters[text] for text in (*prefers, *REMARKS.values()) if text in letters)
    return f"It is the plainest.\n{letter}"


@pytest.fixture
def recording(model, tmp_path):
    model.reply = remark_reply
    return load_remarks(tmp_path / "titration")


@pytest.fixture
def draft(recording, model):
    write(recording, limit=1)
    model.requests.clear()
    return drafts_of(recording)[0]


def screen(recording):
    with transaction() as db:
        job = screening.start(db, fetch(db, Recording, recording.id), ModelName.parse(MODEL))
    return finish(job)


def flags(draft):
    return {each.check: each.message for each in rows(Finding, Finding.item_id == draft.item.id)}


def test_a_draft_is_asked_in_every_rotation_and_without_its_remark(recording, draft, model):
    model.reply = lambda _: "B"
    assert screen(recording).message.startswith("Screened 1 draft. No key was checked")
    assert sorted(re.search(f"([A-C])\\) {ANSWER}", each.text)[1] for each in model.requests) == list("ABC")
    assert not any("swirl" in each.text for each in model.requests)
    [result] = rows(Screening)
    assert (result.failed, result.message) == (
        False,
        "Without the video, m was right in 1 of 3 orders of the options.",
    )
    with pytest.raises(InputError, match="No draft is waiting"):
        screen(recording)


def test_a_guessed_draft_is_rewritten_from_the_guessers_reasoning_and_keeps_its_answer(
    recording, draft, model
):
    model.reply = partial(guesser, prefers=[REWRITE["first"]])
    assert "Rewrote 1 that it had guessed." in screen(recording).message
    [(item, revision)] = drafts_of(recording)
    assert (item.version, revision.question, revision.answer) == (2, "Why this?", ANSWER)
    assert revision.distractors == [REWRITE["first"], REWRITE["second"]]
    assert "It is the plainest." in next(each.text for each in model.requests if each.schema)
    assert "guessable" not in flags(draft)


def test_a_rewrite_is_offered_the_answers_of_other_moments(recording, draft, model):
    others = add_set(recording)
    model.reply = guesser
    screen(recording)
    offered = re.findall(r"^- (.*)", next(each.text for each in model.requests if each.schema), re.MULTILINE)
    assert sorted(offered) == sorted(revision.answer for _, revision in others)


def test_a_draft_that_stays_guessable_keeps_its_wording_and_is_flagged(recording, draft, model):
    model.reply = guesser
    assert "It can still guess 1." in screen(recording).message
    assert sum(bool(each.schema) for each in model.requests) == 3
    assert drafts_of(recording)[0].item.version == 1
    assert flags(draft)["guessable"] == "Without the video, m was right in 3 of 3 orders of the options."


@pytest.mark.parametrize(
    "cheat",
    [{"first": "So that the whole wall is wetted well."}, {"question": "Why, as the speaker says?"}],
)
def test_a_rewrite_may_not_win_with_a_second_true_option_or_a_broken_rule(recording, draft, model, cheat):
    rewrite = REWRITE | cheat
    model.reply = partial(guesser, rewrite=rewrite, prefers=[rewrite["first"]])
    screen(recording)
    assert drafts_of(recording)[0].item.version == 1


def test_a_draft_that_a_person_edited_is_flagged_and_never_rewritten(recording, draft, model, world):
    with transaction() as db:
        questions.revise(
            db, fetch(db, type(draft.item), draft.item.id), 1, world.owner.id, question="Why so?"
        )
    model.reply = partial(guesser, prefers=[REWRITE["first"]])
    screen(recording)
    assert drafts_of(recording)[0].revision.question == "Why so?"
    assert "guessable" in flags(draft)


def test_a_draft_that_is_accepted_meanwhile_is_left(recording, draft, model):
    model.reply = lambda request: change(draft.item, state="accepted") or guesser(request)
    assert "Left 1 that changed meanwhile." in screen(recording).message
    assert not rows(Screening)


def test_a_refusal_passes_nothing_and_a_retry_asks_again(recording, draft, model):
    model.reply = lambda _: "I cannot help with that."
    job = screen(recording)
    assert job.state == "failed"
    assert "m chose no option" in job.message
    assert not rows(Screening)
    model.reply = lambda _: "A"
    with transaction() as db:
        jobs.retry(db, None, fetch(db, Job, job.id))
    assert finish(job).state == "done"
    assert len(rows(Screening)) == 1


def test_a_rewrite_that_is_junk_changes_nothing_and_the_draft_waits(recording, draft, model):
    model.reply = partial(guesser, rewrite={"apology": "No."})
    assert screen(recording).state == "failed"
    assert drafts_of(recording)[0].item.version == 1
    model.reply = partial(guesser, prefers=[REWRITE["first"]])
    assert "Rewrote 1 that it had guessed." in screen(recording).message


def test_a_contrast_set_is_not_asked_blind(recording):
    add_set(recording)
    with pytest.raises(InputError, match="No draft is waiting"):
        screen(recording)


@pytest.mark.slow
def test_a_key_that_is_missed_with_the_video_is_doubtful(model, tmp_path):
    films.add(films.write(tmp_path / "titration.mp4", films.shot(1, 120)))
    recording = load_remarks(tmp_path / "titration", list(REMARKS)[:1])
    model.reply = remark_reply
    write(recording)
    model.reply = partial(guesser, prefers=["To clear the tube."])
    assert "With the video it missed 1" in screen(recording).message
    assert model.requests[-1].images
    assert flags(drafts_of(recording)[0])["doubtful_key"] == "With the video, m chose “To clear the tube.”"


def regroup(recording, owner):
    with transaction() as db:
        job = regrouping.start(db, owner, fetch(db, Recording, recording.id), ModelName.parse(MODEL))
    return finish(job)


def test_what_stays_guessable_is_regrouped_into_sets(recording, model, world):
    write(recording, limit=5)
    model.reply = guesser
    screen(recording)
    change(drafts_of(recording)[0].item, state="accepted")
    assert regroup(recording, world.owner).message.startswith(
        "Placed 3 of 4 guessable drafts in contrast sets. The rest have no two"
    )
    drafts = drafts_of(recording)
    assert [bool(each.revision.contrast_set) for each in drafts] == [True, True, True, False]
    assert ["guessable" in flags(each) for each in drafts] == [False, False, False, True]
    with pytest.raises(InputError, match="takes three"):
        regroup(recording, world.owner)
