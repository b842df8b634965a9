import re

import pytest

from benchside.core.versions import version_of
from benchside.db import insert, transaction
from benchside.db.tables import (
    Activity,
    Exclusion,
    Invitation,
    Item,
    Job,
    JobKind,
    JobState,
    Judgement,
    Label,
    ModelResponse,
    PracticeAttempt,
    PracticeRound,
    Recording,
    Release,
    Revision,
    Span,
    Suggestion,
    Track,
    new_id,
)
from benchside.prompts.catalog import PROMPTS
from benchside.prompts.template import load as bundled_text
from benchside.questions import service as questions
from benchside.recordings.uploads import ChosenFile
from tests.support.auditing import add_drafts, screen
from tests.support.contrast import load_remarks
from tests.support.desk import Reviewer
from tests.support.exporting import filmed_release
from tests.support.processes import benchside
from tests.support.profiles import define
from tests.support.quizzes import Taker, make_link
from tests.support.results import Bench, right, write_results
from tests.support.studio import Studio
from tests.support.world import LINES, assign, colleague, load, rows, write_folder, write_transcript
from tests.web.test_access import OF_A_PROJECT

P, R, ITEM = "/projects/{project_id}", "/recordings/{recording_id}", "/items/{item_id}"
TRACK = f"{R}/tracks/{{track_id}}"
QUIZZES = "/releases/{release_id}/quizzes"
QUIZ = f"{QUIZZES}/{{quiz_id}}"
LINED_UP = {"offset": 0, "drift": 0, "alignment": "manual", "message": ""}
FILE = {"name": "bench.wav", "size": 4, "modified": 1}
TRANSCRIPT = ("new_transcript.json", '[{"id": 0, "start": 0, "end": 1, "text": "Hello."}]')
TEXTS = [f"# Ours\n{bundled_text(part.file)}" for part in PROMPTS["stage1"].parts]
ENTRY = {"id": new_id(), "before": None, "after": {"start": 0, "end": 5, "text": "Chills"}}
TYPED = {"question": "Why?", "answer": "To cool it", "distractors": ["To warm it", "To dry it"]}


def form(**fields):
    return {"data": fields}


def body(**fields):
    return {"json": fields}


