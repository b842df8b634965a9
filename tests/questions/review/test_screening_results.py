from benchside.db.tables import ScreeningTest
from tests.support.desk import Reviewer, add_item
from tests.support.set_desk import add_screening, queue_of

GUESSED = "Without the video, judge was right in 3 of 3 orders of the options."


def test_each_result_is_told_once_with_its_reasoning_and_only_after_answering(owner, item, me):
    add_screening(item, ScreeningTest.BLIND, GUESSED, failed=True, reasoning="It is <b>textbook</b>.")
    add_screening(item, ScreeningTest.VIDEO, "It answered correctly.", failed=False)
    panels = me.look()["panels"]
    assert (panels.count(GUESSED), panels.count("<details"), "No check fails" in panels) == (1, 2, False)
    assert "It is &lt;b&gt;textbook" in panels
    assert "textbook" not in str(me.look(answer_first=True))
    assert "<details" not in Reviewer(owner, item).edit(question="Why cool it?").json()["panels"]


def test_doubtful_keys_come_first_and_guessable_drafts_last(owner, world):
    guessable, plain, doubtful = (
        add_item(world.recording, question, answer=answer, reference_start=start)
        for start, (question, answer) in enumerate(
            {
                "Why stir?": "So that it mixes well",
                "Why wait?": "So that it settles down",
                "Why tap?": "So that air gets out",
            }.items()
        )
    )
    add_screening(guessable, ScreeningTest.BLIND, GUESSED, failed=True)
    add_screening(doubtful, ScreeningTest.VIDEO, "It chose another.", failed=True)

    def listed(**filters):
        return [entry[0] for entry in queue_of(owner, world.recording, **filters)["entries"]]

    assert listed() == [doubtful.id, plain.id, guessable.id]
    assert (listed(check="guessable"), listed(check="doubtful_key")) == ([guessable.id], [doubtful.id])
