import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from sqlmodel import Session

from benchside.analysis.items import Question
from benchside.core.model_names import ModelName
from benchside.core.times import Period
from benchside.db import fetch, on_postgresql, transaction
from benchside.db.tables import Item, Recording
from benchside.prompts.context import DraftQuestion, SourceSpan, WriterContext
from benchside.prompts.distractors import video_for
from benchside.prompts.questions import prompts_for
from benchside.questions import findings, item_store
from benchside.questions.item_store import Proposals
from benchside.questions.service import ItemRevision, revision_of
from benchside.recordings.locks import lock_recording
from benchside_workers.writing import distractors
from benchside_workers.writing.questions import Ask


class ItemWriter:
    """One job's model, and the balance of the project's items. Its methods may be called from any thread."""

    def __init__(self, project_id: str, model: str) -> None:
        self.model = ModelName.parse(model)
        self._lock = Lock()
        with transaction() as db:
            self._chooser = findings.chooser_for(db, project_id)

    def propose(
        self, ask: Ask, setting: WriterContext, remark: SourceSpan, posed: DraftQuestion, question: Question
    ) -> Proposals:
        if answer := Period.parse(posed.answer):
            blind, grounded = distractors.times(ask, setting, remark, posed, answer)
            with self._lock:
                periods = filter(None, map(Period.parse, (posed.answer, *blind)))
                options = [item_store.fit_period(self._chooser, question, period) for period in periods]
        else:
            with self._lock:
                lengths = self._chooser.lengths_wanted(question)
            blind, grounded = distractors.prose(ask, setting, remark, posed, lengths)
            options = [posed.answer, *blind]
        chosen = distractors.fooling(ask, setting, remark, posed, options)
        fooled = blind[chosen - 1] if chosen else None
        blind.sort(key=lambda text: text != fooled)
        return Proposals(blind, grounded, fooled, str(self.model), video_for(setting, remark) is not None)

    @contextmanager
    def turn(self, recording_id: str) -> Iterator[tuple[Session, Recording]]:
        """A transaction in which neither the balance nor the recording's spans can change."""
        with self._lock:
            with transaction() as db:
                recording = fetch(db, Recording, recording_id)
                lock_recording(db, recording)
                began = time.monotonic()
                yield db, recording
            # SQLite has no queue of writers, so turns in a row would shut people's saves out.
            time.sleep(0 if on_postgresql() else 2 * (time.monotonic() - began))

    def keep(
        self, db: Session, item: Item, question: Question, proposals: Proposals, fields: dict[str, Any]
    ) -> None:
        """Within a `turn`."""
        replaced = ItemRevision(item, revision_of(db, item)) if item in db else None
        options, candidates = item_store.choose_options(self._chooser, question, proposals, replaced)
        item_store.store(db, fetch(db, Recording, item.recording_id), item, fields | options, candidates)

    def sign(self, item: Item, setting: WriterContext, remark: SourceSpan) -> None:
        item.model, item.saw_video = str(self.model), setting.video(remark) is not None
        prompts = prompts_for(remark.stage, small=setting.small, video=setting.media is not None)
        used = (name for name in prompts if name != "fooling" or setting.protocol.video_only_run)
        item.prompt_version = setting.wording.version(*used)
