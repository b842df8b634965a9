"""Testing one draft: blind under every rotation, rewritten while it is guessed, and then with video."""

from dataclasses import replace
from enum import Enum, auto

from sqlmodel import col

from benchside.analysis.answers import read_answer
from benchside.analysis.checks import CHECKS, item_faults
from benchside.analysis.items import RecordingFacts
from benchside.analysis.options import lettered_options, rotated_options
from benchside.core.model_names import ModelName
from benchside.db import fetch, transaction
from benchside.db.tables import (
    Candidate,
    CandidateSource,
    Item,
    ItemState,
    Recording,
    Revision,
    Screening,
    ScreeningTest,
)
from benchside.prompts import screening as prompts
from benchside.prompts.context import WriterContext
from benchside.prompts.request import Request
from benchside.prompts.screening import BlindTry
from benchside.questions import findings, item_store, regeneration, screening
from benchside.questions import service as questions
from benchside.questions.service import ItemRevision, RevisionFields
from benchside.recordings.locks import lock_recording
from benchside_workers.calls.replies import parse_reply
from benchside_workers.providers.base import CallError, Failure
from benchside_workers.writing.meaning import MeaningChecker
from benchside_workers.writing.questions import Ask

MAX_ROUNDS = 3
MAX_REASONING = 2000  # characters


class BlindResult(Enum):
    PASSED = auto()
    MENDED = auto()
    GUESSABLE = auto()


