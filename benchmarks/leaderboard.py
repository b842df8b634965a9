"""Opening a leaderboard of 50 runs of 12,000 answers. The baseline only reads those answers' outcomes.

Run: python -m benchmarks.leaderboard
"""

import random
import time
from collections.abc import Callable
from itertools import product
from statistics import median

import httpx2
from sqlmodel import insert as insert_into
from sqlmodel import select, update

from benchmarks import large_project
from benchmarks.browsing import browsing, open_page
from benchmarks.speech_home import scratch_home
from benchside.analysis.options import lettered_options
from benchside.analysis.scoring import Outcome
from benchside.db import insert, transaction
from benchside.db.tables import Item, ItemState, ModelResponse, Project, Run, new_id
from benchside.evaluation.leaderboard import packed_responses
from benchside.formats.conditions import BLIND, VIDEO_ONLY
from benchside.questions import service as questions
from benchside.recordings import service as recordings
from benchside.web.access import COOKIE

MODELS = 25


def add_runs(project: Project, models: int = MODELS) -> None:
    """Accepts every item, and has each model answer them all, blind and with video."""
    chance = random.Random(0)
    with transaction() as db:
        ids = [each.id for each in recordings.of_project(db, project.id)]
        db.exec(update(Item).where(Item.recording_id.in_(ids)).values(state=ItemState.ACCEPTED))
        items = questions.current(db, ids, [ItemState.ACCEPTED])
    forms = [(each.id, *lettered_options(item.key, each.answer, each.distractors)) for item, each in items]
    for number, setting in product(range(models), (BLIND, VIDEO_ONLY)):
        run = Run(project_id=project.id, provider="openai", model=f"model-{number:02}", setting=str(setting))
        skill = chance.uniform(0, 0.2 if setting == BLIND else 0.7)
        with transaction() as db:
            insert(db, run)
            db.exec(
                insert_into(ModelResponse), params=[_response(run, *form, skill, chance) for form in forms]
            )
            packed_responses.refresh(db, run)


def _response(
    run: Run, revision_id: str, choices: dict[str, str], key: str, skill: float, chance: random.Random
) -> dict[str, object]:
    letter = key if chance.random() < skill else chance.choice(list(choices))
    asked = {"id": new_id(), "run_id": run.id, "revision_id": revision_id, "choices": choices}
    said = {"reply": letter, "letter": letter, "input_tokens": 400, "output_tokens": 2}
    return (
        asked | said | {"correct_letter": key, "outcome": Outcome.CORRECT if letter == key else Outcome.WRONG}
    )


def measure(name: str, work: Callable[[], object], times: int = 7) -> None:
    seconds = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    print(f"{name}: {1000 * median(seconds):,.0f} ms (the first time, {1000 * seconds[0]:,.0f} ms)")


def read_outcomes() -> None:
    with transaction() as db:
        db.connection().execute(
            select(ModelResponse.run_id, ModelResponse.revision_id, ModelResponse.outcome)
        ).all()


def main() -> None:
    with scratch_home():
        project = large_project.build()
        add_runs(project)
        measure("baseline, reading 600,000 outcomes", read_outcomes, 3)
        url = f"/projects/{project.id}/leaderboard"
        with browsing() as site:
            client = httpx2.Client(base_url=site.url, cookies={COOKIE: site.token}, timeout=120)
            for name, rest in [
                ("the page", ""),
                ("hard items", "?hard_by=model-00"),
                ("by label", "?by=label"),
                ("by recording", "?by=recording"),
                ("CSV", "/export?format=csv"),
            ]:
                measure(name, lambda rest=rest: client.get(url + rest).raise_for_status())
            seconds = []
            for _ in range(5):
                with site.tab(".replies") as page:
                    seconds.append(open_page(page, url))
            print(f"in Chromium, with an empty cache, until usable: {1000 * median(seconds):,.0f} ms")


if __name__ == "__main__":
    main()
