from dbos import DBOS

from benchside.core.errors import InputError
from benchside.core.wording import counted
from benchside.db import fetch, transaction
from benchside.db.tables import Quiz, Release
from benchside.publishing.quizzes import cutting
from benchside_workers.engine.attempt import Attempt
from benchside_workers.media import release_videos


@DBOS.step(name="quiz")
def run(attempt: Attempt) -> str:
    options = cutting.QuizOptions.of(attempt.job())
    with transaction() as db:
        quiz = fetch(db, Quiz, options.quiz_id)
        release = fetch(db, Release, quiz.release_id)
        if release.project_id != quiz.project_id:
            raise InputError("This quiz’s release has been deleted. Restore it first.")
        recordings = cutting.videos_of(db, release, cutting.sample_of(db, quiz))
    release_videos.cut(attempt, release, recordings, delete_others=False)
    return f"The quiz is ready, with {counted(sum(len(each.periods) for each in recordings), 'video')}."
