from benchside.evaluation.models import Run
from benchside.wording import given


def particulars(run: Run) -> list[str]:
    """What tells a run from its model's others in that setting."""
    return given(
        run.circular and "options rotated",
        run.temperature and f"temperature {run.temperature:g}",
        run.repeat and f"repeat {run.repeat}",
        run.variant,
        run.judge and f"judged by {run.judge}",
    )
