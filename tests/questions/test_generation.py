"""The job that writes questions: what each stage is shown and stores."""

from functools import partial

import pytest

from benchside.core.settings import get_settings
from benchside.core.times import Period
from benchside.db import fetch, transaction
from benchside.db.tables import Candidate, Finding, Recording
from benchside.questions import generation
from tests.questions.bench import MODEL, Bench, change, kind_of, reply
from tests.standins.gemini import GeminiStandIn
from tests.support.processes import benchside
from tests.support.world import rows
from tests.workers.scenes import films

KEYS = {"chill:stage1", "chill:stage2", "cloudy:stage1", "cloudy:stage3", "wipe:0:interview"}


def sent(model, kind):
    return [request for request in model.requests if kind_of(request) == kind]


def planned(bench, model=MODEL, **options):
    with transaction() as db:
        return generation.planned_requests(
            db, fetch(db, Recording, bench.id), generation.GenerateOptions(model=model, **options)
        )


def test_every_stage_is_written_with_the_calls_that_were_estimated(bench, model):
    estimated = planned(bench)
    assert bench.write().message == "Wrote 5 questions."
    items = bench.items()
    assert set(items) == KEYS
    assert len(model.requests) == len(estimated) == 15
    assert {(kind_of(each)[:5], each.body["temperature"]) for each in model.requests} == {
        *((kind, 0.2) for kind in ("why", "stage", "worde")),
        *((kind, 0.8) for kind in ("blind", "wrong")),
    }
    assert len({item.prompt_version for item, _ in items.values()}) == 4
    assert not any(item.saw_video for item, _ in items.values())
    assert not rows(
        Finding,
        Finding.check.in_(["width", "outside", "too_close", "not_past"]),
        Finding.item_id.in_([item.id for item, _ in items.values()]),
    )


def test_blind_candidates_get_no_remark_and_the_grounded_one_gets_it_with_the_timeline(bench, model):
    bench.write(stage="stage1", limit=1)
    (blind,), (grounded,) = sent(model, "blind"), sent(model, "wrong")
    assert "Today we make a dye." in blind.text
    assert not any(words in blind.text for words in ("chill the flask", "Heats the water"))
    assert all(words in grounded.text for words in ("chill the flask", "Heats the water"))
    assert "Stirs the mixture" not in sent(model, "why")[0].text + grounded.text
    assert sorted(each.source for each in rows(Candidate)) == ["blind", "blind", "grounded"]
    assert "To clear the tube." in bench.items()["chill:stage1"][1].distractors


def test_stage2_answers_with_the_overlapping_entry_that_best_matches_the_question(bench, model):
    model.reply = partial(reply, question="When was the water made ready for this?")
    bench.write(stage="stage2")
    item, revision = bench.items()["chill:stage2"]
    answer, *others = map(Period.parse, [revision.answer, *revision.distractors])
    assert 300 <= answer.start < answer.end <= 395  # though the proposed time overlaps the next entry more
    assert revision.current_point == "1000s-1030s"
    assert all(each.width == 30 and each.end <= 1000 for each in (answer, *others))
    offered = rows(Candidate, Candidate.item_id == item.id)
    assert {Period.parse(each.text).width for each in offered} == {30}
    assert set(revision.distractors) <= {each.text for each in offered}
    assert "Dries the crystals" in sent(model, "stage2")[0].text


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"current_point": "390s-420s"}, "ends before the later step"),
        ({"current_point": "40:00"}, "after the recording's end"),
        ({"question": "", "prepared": "", "rationale": "Never carried out."}, "Never carried out."),
    ],
)
def test_stage2_without_an_earlier_entry_is_declined(bench, model, owner, changes, reason):
    model.reply = partial(reply, **changes)
    assert bench.write(stage="stage2").message == "Wrote 0 questions. The writer declined 1."
    assert reason in owner.get(bench.url).text.replace("&#39;", "'")


def test_an_interview_item_belongs_to_the_experiment_and_its_moment(bench, model):
    bench.write(stage="interview")
    _, revision = bench.items()["wipe:0:interview"]
    assert (revision.category, revision.reference_start, revision.reference_end) == (
        "INTERVIEW_INTENT",
        810,
        830,
    )
    text = sent(model, "why")[0].text
    assert "I wiped up there [[because the acid eats the bench]] . It always does." in text
    assert "810s-830s" in text
    assert "Folds a paper" not in text


@pytest.mark.slow
def test_a_model_that_sees_video_gets_clips_or_the_whole_and_a_video_only_run(world, tmp_path, monkeypatch):
    recording = films.add(films.write(tmp_path / "dye.mp4", films.shot(1, 120)))
    bench = Bench(tmp_path, scale=0.1)
    change(recording, intro_seconds=8)
    protocol = {"option_seconds": 4, "gap_seconds": 10, "clip_seconds": 20}
    change(world.project, protocol=protocol)
    assert len(planned(bench, "gemini:m")) == 15
    change(world.project, protocol=protocol | {"video_only_run": True})
    estimated = planned(bench, "gemini:m")
    assert {(each.video.start, each.video.end, each.video.whole) for each in estimated if each.video} == {
        (30.5, 50.5, False),
        (55.5, 75.5, False),
        (8, 120, True),
    }

    def answer(request):
        lines = [line for line in request.text.splitlines() if "more gas" in line]
        return lines[0][0] if lines and not request.schema else reply(request, 0.1)

    with GeminiStandIn(answer) as gemini:
        for name, value in gemini.environment.items():
            monkeypatch.setenv(name, value)
        get_settings.cache_clear()
        assert bench.write("gemini:m").message == "Wrote 5 questions."
    items = bench.items()
    assert len(gemini.requests) == len(estimated) == 20
    assert all(item.saw_video for item, _ in items.values())
    assert items["cloudy:stage3"][1].cue == "The liquid turns white."
    assert set(items["chill:stage1"][1].distractors) == {"To save more gas.", "To clear the tube."}
    assert rows(Candidate, Candidate.fooled, Candidate.text == "To save more gas.")
    (stage3,), grounded = sent(gemini, "stage3"), sent(gemini, "wrong-time")
    assert "Line 11. Line 12. [[That looks cloudy" in stage3.text
    assert not any("Heats" in each.text for each in (stage3, *grounded))
    assert all("Heats" in each.text or "Labels" in each.text for each in sent(gemini, "blind-time"))
    assert not any(each.videos or "cachedContent" in each.body for each in sent(gemini, "blind"))


@pytest.mark.slow
def test_the_built_in_model_writes_every_stage(bench):
    assert bench.write("builtin").message == "Wrote 5 questions."
    _, revision = bench.items()["chill:stage2"]
    assert 400 <= Period.parse(revision.answer).start < 495 < Period.parse(revision.current_point).start


@pytest.mark.slow
def test_the_command_takes_a_stage_and_a_limit(bench, model):
    done = benchside(
        "run", "dye", "--steps", "questions", "--model", MODEL, "--stage", "stage1", "--limit", 1
    )
    assert "About 3 calls" in done.stderr
    assert set(bench.items()) == {"chill:stage1"}
    assert "is not a stage" in benchside("run", "dye", "--stage", "9", expect=1).stderr
