from benchside_workers.runner.loop import work_on
from tests.standins.jobs import new_job, reread


def test_an_unexpected_error_fails_the_job_and_shows_only_its_kind(home):
    job = new_job()  # It lacks the options that its kind needs.
    work_on(job.id)
    assert (reread(job).state, reread(job).message) == (
        "failed",
        "Benchside met an unexpected ValidationError. The details are in the terminal.",
    )
