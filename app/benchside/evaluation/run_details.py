from benchside.core.wording import applicable
from benchside.db.tables import Run


def details_of(run: Run) -> list[str]:
    """What tells a run from its model's others in that setting."""
    return applicable(
        run.circular and "options rotated",
        run.temperature and f"temperature {run.temperature:g}",
        run.repeat and f"repeat {run.repeat}",
        run.variant,
        run.judge and f"judged by {run.judge}",
    )
