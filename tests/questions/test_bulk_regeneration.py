import html
import json
import re
from functools import partial

import pytest

from benchside.db.tables import Item, Job
from tests.questions.bench import MODEL, change, finish, reply
from tests.support.contrast import add_set, load_remarks
from tests.support.desk import Reviewer, need_reviewers
from tests.support.world import colleague, rows

OTHER = "openai:other"


def offered(client, recording_id, **filters):
    page = client.get(f"/recordings/{recording_id}/questions", params={"select": True} | filters)
    return re.findall(r'value="(\S+)" data-unit', page.raise_for_status().text)


def ask(client, recording_id, stamps, **fields):
    form = {"drafts": " ".join(stamps), "model": OTHER, "confirmed": OTHER} | fields
    return client.post(f"/recordings/{recording_id}/regenerations", data=form)


def stamps_of(*items):
    return [f"{item.id}:{item.version}" for item in items]


@pytest.fixture
def drafts(bench, model):
    bench.write(stage="stage1")
    model.requests.clear()
    return [bench.items()[f"{name}:stage1"][0] for name in ("chill", "cloudy")]


def test_the_selected_drafts_are_written_by_another_model_after_an_estimate(bench, drafts, model, owner):
    stamps = offered(owner, bench.id)
    assert stamps == stamps_of(*drafts)
    assert "About 6 calls" in ask(owner, bench.id, stamps, confirmed="").text
    assert rows(Job, Job.kind == "rewrite") == []
    model.reply = partial(reply, question="Why so cold?")
    page = ask(owner, bench.id, stamps, note="Shorter").headers["HX-Redirect"]
    finish()
    assert {(item.model, each.question, each.reason) for item, each in bench.items().values()} == {
        (OTHER, "Why so cold?", f"Rewritten by {OTHER}: Shorter")
    }
    assert [request.body["model"] for request in model.requests] == ["other"] * 6
    assert "Rewrote 2 questions." in owner.get(page).text


@pytest.mark.parametrize("touch", ["edit", "reject", "reject and put back"])
def test_an_item_that_is_touched_after_the_estimate_is_left(bench, drafts, owner, touch):
    stamps, reviewer = offered(owner, bench.id), Reviewer(owner, drafts[0])
    if touch == "edit":
        reviewer.edit(question="Why, in my words?").raise_for_status()
    else:
        reviewer.decide("rejected", reason="wrong").raise_for_status()
    if touch == "reject and put back":
        reviewer.decide("draft").raise_for_status()
    assert ask(owner, bench.id, stamps[:1]).status_code == 409
    ask(owner, bench.id, stamps)
    assert finish().message == "Rewrote 1 question."
    assert [rows(Item, Item.id == item.id)[0].model for item in drafts] == [MODEL, OTHER]


def test_an_item_that_is_touched_while_the_job_waits_is_left(bench, drafts, owner):
    ask(owner, bench.id, stamps_of(*drafts))
    reviewer = Reviewer(owner, drafts[0])
    reviewer.decide("rejected", reason="wrong").raise_for_status()
    reviewer.decide("draft").raise_for_status()
    assert finish().message == "Rewrote 1 question. Left 1 that changed meanwhile."


def test_a_first_vote_keeps_an_item_that_the_model_is_already_writing(bench, drafts, model, owner, world):
    need_reviewers(owner, world.project, 2)
    ask(owner, bench.id, stamps_of(drafts[0]))
    reviewer = Reviewer(owner, drafts[0])

    def vote_and_reply(request):
        reviewer.decide("rejected")
        return reply(request)

    model.reply = vote_and_reply
    assert "Left 1 that changed meanwhile." in finish().message
    assert reviewer.look()["state"] == "voted"


def test_a_request_that_is_sent_again_starts_nothing_more(bench, drafts, owner):
    stamps = stamps_of(*drafts)
    first, second = (ask(owner, bench.id, stamps).headers["HX-Redirect"] for _ in range(2))
    assert (first, offered(owner, bench.id)) == (second, [])
    finish()
    assert ask(owner, bench.id, stamps).status_code == 409
    assert len(rows(Job, Job.kind == "rewrite")) == 1


def test_drafts_can_be_picked_by_their_stage_model_or_prompt(bench, drafts, owner, world):
    assert offered(owner, bench.id, writer="older") == []
    change(world.project, prompts={"stage1_system.txt": "Ours."})
    bench.write(OTHER, stage="stage3")
    newer = stamps_of(*rows(Item, Item.model == OTHER))
    assert offered(owner, bench.id, writer="older") == stamps_of(*drafts)
    assert offered(owner, bench.id, writer=OTHER) == offered(owner, bench.id, stage="stage3") == newer != []


def test_a_set_is_shown_and_written_again_whole_unless_a_member_is_touched(model, owner, tmp_path):
    recording = load_remarks(tmp_path / "titration")
    first, second = ([each.item for each in add_set(recording)] for _ in range(2))
    page = owner.get(f"/recordings/{recording.id}/questions").text
    assert re.findall(r">Set (\d)<", page) == list("111222")
    change(second[1], state="accepted")
    assert set(offered(owner, recording.id)) == set(stamps_of(*first))
    members = [{"clip": n, "option": text} for n, text in enumerate(("To wet.", "To dry.", "To mix."), 1)]
    grouped = json.dumps({"sets": [{"kind": "reason", "members": members}]})
    model.reply = lambda request: grouped if "sets" in request.schema["properties"] else reply(request)
    chosen = stamps_of(first[1], second[0])
    assert "About 4 calls" in ask(owner, recording.id, chosen, confirmed="").text
    ask(owner, recording.id, chosen)
    assert (finish().message, len(model.requests)) == ("Rewrote 3 questions.", 4)
    assert {item.id for item in rows(Item, Item.model == OTHER)} == {item.id for item in first}


def test_what_cannot_be_done_is_refused_with_its_reason(bench, drafts, owner, world, browser_of):
    stamps = stamps_of(*drafts)
    assert "Select the drafts" in ask(owner, bench.id, []).text
    assert "not a model name" in ask(owner, bench.id, stamps, model="openai:").text
    assert "1,000" in ask(owner, bench.id, stamps, note="x" * 1001).text
    assert ask(owner, world.recording.id, stamps).status_code == 409
    assert offered(browser_of(colleague("Rae", world.project, "reviewer")), bench.id) == []
    change(world.project, allows_hosted_models=False)
    assert "forbids hosted models" in ask(owner, bench.id, stamps).text
    assert "on this machine" in html.unescape(ask(owner, bench.id, stamps, model="builtin:").text)
    assert rows(Job, Job.kind == "rewrite") == []