# The requests are made in this order. Each row has the route, what to send, and the line that the log gains.
# What to send is the client's arguments and any path parameter of its own, or else a key of `sendable`.
CHANGES = [
    (f"PUT {P}/name", form(name="Lab"), "renamed the project"),
    (f"PUT {P}/field", form(field="a repair"), "described the field of work"),
    (f"PUT {P}/reviewers", form(number="1"), "set the reviewers that an item needs to 1"),
    (f"PUT {P}/distractors", form(distractors="written"), "set the distractors of Why questions to written"),
    (f"PUT {P}/vocabulary", form(vocabulary="aspirin"), "changed the vocabulary"),
    (
        f"PUT {P}/protocol/{{name}}",
        form(value=20) | {"name": "clip_seconds"},
        "changed the protocol’s clip_seconds",
    ),
    (f"POST {P}/labels", form(name="TOOL", definition="Names a tool."), "added the label TOOL"),
    (
        f"PUT {P}/labels/{{label_id}}",
        form(name="AIM", definition="States the aim."),
        "changed the label GOAL",
    ),
    (f"PUT {P}/labels/{{label_id}}/guidelines/{{part}}", "guidelines", "changed the guidelines of AIM"),
    (f"POST {P}/labels/{{label_id}}/move", {"params": {"way": "down"}}, "moved the label AIM"),
    (f"DELETE {P}/labels/{{label_id}}", {}, "removed the label AIM"),
    (f"POST {P}/labels/{{label_id}}/restore", {}, "restored the label AIM"),
    (f"POST {P}/practice", "practice", "set the practice round 0:00–0:20"),
    (f"POST {P}/practice/{{round_id}}/attempts", {}, None),
    (f"PUT {P}/practice-attempts/{{attempt_id}}/edits/{{edit_id}}", "span", None),
    (f"PUT {P}/practice-attempts/{{attempt_id}}/finished", {}, "finished a practice round"),
    (f"DELETE {P}/practice/{{round_id}}", {}, "removed the practice round 0:00–0:30"),
    (f"PUT {P}/budget", form(budget=50), "set the budget"),
    (f"POST {P}/limits", form(model="openai:m"), "added limits for a model"),
    (f"PUT {P}/limits", form(model="openai:m", in_flight=4), "changed a model’s limits"),
    (f"POST {P}/invitations", form(role="reviewer"), "invited someone as reviewer"),
    (f"DELETE {P}/invitations/{{invitation_id}}", {}, "cancelled an invitation"),
    (f"PUT {R}/edits/{{edit_id}}", "span", "added a span at 0:10: PLAN"),
    (f"PUT {R}/done", {}, "marked their labelling done"),
    (f"DELETE {R}/done", {}, "reopened their labelling"),
    (f"POST {P}/assignments", "assignment", "assigned recordings to Ann"),
    (f"PUT {R}/assignments/{{account_id}}", {}, "changed the assignment of Ann"),
    (f"DELETE {R}/assignments/{{account_id}}", {}, "unassigned Ann"),
    (f"PUT {P}/people/{{account_id}}", form(role="reviewer"), "changed the role of Ann to reviewer"),
    (f"POST {P}/people/{{account_id}}/reset", {}, "made a password link for Ann"),
    (f"DELETE {P}/people/{{account_id}}", {}, "removed Ann"),
    (f"POST {P}/import/preview", {"files": {"files": TRANSCRIPT}}, None),
    (f"POST {P}/import", {"files": {"files": TRANSCRIPT}}, "imported files"),
    (f"POST {P}/withdrawals", form(name="new"), "deleted a recording for good"),
    (f"POST {P}/selection/assignees", "selected", None),
    (f"POST {P}/selection/export", "selected", None),
    (f"POST {P}/selection/deletion", "selected", None),
    (f"POST {P}/selection/withdrawals", "spare", "deleted a recording for good"),
    (f"POST {P}/chapters", body(names=["bench.wav"]), None),
    (f"POST {P}/uploads", body(files=[FILE]), None),
    (f"PUT {P}/uploads/{{upload_id}}", {"params": {"offset": 0}, "content": b"data"}, None),
    (f"PUT {P}/arrivals/{{job_id}}", body(files=[FILE]) | {"job_id": new_id()}, "uploaded a recording"),
    (f"DELETE {P}/uploads/{{upload_id}}", {}, None),
    (f"PUT {R}/goals/{{name}}", form(text="Make aspirin.") | {"name": "aim.txt"}, "edited a goal document"),
    (f"POST {R}/goals", {"files": {"files": ("more.txt", "Purify it.")}}, "added a goal document"),
    (f"DELETE {R}/goals/{{name}}", {"name": "aim.txt"}, "removed a goal document"),
    (f"PUT {R}/name", form(name="aspirin 2"), "renamed a recording"),
    (f"POST {R}/fields", form(name="lab", value="North"), "set a recording’s field"),
    (f"PUT {R}/fields", form(value="South") | {"params": {"field": "lab"}}, "set a recording’s field"),
    (f"POST {R}/exclusions", form(start="0:09", end="0:09.5"), "excluded the stretch 0:09–0:10"),
    (f"DELETE {R}/exclusions/{{exclusion_id}}", "exclusion", "stopped excluding the stretch 0:09–0:10"),
    (f"DELETE {R}/suggestions", {}, "cleared the suggestions"),
    (f"PUT {R}/intro", form(length="0:02"), "set the intro’s length"),
    (f"PUT {TRACK}/name", form(name="lapel", seen="mic"), "renamed a track"),
    (f"PUT {TRACK}/speaker", form(speaker="Ann"), "set the speaker of a track"),
    (f"PUT {TRACK}/alignment", body(seen=LINED_UP, wanted=LINED_UP | {"offset": -1}), "lined up a track"),
    (f"PUT {R}/sound", "track", "chose the sound of a recording"),
    (f"PUT {R}/view", "track", "chose the view of a recording"),
    (f"DELETE {TRACK}", {}, "removed a track"),
    (f"PUT {R}/experiment", form(experiment=""), "set what it is an interview about"),
    (f"PUT {R}/timeline/edits/{{edit_id}}", body(changes=[ENTRY]), "edited the timeline"),
    (f"PUT {R}/questions/{{span_id}}/{{stage}}", form(**TYPED), "wrote an item"),
    (f"POST {R}/questions", {}, "had questions written"),
    (f"POST {R}/steps/{{name}}", {"name": "scenes"}, "started the step scenes"),
    (f"PUT {P}/decisions/{{edit_id}}", "decision", "rejected 1 item"),
    (f"PUT {ITEM}/attempt", body(version=1, option=0), "answered an item"),
    (f"PUT {ITEM}/edits/{{edit_id}}", body(kind="comment", text="Fair."), "commented on an item"),
    (f"POST {ITEM}/rewrite", form(version=1), "had an item regenerated"),
    (f"POST {R}/regenerations", "drafts", "regenerated 1 draft"),
    (f"POST {P}/releases", form(name="v1"), "froze a release"),
    ("PUT /releases/{release_id}/card/{name}", "card", "edited a release’s card: Title"),
    ("POST /releases/{release_id}/publish", "filmed", "exported a data set"),
    (f"POST {QUIZZES}", "terms", "made a quiz link"),
    (f"PUT {QUIZ}/participants/{{participant_id}}", "participant", "left out the answers of participant 1"),
    (f"DELETE {QUIZ}", "quiz", "revoked a quiz link"),
    (f"POST {P}/runs", form(model="builtin", setting="no_video_no_text"), "started an evaluation"),
    (f"POST {P}/results", "results", "imported results"),
    (f"POST {P}/leaderboard/rescore", "row", "rescored a run"),
    (f"POST {P}/leaderboard/deletions", "row", "deleted the runs of first"),
    (f"DELETE {P}/leaderboard/deletions", "row", "restored the runs of first"),
    (f"DELETE {P}/releases/{{release_id}}", "release", "deleted a release"),
    (f"POST {P}/releases/{{release_id}}/restore", "release", "restored a release"),
    (f"PUT {ITEM}/responses/{{response_id}}/verdict", "verdict", "ruled an answer incorrect"),
    (f"POST {P}/redraws", {}, "redrew distractors"),
    (f"POST {P}/regroupings", {}, "regrouped guessable drafts"),
    (f"POST {P}/batches", "batch", "started the ready steps of 1 recording"),
    (f"POST {P}/batches/stop", {}, "stopped the steps of 1 recording"),
    ("POST /jobs/{job_id}/retry", {}, "retried a job: timeline"),
    ("POST /jobs/{job_id}/cancel", {}, "cancelled a job: timeline"),
    ("POST /jobs/{job_id}/dismiss", {}, "dismissed a job: timeline"),
    (
        f"PUT {P}/models/{{name}}",
        form(model="openai:m") | {"name": "questions"},
        "chose the model for questions: openai:m",
    ),
    (f"PUT {P}/prompts/{{name}}", form(texts=TEXTS), "replaced the prompt stage1"),
    (f"POST {P}/prompts/{{name}}/trials", "trial", "tried the prompt stage1"),
    (f"DELETE {P}/prompts/{{name}}", {}, "restored the prompt stage1"),
    (f"POST {P}/models/gemini", {}, "chose Gemini for every step"),
    (f"POST {P}/profiles/{{name}}/test", {"name": "box"}, "tested the model profile box"),
    (f"PUT {P}/hosting", form(forbidden=True), "set hosted models to be forbidden"),
    (
        f"POST {R}/transcripts/{{name}}/restore",
        {"name": "version-000001.json"},
        "restored an earlier transcript",
    ),
    (f"POST {R}/transcription", form(again=True), "started a transcription"),
]


