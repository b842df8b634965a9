"""What a project has spent on hosted models, at the prices now set."""

from sqlmodel import Session, col, select

from benchside.db.tables import Budget, ModelLimits, Usage


def format_dollars(amount: float) -> str:
    return f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:,.2f}"


def limits_of(db: Session, model: str) -> ModelLimits:
    return db.get(ModelLimits, model) or ModelLimits(model=model)


def budget_of(db: Session, project_id: str) -> float | None:
    budget = db.get(Budget, project_id)
    return budget.dollars if budget else None


def spent(db: Session, project_id: str) -> float:
    query = select(Usage, ModelLimits).join(ModelLimits, col(ModelLimits.model) == Usage.model)
    used = db.exec(query.where(Usage.project_id == project_id))
    return sum(limits.cost(usage.input_tokens, usage.output_tokens) for usage, limits in used)
