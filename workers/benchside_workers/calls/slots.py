"""The owner's limits and budget, which all workers keep together through the database."""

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
from benchside.db import engine, transaction
from benchside.db.tables import Budget, CallSlot, ModelLimits, Usage, new_id
from benchside.jobs import limits, spending
from benchside_workers.calls.token_estimates import TokenEstimate
from benchside_workers.providers.base import CallError, Failure, Reply

LEASE_SECONDS = 20
# A server has counted a request by the time it replies, or else this long after the last byte was sent.
TRANSIT_SECONDS = 3

_HELD = "the model’s server asked for a wait."

# Every call runs these, and building a statement takes longer than running it.
_OF_MODEL = col(ModelLimits.model) == bindparam("name")
_NOW = bindparam("now", type_=Float)
_COUNTS, _FLIES = col(CallSlot.counts_until) > _NOW, col(CallSlot.flying_until) > _NOW
_LOCK_TERMS = (
    update(ModelLimits).where(_OF_MODEL).values(in_flight=ModelLimits.in_flight).returning(ModelLimits)
)
_LOAD = select(
    func.count(case((_FLIES, 1))),
    func.count(case((_COUNTS, 1))),
    func.coalesce(func.sum(case((_COUNTS, CallSlot.tokens))), 0),
    func.min(case((_COUNTS, CallSlot.counts_until))),
).where(CallSlot.model == bindparam("name"), _COUNTS | _FLIES)
_BUDGET = select(Budget.dollars).where(Budget.project_id == bindparam("project")).with_for_update()
_SET_ASIDE = select(func.sum(CallSlot.dollars)).where(CallSlot.project_id == bindparam("project"), _FLIES)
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
            self._make_rows()
        except IntegrityError:  # another worker has just made one of them
            self._make_rows()
        self.renew([])

    def claim(self, need: TokenEstimate, *, scouting: bool) -> SlotLease | Wait:
        """Take a slot if all limits allow. `scouting` says that the first call of this kind is still in
        flight: until it shows whether `need` is right, a limit that counts tokens admits no other."""
        with engine().begin() as db:
            # Writing first makes the workers take turns.
            locked = db.execute(_LOCK_TERMS, {"name": self._model}).mappings().one()
            terms = ModelLimits.model_construct(**locked)
            now = time.time()
            budget = db.scalar(_BUDGET, {"project": self._project_id}) if terms.priced else None
            if scouting and (terms.tokens_a_minute or budget is not None):
                return Wait()
            tokens, dollars = self._within_a_minute(need, terms), terms.cost(need.input, need.output)
            if wait := self._check_limits(db, terms, tokens, now):
                return wait
            if budget is not None and (wait := self._check_budget(db, budget, dollars, now)):
                return wait
            slot = SlotLease(new_id(), tokens)
            row = {"id": slot.id, "model": self._model, "project_id": self._project_id, "dollars": dollars}
            db.execute(_ADD_SLOT, row | self._state(slot, now + LEASE_SECONDS))
        return slot

    def release(self, slot: SlotLease, reply: Reply | None) -> None:
        """A call whose server reports no tokens keeps what was set aside for it."""
        slot.tokens = (reply and reply.input_tokens + reply.output_tokens) or slot.tokens
        with engine().begin() as db:
            ended = self._state(slot, time.time()) | {"slot": slot.id, "flying_until": 0}
            db.execute(_CHANGE_SLOT, ended)
            if reply:
                used = {"sent": reply.input_tokens, "received": reply.output_tokens}
                db.execute(_ADD_USAGE, used | {"project": self._project_id, "name": self._model})

    def hold(self, until: float) -> Wait:
        sooner = update(ModelLimits).where(_OF_MODEL, col(ModelLimits.held_until) < until)
        with engine().begin() as db:
            db.execute(sooner.values(held_until=until), {"name": self._model})
        return Wait(until, _HELD)

    def renew(self, flying: Iterable[SlotLease]) -> None:
        """Extend these slots' leases, and forget the slots that no longer count."""
        still_flying = _CHANGE_SLOT.where(col(CallSlot.flying_until) > 0)
        with engine().begin() as db:
            now = time.time()
            db.execute(delete(CallSlot).where(~_COUNTS, ~_FLIES), {"now": now})
            for slot in flying:
                lease = self._state(slot, now + LEASE_SECONDS)
                db.execute(still_flying, lease | {"slot": slot.id})

    def _make_rows(self) -> None:
        with transaction() as db:
            limits.add_model(db, self._project_id, self._model)

    def _state(self, slot: SlotLease, flying_until: float) -> dict[str, object]:
        seen_by = min(flying_until, slot.sent_at + TRANSIT_SECONDS)
        return {"tokens": slot.tokens, "flying_until": flying_until, "counts_until": seen_by + self._minute}

    def _within_a_minute(self, need: TokenEstimate, terms: ModelLimits) -> int:
        limit = terms.tokens_a_minute
        if limit and need.least > limit:
            raise CallError(
                Failure.REFUSED,
                f"This call takes about {counted(need.least, 'token')}, and the limit for {self._model} is "
                f"{limit:,} a minute. Raise it on the Jobs page.",
            )
        return min(need.input + need.output, limit) if limit else need.input + need.output

    def _check_limits(self, db: Connection, terms: ModelLimits, tokens: int, now: float) -> Wait | None:
        if terms.held_until > now:
            return Wait(terms.held_until, _HELD)
        load = db.execute(_LOAD, {"name": self._model, "now": now})
        flying, calls, used, next_free = load.one()
        if terms.calls_a_minute and calls >= terms.calls_a_minute:
            return Wait(next_free, f"at the limit of {counted(terms.calls_a_minute, 'call')} a minute.")
        if terms.tokens_a_minute and used + tokens > terms.tokens_a_minute:
            return Wait(next_free, f"at the limit of {counted(terms.tokens_a_minute, 'token')} a minute.")
        return Wait() if flying >= terms.in_flight else None

    def _check_budget(self, db: Connection, budget: float, dollars: float, now: float) -> Wait | None:
        # In this order, a call that ends between the two readings is counted twice rather than never.
        set_aside = db.scalar(_SET_ASIDE, {"project": self._project_id, "now": now}) or 0
        with Session(db) as session:
            spent = spending.spent(session, self._project_id)
        if spent + set_aside + dollars <= budget:
            return None
        if set_aside:
            return Wait()
        raise BenchsideError(
            f"Stopped at the project’s budget: {spending.dollars(spent)} of {spending.dollars(budget)} is "
            "spent, and the next call could pass it. Raise the budget on the Jobs page, then retry."
        )
