from benchside.core.paths import bundled
from benchside.db import transaction
from benchside.db.tables import Item, Job, Recording, Revision, Span
from benchside.imports.demo import add_demo
from benchside.projects.labels import STANDARD_SCHEME
from tests.support.world import rows


def test_the_demo_is_a_living_project_that_needs_no_model(home):
    for _ in range(2):
        with transaction() as db:
            add_demo(db)
    (recording,) = rows(Recording)
    assert recording.duration > 600
    assert "Synthetic" in recording.description
    assert "model-labelled" in recording.description
    assert {label for span in rows(Span) for label in span.labels} == {name for name, *_ in STANDARD_SCHEME}
    assert all(span.start_line_id for span in rows(Span))
    assert {(item.state, item.model) for item in rows(Item)} == {
        ("draft", "builtin:HuggingFaceTB/SmolLM2-1.7B-Instruct")
    }
    assert all(revision.quote and revision.window_end for revision in rows(Revision))
    assert [job.kind for job in rows(Job)] == ["prepare"]


def test_the_demo_is_under_five_megabytes():
    assert sum(path.stat().st_size for path in bundled("demo").rglob("*") if path.is_file()) < 5_000_000
