"""The owner's limits, prices and budget, as the Settings page edits them."""

import re

from pydantic import BaseModel
from sqlmodel import Session, select

from benchside.core.errors import InputError
from benchside.core.model_names import ModelName, checked_model_name
from benchside.db.tables import DEFAULT_IN_FLIGHT, Account, Budget, ModelLimits, Project, Usage
from benchside.jobs.spending import limits_of
from benchside.projects import activity

MAX_IN_FLIGHT = 256
MAX_NUMBER = 1_000_000_000

# A comma only ever separates thousands, so that “0,30” is refused instead of being read as 30.
_NUMBER = re.compile(r"([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d*)?|\.\d+", re.ASCII)


class LimitsForm(BaseModel):
    model: str = ""
    in_flight: str = ""
    calls_a_minute: str = ""
    tokens_a_minute: str = ""
    input_price: str = ""
    output_price: str = ""


def of_project(db: Session, project: Project) -> list[ModelLimits]:
    """The limits of each hosted model that the project has chosen or used."""
    models = map(ModelName.parse, project.models.values())
    chosen = {model.limits_name for model in models if model.provider in ("gemini", "openai")}
    used = db.exec(select(Usage.model).where(Usage.project_id == project.id))
    return [limits_of(db, model) for model in sorted(chosen.union(used))]


def add_model(db: Session, project_id: str, name: str) -> ModelLimits:
    """Make the rows that a hosted model needs before the project can call it."""
    model = ModelName.parse(checked_model_name(name))
    if not model.hosted:
        raise InputError("The built-in model has no limits or prices. Write gemini:ID or openai:ID.")
    model.require_defined()
    if db.get(Usage, (project_id, model.limits_name)) is None:
        db.add(Usage(project_id=project_id, model=model.limits_name))
    db.add(limits := limits_of(db, model.limits_name))
    return limits


def add_model_for(db: Session, actor: Account, project_id: str, name: str) -> None:
    add_model(db, project_id, name)
    activity.log(db, actor, project_id, "added limits for a model")


def change(db: Session, actor: Account, project_id: str, form: LimitsForm) -> None:
    limits = add_model(db, project_id, form.model)
    limits.in_flight = _parse_count(form.in_flight, "Calls in flight", MAX_IN_FLIGHT) or DEFAULT_IN_FLIGHT
    limits.calls_a_minute = _parse_count(form.calls_a_minute, "Calls a minute", MAX_NUMBER)
    limits.tokens_a_minute = _parse_count(form.tokens_a_minute, "Tokens a minute", MAX_NUMBER)
    limits.input_price = _parse_dollars(form.input_price, "The input price")
    limits.output_price = _parse_dollars(form.output_price, "The output price")
    activity.log(db, actor, project_id, "changed a model’s limits")


def set_budget(db: Session, actor: Account | None, project_id: str, text: str) -> None:
    if (dollars := _parse_dollars(text, "The budget")) is not None:
        db.merge(Budget(project_id=project_id, dollars=dollars))
    elif budget := db.get(Budget, project_id):
        db.delete(budget)
    activity.log(db, actor, project_id, "set the budget")


def _parse_count(text: str, what: str, maximum: int) -> int | None:
    if not text.strip():
        return None
    number = _parse_number(text)
    if number is None or not 1 <= number <= maximum or not number.is_integer():
        raise InputError(f"{what} must be a whole number from 1 to {maximum:,}, or empty.")
    return int(number)


def _parse_dollars(text: str, what: str) -> float | None:
    if not text.strip():
        return None
    number = _parse_number(text.strip().removeprefix("$"))
    if number is None or number > MAX_NUMBER:
        raise InputError(f"{what} must be a number of dollars such as 2.50, up to {MAX_NUMBER:,}, or empty.")
    return number


def _parse_number(text: str) -> float | None:
    text = "".join(text.split())
    return float(text.replace(",", "")) if _NUMBER.fullmatch(text) else None
