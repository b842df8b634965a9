"""Making a quiz's link, and taking the quiz."""

import html
import re

from benchside.db.tables import Job, JobKind, Participant, QuizAnswer, QuizItem, Revision
from benchside.projects.tokens import digest
from benchside.publishing.rows import public_id
from benchside.web.routes.quiz import COOKIE
from benchside_workers.runner.loop import work_on
from tests.support.releasing import dataset
from tests.support.world import rows


def make_link(owner, release, questions=3, sample=60, days=7):
    terms = {"questions": questions, "sample": sample, "days": days}
    reply = owner.post(f"/releases/{release.id}/quizzes", data=terms).raise_for_status()
    return re.search(r'/quiz/[^"]+', reply.text)[0]


def cut_videos():
    for job in rows(Job, Job.kind == JobKind.QUIZ, Job.state == "queued"):
        work_on(job.id)


def published_rows(release):
    return {row.id: row for row in dataset(release).rows["test"]}


class Taker:
    """Someone who has opened a link and pressed Begin."""

    def __init__(self, client, link):
        self.client, self.link = client, link
        client.get(link)
        assert client.post(link).status_code == 303

    @property
    def page(self):
        return html.unescape(self.client.get(self.link).text)

    @property
    def person(self):
        own = rows(Participant, Participant.browser_hash == digest(self.client.cookies[COOKIE]))
        return max(own, key=lambda each: each.created_at)

    def dealt(self):
        """The revisions that they are asked, by position."""
        answers = rows(QuizAnswer, QuizAnswer.participant_id == self.person.id)
        revisions = {each.id: each for each in rows(Revision)}
        drawn = {each.id: revisions[each.revision_id] for each in rows(QuizItem)}
        return dict(sorted((each.position, drawn[each.quiz_item_id]) for each in answers))

    def answer(self, position, letter):
        return self.client.post(f"{self.link}/{position}", data={"letter": letter})

    def video(self, position):
        return self.client.get(f"{self.link}/{position}/video")

    def finish(self, published, *, rightly):
        for position, revision in self.dealt().items():
            key = published[public_id(revision.id)].answer
            self.answer(position, key if rightly else "AB"[key == "A"])
        return self
