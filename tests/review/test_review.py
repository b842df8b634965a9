import io
import json
import zipfile

import pytest

from benchside.questions.models import Item, Revision
from benchside.review.models import Review
from tests.support.world import rows

WORDING = {"version": 1, "question": "Why <i>cool</i> it?", "answer": "Right", "distractors": ["One", "Two"]}


@pytest.fixture
def item(world):
    return rows(Item, Item.annotation_id == "gloves")[0]


def decide(client, item, decision, version):
    return client.put(f"/items/{item.id}/decision", json={"version": version, "decision": decision})


def exported(client, world):
    archive = zipfile.ZipFile(io.BytesIO(client.get(f"/recordings/{world.recording.id}/export").content))
    return [item["question"] for item in json.loads(archive.read("aspirin/vqa.json"))]


def test_an_edit_is_a_new_revision_that_needs_accepting(owner, world, item):
    assert owner.put(f"/items/{item.id}", json=WORDING).json() == {"version": 2, "state": "draft"}
    revisions = {each.number: each for each in rows(Revision, Revision.item_id == item.id)}
    assert [revisions[1].question, revisions[2].question] == ["Why gloves?", WORDING["question"]]
    assert revisions[2].quote == "because the acid burns"
    assert exported(owner, world) == ["Why chill?", "Why chill?"]

    decide(owner, item, "accepted", 2)
    assert WORDING["question"] in exported(owner, world)
    assert [(each.revision_id, each.account_id) for each in rows(Review)] == [
        (revisions[2].id, world.owner.id)
    ]
    assert "Why &lt;i&gt;cool&lt;/i&gt; it?" in owner.get(f"/items/{item.id}").text


def test_an_edit_that_is_sent_twice_makes_one_revision(owner, item):
    assert [owner.put(f"/items/{item.id}", json=WORDING).json()["version"] for _ in range(2)] == [2, 2]


def test_nobody_overwrites_or_accepts_a_wording_that_they_have_not_seen(owner, item):
    owner.put(f"/items/{item.id}", json=WORDING)
    assert owner.put(f"/items/{item.id}", json=WORDING | {"answer": "Mine"}).status_code == 409
    assert decide(owner, item, "accepted", 1).status_code == 409


def test_it_refuses_an_empty_option(owner, item):
    response = owner.put(f"/items/{item.id}", json=WORDING | {"distractors": ["One", " "]})
    assert (response.status_code, response.text) == (422, "A distractor cannot be empty.")


def test_it_will_not_accept_an_item_with_two_equal_options(owner, item):
    owner.put(f"/items/{item.id}", json=WORDING | {"distractors": ["One", "right"]})
    assert "options are the same" in decide(owner, item, "accepted", 2).text


def test_with_everything_rejected_export_says_why_there_is_nothing(owner, world):
    for item in rows(Item):
        decide(owner, item, "rejected", 1)
    assert "no accepted items" in owner.get(f"/recordings/{world.recording.id}/export").text