@pytest.fixture
def ids(owner, world, tmp_path):
    """The path parameters, which name things that the requests can act on."""
    load(write_transcript(tmp_path / "aspirin_transcript.json", [*LINES, "Done."]), name="aspirin")
    assign(world.recording, world.owner)
    owner.post(f"/projects/{world.project.id}/invitations", data={"role": "owner"}).raise_for_status()
    about = {"project_id": world.project.id, "recording_id": world.recording.id}
    with transaction() as db:
        failed = {"options": {"model": "builtin"}, "state": JobState.FAILED}
        db.add(job := Job(**about, **failed, kind=JobKind.TIMELINE, title="A job"))
        held = {"duration": 5, "has_audio": True, "has_video": True}
        db.add(track := Track(recording_id=world.recording.id, name="mic", **held, **LINED_UP))
        practice = insert(db, PracticeRound(recording_id=world.recording.id, start=0, end=30))
        db.add(attempt := PracticeAttempt(practice_round_id=practice.id, account_id=world.owner.id))
    return about | {
        "round_id": practice.id,
        "attempt_id": attempt.id,
        "account_id": colleague("Ann", world.project, "annotator").id,
        "invitation_id": rows(Invitation)[0].id,
        "item_id": rows(Item, Item.annotation_id == "gloves")[0].id,
        "job_id": job.id,
        "label_id": rows(Label, Label.name == "GOAL")[0].id,
        "span_id": rows(Span, Span.annotation_id == "cloudy")[0].id,
        "track_id": track.id,
        "upload_id": ChosenFile(**FILE).id,
        "name": "stage1",
        "stage": "stage1",
    }


