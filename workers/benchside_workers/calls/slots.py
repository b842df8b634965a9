"""Enforces the owner's limits and budget across all workers: each call holds a slot in the database."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection, Float, bindparam, case, func
from sqlalchemy.exc import IntegrityError
from sqlmodel import Session, col, delete, insert, select, update

from benchside.core.errors import BenchsideError
from benchside.core.wording import counted
from benchside.db import engine, lock_row, transaction
from benchside.db.tables import Budget, CallSlot, ModelLimits, Usage, new_id
from benchside.jobs import limits, spending
from benchside.jobs.spending import format_dollars
from benchside_workers.calls.token_estimates import TokenEstimate
from benchside_workers.providers.base import CallError, Failure, Reply

LEASE_SECONDS = 20
# A server has counted a request by the time it replies, or else this long after the last byte was sent.
TRANSIT_SECONDS = 3

_HOLD_REASON = "the model’s server asked for a wait."

# Every call runs these, and building a statement takes longer than running it.
_OF_MODEL = col(ModelLimits.model) == bindparam("name")
_NOW = bindparam("now", type_=Float)
_IN_WINDOW, _IN_FLIGHT = col(CallSlot.counts_until) > _NOW, col(CallSlot.flying_until) > _NOW
_CURRENT_LOAD = select(
    func.count(case((_IN_FLIGHT, 1))),
    func.count(case((_IN_WINDOW, 1))),
    func.coalesce(func.sum(case((_IN_WINDOW, CallSlot.tokens))), 0),
    func.min(case((_IN_WINDOW, CallSlot.counts_until))),
).where(CallSlot.model == bindparam("name"), _IN_WINDOW | _IN_FLIGHT)
_BUDGET = select(Budget.dollars).where(Budget.project_id == bindparam("project")).with_for_update()
_RESERVED = select(func.sum(CallSlot.dollars)).where(CallSlot.project_id == bindparam("project"), _IN_FLIGHT)
_ADD_SLOT = insert(CallSlot)
_CHANGE_SLOT = update(CallSlot).where(col(CallSlot.id) == bindparam("slot"))
_ADD_USAGE = (
    update(Usage)
    .where(col(Usage.project_id) == bindparam("project"), col(Usage.model) == bindparam("name"))
    .values(
        replies=Usage.replies + 1,
        input_tokens=Usage.input_tokens + bindparam("sent"),
        output_tokens=Usage.output_tokens + bindparam("received"),
    )
)


class Wait(NamedTuple):
    """Why a call cannot go yet. Without a reason, it only waits for another call to end."""

    until: float = math.inf
    reason: str = ""


@dataclass(eq=False)
class SlotLease:
    id: str
    tokens: int
    sent_at: float = math.inf


class SlotStore:
    def __init__(self, project_id: str, model: str, minute: float) -> None:
        self._project_id, self._model, self._minute = project_id, model, minute
        try:
            self._ensure_rows()
        except IntegrityError:  # Another worker has just made one of them.
            self._ensure_rows()
        self.renew([])

    def claim(self, estimate: TokenEstimate, *, estimate_pending: bool) -> SlotLease | Wait:
        """Take a slot if all limits allow. With `estimate_pending`, the first call of this kind has yet to
        show whether the estimate is right, so any limit on tokens or dollars admits no second one."""
        with engine().begin() as db:
            # Workers claim slots one at a time.
            terms = ModelLimits.model_construct(**lock_row(db, ModelLimits, self._model))
            now = time.time()
            budget = db.scalar(_BUDGET, {"project": self._project_id}) if terms.priced else None
            if estimate_pending and (terms.tokens_a_minute or budget is not None):
                return Wait()
            tokens = self._tokens_to_reserve(estimate, terms)
            dollars = terms.cost(estimate.input, estimate.output)
            if wait := self._check_limits(db, terms, tokens, now):
                return wait
            if budget is not None and (wait := self._check_budget(db, budget, dollars, now)):
                return wait
            slot = SlotLease(new_id(), tokens)
            row = {"id": slot.id, "model": self._model, "project_id": self._project_id, "dollars": dollars}
            db.execute(_ADD_SLOT, row | self._columns(slot, now + LEASE_SECONDS))
        return slot

    def release(self, slot: SlotLease, reply: Reply | None) -> None:
        """A call whose server reports no tokens keeps what was reserved for it."""
        slot.tokens = (reply and reply.input_tokens + reply.output_tokens) or slot.tokens
        with engine().begin() as db:
            ended = self._columns(slot, time.time()) | {"slot": slot.id, "flying_until": 0}
            db.execute(_CHANGE_SLOT, ended)
            if reply:
                used = {"sent": reply.input_tokens, "received": reply.output_tokens}
                db.execute(_ADD_USAGE, used | {"project": self._project_id, "name": self._model})

    def hold(self, until: float) -> Wait:
        if_shorter = update(ModelLimits).where(_OF_MODEL, col(ModelLimits.held_until) < until)
        with engine().begin() as db:
            db.execute(if_shorter.values(held_until=until), {"name": self._model})
        return Wait(until, _HOLD_REASON)

    def renew(self, in_flight: Iterable[SlotLease]) -> None:
        """Extend these slots' leases, and forget the slots that no longer count."""
        update_if_in_flight = _CHANGE_SLOT.where(col(CallSlot.flying_until) > 0)
        with engine().begin() as db:
            now = time.time()
            db.execute(delete(CallSlot).where(~_IN_WINDOW, ~_IN_FLIGHT), {"now": now})
            for slot in in_flight:
                lease = self._columns(slot, now + LEASE_SECONDS)
                db.execute(update_if_in_flight, lease | {"slot": slot.id})

    def _ensure_rows(self) -> None:
        with transaction() as db:
            limits.add_model(db, self._project_id, self._model)

    def _columns(self, slot: SlotLease, flying_until: float) -> dict[str, object]:
        seen_by = min(flying_until, slot.sent_at + TRANSIT_SECONDS)
        return {"tokens": slot.tokens, "flying_until": flying_until, "counts_until": seen_by + self._minute}

    def _tokens_to_reserve(self, estimate: TokenEstimate, terms: ModelLimits) -> int:
        limit = terms.tokens_a_minute
        if limit and estimate.min_input > limit:
            raise CallError(
                Failure.REFUSED,
                f"This call takes about {counted(estimate.min_input, 'token')}, and the limit for "
                f"{self._model} is {limit:,} a minute. Raise it in Settings.",
            )
        return min(estimate.input + estimate.output, limit) if limit else estimate.input + estimate.output

    def _check_limits(self, db: Connection, terms: ModelLimits, tokens: int, now: float) -> Wait | None:
        if terms.held_until > now:
            return Wait(terms.held_until, _HOLD_REASON)
        in_flight, calls, used, next_free = db.execute(_CURRENT_LOAD, {"name": self._model, "now": now}).one()
        if terms.calls_a_minute and calls >= terms.calls_a_minute:
            return Wait(next_free, f"at the limit of {counted(terms.calls_a_minute, 'call')} a minute.")
        if terms.tokens_a_minute and used + tokens > terms.tokens_a_minute:
            return Wait(next_free, f"at the limit of {counted(terms.tokens_a_minute, 'token')} a minute.")
        return Wait() if in_flight >= terms.in_flight else None

    def _check_budget(self, db: Connection, budget: float, dollars: float, now: float) -> Wait | None:
        # In this order, a call that ends between the two readings is counted twice rather than never.
        reserved = db.scalar(_RESERVED, {"project": self._project_id, "now": now}) or 0
        with Session(db) as session:
            spent = spending.spent(session, self._project_id)
        if spent + reserved + dollars <= budget:
            return None
        if reserved:
            return Wait()
        raise BenchsideError(
            f"Stopped at the project’s budget: {format_dollars(spent)} of {format_dollars(budget)} is "
            "spent, and the next call could pass it. Raise the budget in Settings, then retry."
        )
