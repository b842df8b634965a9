import json

from benchside.analysis.options import lettered_options
from benchside.db.tables import HumanAnswer
from tests.support.desk import PROSE, Reviewer, add_item
from tests.support.world import rows

ANSWER, WRONG = PROSE["answer"], PROSE["distractors"][0]


def attempts():
    return [
        (each.correct, each.counted) for each in sorted(rows(HumanAnswer), key=lambda each: each.created_at)
    ]


def test_a_hidden_card_is_the_same_whichever_option_is_the_key(owner, world):
    times = ["300s-330s", "100s-130s", "600s-630s"]
    cards = []
    for turn in range(2):
        answer, *distractors = times[turn:] + times[:turn]
        said = {"quote": answer, "rationale": answer, "cue": answer, "window_start": int(answer[:3])}
        item = add_item(world.recording, str(turn), "stage3", answer=answer, distractors=distractors, **said)
        card = Reviewer(owner, item, answer_first=True).card
        assert card.pop("options") == list(lettered_options(item.key, answer, distractors)[0].values())
        cards.append(card | {"id": "", "question": ""})
    assert cards[0] == cards[1]


def test_neither_the_page_nor_the_queue_holds_the_key(owner, world, item):
    queue = owner.get(f"/projects/{world.project.id}/queue?answer_first=true").json()
    for text in (owner.get(f"/items/{item.id}").text, json.dumps(queue)):
        assert not any(secret in text for secret in (ANSWER, PROSE["quote"], PROSE["rationale"]))


def test_the_queue_does_not_say_which_check_an_item_fails(owner, world):
    add_item(
        world.recording, "Why?", answer="Because of a very long reason, which gives itself away at a glance"
    )
    url = f"/projects/{world.project.id}/queue?answer_first="
    assert [owner.get(url + on).json()["entries"][0][-1] for on in "01"] == [["length"], []]
    plain, filtered = (owner.get(f"{url}1{more}").json() for more in ("", "&check=echo"))
    assert (filtered, plain["flags"]) == (plain, {})


def test_a_miss_reveals_the_key_and_flags_the_item_until_it_is_edited(owner, item):
    me = Reviewer(owner, item, answer_first=True)
    card = me.answer(WRONG).json()
    assert (card["options"][0], card["flags"], attempts()) == (ANSWER, ["missed"], [(False, True)])
    assert not me.look(answer_first=True)["hidden"]
    assert me.edit(question="Why cool it?").json()["flags"] == []


def test_only_the_first_answer_is_kept(owner, item):
    one, two = (Reviewer(owner, item, answer_first=True) for _ in range(2))
    one.answer(WRONG)
    two.answer(ANSWER)
    assert attempts() == [(False, True)]


def test_an_answer_after_seeing_any_revision_s_key_is_not_counted(me, other):
    other.edit(question="Why cool it?")
    assert me.look(answer_first=True)["seen"]
    me.answer(ANSWER)
    assert attempts() == [(True, False)]


def test_a_card_that_was_only_fetched_ahead_has_not_been_seen(owner, item):
    me = Reviewer(owner, item, ahead=True)
    me.look(answer_first=True)
    me.answer(ANSWER)
    assert attempts() == [(True, True)]


def test_an_answer_must_be_an_option_of_the_present_wording(owner, item, other):
    me = Reviewer(owner, item, answer_first=True)
    assert "of the 3 options" in owner.put(f"{me.url}/attempt", json={"version": 1, "option": 3}).text
    other.edit(question="Why cool it?")
    assert me.answer(ANSWER).status_code == 409
    assert attempts() == []