@pytest.fixture
def sendable(owner, world, ids, tmp_path):
    """The requests that hold ids or versions."""
    studio, bench = Studio(owner, world.recording), Bench(world.project, tmp_path)
    bench.run("first", right)
    screen(add_drafts(load_remarks(tmp_path / "lab"), 3))
    response = rows(ModelResponse)[0]
    [revision] = rows(Revision, Revision.id == response.revision_id)
    with transaction() as db:
        db.add(Judgement(response_id=response.id, verdict="correct", score=5, reason="It agrees."))
    item = rows(Item, Item.annotation_id == "chill")[0]
    stamps = {item.id: Reviewer(owner, item).card["stamp"]}
    span, subject = studio.new_span((1, 0), (1, 4)), f"{ids['span_id']}:stage1"
    with transaction() as db:
        draft = Item(
            recording_id=world.recording.id,
            span_id=ids["span_id"],
            annotation_id="cloudy",
            group="stage3",
            model="m",
        )
        questions.add(
            db, draft, Revision(item_id=draft.id, question="When?", answer="1s-5s", category="PLAN")
        )
        db.add(release := Release(project_id=world.project.id, name="old", content_hash="", card=""))
        db.add(spare := Recording(project_id=world.project.id, name="spare"))
        db.add(Suggestion(recording_id=world.recording.id, source="m", labels=["PLAN"], start=1, end=2))
        db.add(exclusion := Exclusion(recording_id=world.recording.id, start=9.5, end=10))
    load(write_folder(tmp_path / "batched"))
    (batched,) = rows(Recording, Recording.name == "batched")
    filmed = filmed_release(tmp_path, "filmed")
    participant = Taker(owner, make_link(owner, filmed)).person
    with transaction() as db:
        db.merge(participant).left_out = False
    quiz = {"release_id": filmed.id, "quiz_id": participant.quiz_id}
    return {
        "selected": form(recording=world.recording.id),
        "guidelines": form(version=version_of(rows(Label, Label.id == ids["label_id"])[0].description))
        | {"part": "description"},
        "practice": form(recording=world.recording.id, end="20"),
        "spare": form(recording=spare.id, count=1),
        "exclusion": {"exclusion_id": exclusion.id},
        "track": form(track=ids["track_id"]),
        "release": {"release_id": release.id},
        "filmed": {"release_id": filmed.id},
        "terms": form(questions=1, sample=1, days=1) | {"release_id": filmed.id},
        "quiz": quiz,
        "participant": form(left_out=True) | quiz | {"participant_id": participant.id},
        "card": form(text="Ours", version=version_of("")) | {"release_id": release.id, "name": "title"},
        "drafts": form(drafts=f"{draft.id}:1", model="openai:m", confirmed="openai:m"),
        "span": body(transcript_version=studio.version, layer=studio.layer, spans=[span]),
        "batch": form(recording=batched.id, confirmed="true"),
        "assignment": form(recordings=[world.recording.id], person=ids["account_id"]),
        "decision": body(kind="decide", decision="rejected", reason="wrong", stamps=stamps),
        "results": {"files": {"files": upload(write_results(tmp_path, bench.items, "second", right))}},
        "row": {"params": {"row": bench.board().rows[0].key.id}},
        "verdict": form(verdict="incorrect") | {"item_id": revision.item_id, "response_id": response.id},
        "trial": form(texts=TEXTS, recording=world.recording.id, subject=subject, confirmed="openai:m"),
    }


