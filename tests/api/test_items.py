import pytest

from benchside.db import transaction
from benchside.db.tables import Activity, AnswerKeyView, HumanAnswer, Item, Review, new_id
from benchside.recordings import fields
from tests.questions.bench import change
from tests.support.contrast import add_set, load_remarks
from tests.support.desk import PROSE, Reviewer, add_item, colleague, need_reviewers
from tests.support.world import rows


@pytest.fixture
def draft(world):
    return add_item(world.recording, "Why is the flask chilled?")


@pytest.fixture
def faulty(world):
    return add_item(world.recording, "Why is it stirred?", distractors=[PROSE["answer"], "To keep it warm"])


def listed(api, world, **query):
    return api.get(f"/projects/{world.project.id}/items", params=query).raise_for_status().json()["items"]


def read(api, item, **query):
    return api.get(f"/items/{item.id}", params=query).raise_for_status().json()


def decide(api, seen, decision, decision_id=None, **more):
    body = {"decision": decision, "version": seen["version"]} | more
    return api.put(f"/items/{seen['id']}/decisions/{decision_id or new_id()}", json=body)


def decide_all(api, world, seen, decision, decision_id=None, **more):
    body = {"decision": decision, "versions": {each["id"]: each["version"] for each in seen}} | more
    return api.put(f"/projects/{world.project.id}/decisions/{decision_id or new_id()}", json=body)


def test_votes_are_kept_from_a_script_until_all_are_in(api, owner, world, draft):
    assert "review_state" not in read(api, draft)
    need_reviewers(owner, world.project, 2)
    seen = read(api, draft, with_key=True)
    Reviewer(colleague(world.project), draft).decide("rejected", note="It is warm")
    assert read(api, draft, with_key=True) | {"version": seen["version"]} == seen
    assert [each["id"] for each in listed(api, world, review_state="draft")] == [draft.id]
    assert decide(api, seen, "accept").json()["review_state"] == "split"
    [split] = listed(api, world, review_state="split", with_key=True)
    assert [vote["note"] for vote in split["key"]["votes"]] == ["It is warm", ""]
    assert decide(api, split, "accept", settles=True).json()["state"] == "accepted"


def test_items_are_filtered(api, world, draft, tmp_path):
    other = load_remarks(tmp_path / "other")
    members = sorted(each.item.id for each in add_set(other))
    with transaction() as db:
        fields.set_value(db, None, db.merge(other), "lab", "North")
    assert [each["id"] for each in listed(api, world, recording_id=other.id)] == members
    assert [each["id"] for each in listed(api, world, field="lab=North", limit=2, offset=1)] == members[1:]
    assert [each["question"] for each in listed(api, world, stage="stage2")] == ["Why chill?"]
    assert listed(api, world, state="draft", recording_id=world.recording.id) == [read(api, draft)]


def test_without_the_key_an_answer_at_the_desk_still_counts(api, owner, world, draft):
    [seen] = listed(api, world, state="draft")
    desk = Reviewer(owner, draft, answer_first=True)
    assert (seen["key"], seen["options"], seen["labels"]) == (None, desk.card["options"], ["PLAN"])
    desk.answer(PROSE["answer"]).raise_for_status()
    assert [each.counted for each in rows(HumanAnswer)] == [True]


@pytest.mark.parametrize("alone", [True, False])
def test_reading_one_key_counts_as_seeing_those_of_its_set(api, owner, world, tmp_path, alone):
    members = sorted(add_set(load_remarks(tmp_path / "other")), key=lambda each: each.item.id)
    first, last = members[0], members[-1]
    page = {"with_key": True, "state": "draft", "limit": 1}
    seen = read(api, first.item, with_key=True) if alone else listed(api, world, **page)[0]
    assert seen["key"]["answer"] == first.revision.answer
    assert {each.item_id for each in rows(AnswerKeyView)} == {each.item.id for each in members}
    Reviewer(owner, last.item, answer_first=True).answer(last.revision.answer).raise_for_status()
    assert [each.counted for each in rows(HumanAnswer)] == [False]


def test_an_open_question_does_not_show_its_answer_as_an_option(api, world):
    assert read(api, add_item(world.recording, "Why?", distractors=[]))["options"] == []


def test_an_item_with_a_hidden_answer_is_neither_read_nor_decided(api, world, draft):
    seen = read(api, draft)
    change(draft, task="hub-hidden")
    assert listed(api, world, state="draft", with_key=True) == []
    replies = (
        api.get(f"/items/{draft.id}"),
        decide(api, seen, "accept"),
        decide_all(api, world, [seen], "accept"),
    )
    assert [each.status_code for each in replies] == [404] * 3


def test_a_decision_that_is_sent_again_counts_once(api, draft):
    seen, decision_id = read(api, draft), new_id()
    accepted = decide(api, seen, "accept", decision_id).json()
    assert accepted["state"] == "accepted"
    assert decide(api, accepted, "reopen").json()["state"] == "draft"
    assert decide(api, seen, "accept", decision_id).json()["state"] == "draft"
    assert len(rows(Review)) == 2
    assert len(rows(Activity, Activity.action == "accepted an item")) == 1


def test_a_decision_on_an_older_wording_is_refused(api, owner, world, draft):
    seen = read(api, draft)
    Reviewer(owner, draft).edit(question="Why use ice?").raise_for_status()
    assert decide(api, seen, "accept").json()["code"] == "conflict"
    assert decide_all(api, world, [seen], "accept").json()["changed"] == [draft.id]
    assert decide(api, read(api, draft), "accept").json()["state"] == "accepted"


def test_a_hard_check_is_overridden_only_by_name_and_with_a_note(api, faulty):
    seen = read(api, faulty, with_key=True)
    hard = [each["check"] for each in seen["key"]["findings"] if each["hard"]]
    assert hard
    for lacking in ({}, {"overrides": hard}, {"note": "They differ."}):
        assert decide(api, seen, "accept", **lacking).status_code == 422
    assert decide(api, seen, "reject").json()["message"] == "Give a reason for rejecting it."
    assert decide(api, seen, "accept", overrides=hard, note="They differ.").json()["state"] == "accepted"


def test_a_set_is_decided_whole_and_a_faulty_item_is_left(api, world, faulty, tmp_path):
    members = [each.item for each in add_set(load_remarks(tmp_path / "other"))]
    seen, decision_id = [read(api, members[0]), read(api, faulty)], new_id()
    unknown = decide_all(api, world, [*seen, {"id": "nothing", "version": "v1"}], "accept")
    assert (unknown.status_code, rows(Review)) == (404, [])
    assert "“nothing”" in unknown.json()["message"]
    for _ in range(2):
        result = decide_all(api, world, seen, "accept", decision_id).json()
        assert (sorted(result["recorded"]), result["faulty"]) == (
            sorted(each.id for each in members),
            [faulty.id],
        )
    assert [each.id for each in rows(Item, Item.state == "draft")] == [faulty.id]
    assert len(rows(Review)) == 3
    assert decide(api, read(api, members[1]), "reject", reason="wrong").json()["state"] == "rejected"
    assert len(rows(Item, Item.state == "rejected")) == 3
