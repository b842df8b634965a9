"""Auditing 12,000 items. The baseline only loads them, as whole rows.

Run: python -m benchmarks.audit
"""

import subprocess
import tempfile
import time
from collections.abc import Callable
from statistics import median

import httpx2

from benchmarks import large_project
from benchmarks.browsing import BENCHSIDE, browsing
from benchmarks.speech_home import scratch_home
from benchside.db import transaction
from benchside.questions import findings
from benchside.questions import service as questions
from benchside.recordings import service as recordings
from benchside.web.access import COOKIE


def measure(name: str, work: Callable[[], object]) -> None:
    seconds = []
    for _ in range(3):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    print(f"{name}: {median(seconds):.1f} s")


def main() -> None:
    with scratch_home(), tempfile.TemporaryDirectory() as folder:
        project = large_project.build()

        def load() -> None:
            with transaction() as db:
                questions.current(
                    db, [each.id for each in recordings.of_project(db, project.id)], findings.LIVE_STATES
                )

        def command(*arguments: str) -> None:
            subprocess.run([*BENCHSIDE, *arguments], check=True, capture_output=True)

        measure("loading the rows", load)
        with browsing() as site:
            client = httpx2.Client(base_url=site.url, cookies={COOKIE: site.token}, timeout=120)
            measure(
                "the Audit page's report",
                lambda: client.get(f"/projects/{project.id}/audit/report").raise_for_status(),
            )
        command("export", project.name, "--drafts", "--out", folder)
        measure("benchside audit, every check included", lambda: command("audit", folder))


if __name__ == "__main__":
    main()
