from benchside.db.tables import QuizAnswer
from tests.support.exporting import filmed_release
from tests.support.quizzes import cut_videos, make_link
from tests.support.world import rows


def test_a_question_is_watched_and_answered(visitor, owner, tmp_path):
    link = make_link(owner, filmed_release(tmp_path, "kitchen"))
    cut_videos()
    visitor.open(link)
    visitor.find("button", "Begin").click()
    visitor.find("small", "Question 1 of 3")
    visitor.until(lambda: visitor.video("videoWidth"))
    visitor.find(".choice", "B").click()
    visitor.find("button", "Send final answer").click()
    visitor.find("small", "Question 2 of 3")
    assert len(rows(QuizAnswer, QuizAnswer.answered_at.is_not(None))) == 1