class Screener:
    def __init__(
        self,
        model: ModelName,
        recording: Recording,
        context: WriterContext,
        meaning: MeaningChecker,
        attempt: int,
    ) -> None:
        self._attempt = attempt
        self._model, self._recording, self._context, self._meaning = model, recording, context, meaning

    def test_blind(self, ask: Ask, draft: ItemRevision) -> BlindResult | None:
        """Return None if the item has changed meanwhile. The answer itself is never rewritten."""
        tries = [self._guess(ask, "blind", draft, draft.revision.question, draft.revision.distractors)]
        if tries[0].guessed and self._may_rewrite(draft):
            self._rewrite(ask, draft, tries)
        return self._store_blind(draft, tries[0], min(tries, key=lambda each: each.right))

    def _rewrite(self, ask: Ask, draft: ItemRevision, tries: list[BlindTry]) -> None:
        """Add new wordings to the tries until one is not guessed."""
        for number in range(1, MAX_ROUNDS + 1):
            request = prompts.rewrite_request(self._context, *regeneration.stored_draft(*draft, ""), tries)
            reply = parse_reply(ask(f"rewrite {number}", request), prompts.RewriteReply)
            if self._is_sound(draft, reply):
                tries.append(
                    self._guess(ask, f"blind {number}", draft, reply.question, [reply.first, reply.second])
                )
            if not tries[-1].guessed:
                break

    def test_with_video(self, ask: Ask, item_id: str) -> bool:
        """Return whether the key is doubtful."""
        with transaction() as db:
            item = fetch(db, Item, item_id)
            revision, material = questions.revision_of(db, item), screening.material_of(db, self._recording)
        asked = screening.asked_item(item, revision)
        request = prompts.video_request(self._context.prompts, material, asked)
        letter, reply = self._choose(ask, "video", request, asked.choices)
        picked = asked.choices[letter]
        missed = picked != revision.answer
        message = f"With the video, {self._model.id} " + (
            f"chose “{picked}”" if missed else "answered it correctly."
        )
        with transaction() as db:
            lock_recording(db, recording := fetch(db, Recording, self._recording.id))
            screening.record(db, [self._result(revision, ScreeningTest.VIDEO, missed, message, reply)])
            findings.recheck(db, recording, [item.id])
        return missed

    def _guess(
        self, ask: Ask, name: str, draft: ItemRevision, question: str, distractors: list[str]
    ) -> BlindTry:
        lettered = lettered_options(draft.item.key, draft.revision.answer, distractors)
        right: list[str] = []
        wrong: list[str] = []
        for turn in range(len(distractors) + 1):
            choices, correct = rotated_options(*lettered, turn)
            request = prompts.blind_request(
                self._context.prompts, question, choices, draft.revision.current_point
            )
            letter, reply = self._choose(ask, f"{name}/{turn}", request, choices)
            # The letters differ between rotations, so the reasoning is kept with the options that it names.
            options = " ".join(f"{letter}) {text}" for letter, text in choices.items())
            (right if letter == correct else wrong).append(f"{options}\n{reply}")
        return BlindTry(question, distractors, len(right), right[0] if len(right) > len(wrong) else wrong[0])

    def _choose(self, ask: Ask, name: str, request: Request, choices: dict[str, str]) -> tuple[str, str]:
        """A reply that picks nothing must not count as a miss, or a refusing model would pass every item."""
        # The call log would hand back the same reply, so each attempt asks again under its own name.
        for unit in (name, f"{name}, attempt {self._attempt}"):
            reply = ask(unit, request).text
            if letter := read_answer(reply, choices):
                return letter, reply
        raise CallError(Failure.MALFORMED, f"{self._model.id} chose no option, so the item was not screened.")

    def _may_rewrite(self, draft: ItemRevision) -> bool:
        if (
            self._context.small
            or findings.to_question(*draft).periods
            or len(draft.revision.distractors) != 2
        ):
            return False
        with transaction() as db:
            return bool(questions.untouched_drafts(db, col(Item.id) == draft.item.id))

    def _is_sound(self, draft: ItemRevision, reply: prompts.RewriteReply) -> bool:
        """A rewrite must not beat the guesser by repeating the answer, or break a hard rule."""
        options = (draft.revision.answer, reply.first, reply.second)
        question = replace(findings.to_question(*draft), text=reply.question, options=options)
        faults = {fault.check for fault in item_faults(question, RecordingFacts())}
        is_faulty = "restated" in faults or any(CHECKS[check].hard for check in faults)
        return not is_faulty and self._meaning.twins(options) is None

    def _store_blind(self, draft: ItemRevision, first: BlindTry, best: BlindTry) -> BlindResult | None:
        with transaction() as db:
            lock_recording(db, recording := fetch(db, Recording, self._recording.id))
            if not item_store.lock_if_unchanged(db, draft.item, draft.item.version, ItemState.DRAFT):
                return None
            item, results = fetch(db, Item, draft.item.id), [self._blind_result(draft.revision, first)]
            if best is not first and questions.untouched_drafts(db, col(Item.id) == item.id):
                reason = f"Rewritten by {self._model}{screening.WHY_REWRITTEN}"
                fields = RevisionFields(distractors=best.distractors, reason=reason)
                if best.question != first.question:
                    fields["question"] = best.question
                source = CandidateSource.GROUNDED
                offered = [
                    Candidate(item_id=item.id, source=source, text=text, model=str(self._model))
                    for text in best.distractors
                ]
                item_store.store(db, recording, item, fields, offered)
                results.append(self._blind_result(questions.revision_of(db, item), best))
            screening.record(db, results)
            findings.recheck(db, recording, [item.id])
        if results[-1].failed:
            return BlindResult.GUESSABLE
        return BlindResult.MENDED if first.guessed else BlindResult.PASSED

    def _blind_result(self, revision: Revision, result: BlindTry) -> Screening:
        score = f"{result.right} of {result.asked} orders of the options"
        message = f"Without the video, {self._model.id} was right in {score}."
        return self._result(revision, ScreeningTest.BLIND, result.guessed, message, result.reasoning)

    def _result(
        self, revision: Revision, test: ScreeningTest, failed: bool, message: str, reply: str
    ) -> Screening:
        reasoning = reply.replace("\0", "")[:MAX_REASONING]
        return Screening(
            revision_id=revision.id,
            test=test,
            model=str(self._model),
            failed=failed,
            message=message,
            reasoning=reasoning,
        )
