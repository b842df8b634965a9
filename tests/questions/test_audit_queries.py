from sqlalchemy import event
from sqlmodel import select

from benchmarks import large_project
from benchside.db import engine, transaction
from benchside.db.tables import Finding, Item, Recording, Revision, Screening, ScreeningTest
from tests.support.world import colleague


def test_a_screened_projects_report_makes_no_query_for_each_recording(home, browser_of):
    counts, queries = [], []
    event.listen(engine(), "before_cursor_execute", lambda *_: queries.append(None))
    for recordings in (1, 4):
        project = large_project.build(f"of{recordings}", recordings, items_each=12)
        with transaction() as db:
            own = select(Revision).join(Item).join(Recording).where(Recording.project_id == project.id)
            for revision in db.exec(own).all():
                result = {"test": ScreeningTest.BLIND, "failed": True, "message": "Guessed."}
                db.add(Screening(revision_id=revision.id, model="openai:screener", **result))
                db.add(Finding(item_id=revision.item_id, check=ScreeningTest.BLIND, message="Guessed."))
        owner = browser_of(colleague(f"Owner {recordings}", project, "owner"))
        queries.clear()
        assert f"Regroup {3 * recordings} drafts" in owner.get(f"/projects/{project.id}/audit/report").text
        counts.append(len(queries))
    assert counts[0] == counts[1]