def upload(path):
    return path.name, path.read_bytes()


def recording_concerned(path, values):
    if path.startswith(ITEM):
        return rows(Item, Item.id == values["item_id"])[0].recording_id
    if path.startswith(f"{P}/practice"):
        return values["recording_id"]
    if path == f"{P}/regroupings":
        return rows(Recording, Recording.name == "lab")[0].id
    if path == f"{P}/import":
        return rows(Recording, Recording.name == "new")[0].id
    return None if path.startswith((P, "/releases/")) else values["recording_id"]


def test_the_table_covers_every_route_that_changes_a_project():
    routes = [f"{method} {path}" for path, method in OF_A_PROJECT if method not in ("GET", "HEAD")]
    assert sorted(route for route, _, _ in CHANGES) == sorted(routes)


@pytest.mark.slow
def test_each_change_adds_its_one_line_to_the_log(owner, world, ids, sendable, monkeypatch):
    define(monkeypatch, "box", model="gemini:m")
    gained, expected = {}, {}
    for route, sent, line in CHANGES:
        method, path = route.split()
        arguments = dict(sendable[sent] if isinstance(sent, str) else sent)
        own = {name: arguments.pop(name) for name in re.findall(r"{(\w+)}", path) if name in arguments}
        values, before = ids | {"edit_id": new_id()} | own, [each.id for each in rows(Activity)]
        response = owner.request(method, path.format(**values), **arguments)
        assert response.status_code < 400, (route, response.text)
        if "{edit_id}" in path:  # A browser sends an edit again if it hears no answer.
            owner.request(method, path.format(**values), **arguments).raise_for_status()
        gained[route] = [
            (f"{each.action} {each.subject}".strip(), each.account_id, each.recording_id, each.item_id)
            for each in rows(Activity, Activity.id.not_in(before), Activity.project_id == world.project.id)
        ]
        item_id = values["item_id"] if path.startswith(ITEM) else None
        expected[route] = [(line, world.owner.id, recording_concerned(path, values), item_id)] if line else []
    assert gained == expected


def logged(client, world, **filters):
    page = client.get(f"/projects/{world.project.id}/activity", params=filters).text
    return [re.sub("<.*?>", "", cell) for cell in re.findall('<td class="change">.*', page)]


@pytest.mark.slow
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
