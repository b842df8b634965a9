from collections import Counter

from dbos import DBOS

from benchside.core.errors import BenchsideError
from benchside.core.wording import applicable, counted
from benchside.db import fetch, transaction
from benchside.db.tables import Recording, ScreeningTest
from benchside.questions import screening
from benchside.questions.service import ItemRevision
from benchside_workers.calls.caller import ModelCaller
from benchside_workers.engine.attempt import Attempt, Reporter
from benchside_workers.writing.meaning import MeaningChecker
from benchside_workers.writing.questions import ask_for_unit
from benchside_workers.writing.screener import BlindResult, Screener


@DBOS.step(name="screen")
def run(attempt: Attempt) -> str:
    job = attempt.job()
    model = screening.ScreenOptions.of(job).model_name
    caller, meaning = ModelCaller(attempt, str(model)), MeaningChecker(Reporter(attempt))
    with transaction() as db:
        recording = fetch(db, Recording, job.recording_id)
        context = screening.rewriting_context(db, recording, model)
        pending, left_out = screening.pending(db, recording, model), screening.left_out(db, recording)
    screener = Screener(model, recording, context, meaning, attempt.number)
    blind: list[BlindResult | None] = []
    doubtful: list[bool] = []

    def screen(unit: tuple[ItemRevision, set[ScreeningTest]]) -> None:
        draft, tests = unit
        ask = ask_for_unit(caller, draft.item.id)
        if ScreeningTest.BLIND in tests:
            blind.append(screener.test_blind(ask, draft))
        if ScreeningTest.VIDEO in tests:
            doubtful.append(screener.test_with_video(ask, draft.item.id))

    total = counted(len(pending), "draft")
    failures = caller.for_each(pending, screen, f"Screening {total}")
    meaning.check(recording.id)
    if failures:
        raise BenchsideError(f"{len(failures):,} of {total} could not be screened. {failures[0]}")
    counts = Counter(blind)
    screened = {draft.item.id for draft, _ in pending} | {
        unit.split(":")[0] for unit in caller.answered_units()
    }
    sentences = applicable(
        f"Screened {counted(len(screened), 'draft')}.",
        counts[BlindResult.MENDED] and f"Rewrote {counts[BlindResult.MENDED]:,} that it had guessed.",
        counts[BlindResult.GUESSABLE] and f"It can still guess {counts[BlindResult.GUESSABLE]:,}.",
        counts[BlindResult.GUESSABLE]
        and model.builtin
        and "The built-in model is too small to rewrite them.",
        counts[None] and f"Left {counts[None]:,} that changed meanwhile.",
        any(doubtful) and f"With the video it missed {sum(doubtful):,}, whose keys are now flagged.",
        not context.media and "No key was checked, since that takes a video and a model that sees it.",
        left_out,
        meaning.problem,
    )
    return " ".join(sentences)
