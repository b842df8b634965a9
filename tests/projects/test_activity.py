import re

from benchside.db.tables import Activity, new_id
from tests.support.processes import benchside
from tests.support.studio import Studio
from tests.support.world import assign, colleague, rows, write_transcript


def logged(client, world, **filters):
    page = client.get(f"/projects/{world.project.id}/activity", params=filters).text
    return [re.sub("<.*?>", "", cell) for cell in re.findall("<td><strong>.*", page)]


def test_it_says_who_changed_what_and_nothing_that_did_not_happen(owner, browser_of, world, tmp_path):
    ann = colleague("Ann", world.project, "annotator")
    assign(world.recording, ann)
    studio, edit_id = Studio(browser_of(ann), world.recording), new_id()
    span = studio.new_span((1, 0), (1, 4))
    for _ in range(2):
        studio.send(edit_id, spans=[span]).raise_for_status()
    assert studio.send(spans=[span]).status_code == 409
    owner.put(f"/projects/{world.project.id}/models/questions", data={"model": "openai:m"})
    assert "Start" in owner.post(f"/recordings/{world.recording.id}/steps/questions").text
    benchside("import", write_transcript(tmp_path / "other_transcript.json"), "--name", "other")
    assert logged(owner, world) == [
        "The command line imported files",
        "Owner chose the model for questions: openai:m",
        "Ann added a span at 0:10: PLAN",
        "The command line assigned recordings to Ann",
        "Ann joined as annotator",
    ]
    assert len(logged(owner, world, person=ann.id)) == 2
    assert len(logged(owner, world, recording=world.recording.id)) == 1


def test_it_keeps_nothing_of_a_recording_that_was_deleted_for_good(owner, world):
    studio = Studio(owner, world.recording)
    studio.send(spans=[studio.new_span((0, 0), (0, 22))]).raise_for_status()
    owner.post(f"/projects/{world.project.id}/withdrawals", data={"name": "aspirin"}).raise_for_status()
    assert logged(owner, world)[0] == "Owner deleted a recording for good"
    assert "aspirin" not in str(rows(Activity))
