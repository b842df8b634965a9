from benchside.evaluation.models import Run


def particulars(run: Run) -> list[str]:
    """What tells a run from its model's others in that setting."""
    said = (
        run.circular and "options rotated",
        run.temperature and f"temperature {run.temperature:g}",
        run.repeat and f"repeat {run.repeat}",
        run.variant,
    )
    return [str(each) for each in said if each]
