"""Items to review, and a reviewer who sends what the desk would."""

from fastapi.testclient import TestClient

from benchside.db import fetch, transaction
from benchside.db.tables import (
    Candidate,
    CandidateSource,
    Item,
    Membership,
    Recording,
    Revision,
    Role,
    new_id,
)
from benchside.projects import accounts
from benchside.questions import service as questions
from benchside.questions.findings import recheck
from benchside.web.access import COOKIE
from tests.support.site import application
from tests.support.world import PASSWORD, token_for

SECONDS = 1000  # the length that a recording is given, so that timed options fit
PROSE = {
    "answer": "So that crystals can form",
    "distractors": ["So that the fumes stay low", "So that it is safe to hold"],
    "quote": "I want it icy",
    "rationale": "Solubility falls with cold.",
    "reference_start": 20,
    "reference_end": 24,
    "window_start": 5,
    "window_end": 35,
}
TIMED = PROSE | {
    "answer": "300s-330s",
    "distractors": ["100s-130s", "600s-630s"],
    "current_point": "900s-930s",
}


def add_item(recording, question, stage="stage1", spare=(), **said):
    """A draft that a model wrote without video. `spare` are its grounded candidates."""
    item = Item(recording_id=recording.id, annotation_id=question, group=stage, model="writer")
    said = (TIMED if stage in ("stage2", "stage3") else PROSE) | said
    with transaction() as db:
        questions.add(db, item, Revision(item_id=item.id, question=question, category="PLAN", **said))
        for source, texts in (
            (CandidateSource.BLIND, said["distractors"]),
            (CandidateSource.GROUNDED, spare),
        ):
            for text in texts:
                questions.add_candidate(
                    db, Candidate(item_id=item.id, source=source, text=text, model="writer")
                )
        recording = fetch(db, Recording, recording.id)
        recording.duration = SECONDS
        recheck(db, recording, [item.id])
    return item


def stored(item):
    with transaction() as db:
        item = fetch(db, Item, item.id)
        return questions.ItemRevision(item, questions.revision_of(db, item))


def need_reviewers(owner, project, number):
    return owner.put(f"/projects/{project.id}/reviewers", data={"number": number}).raise_for_status()


def colleague(project, name="Colleague"):
    """Another member's client."""
    with transaction() as db:
        account = accounts.create_account(db, name, PASSWORD)
        db.add(Membership(project_id=project.id, account_id=account.id, role=Role.REVIEWER))
    headers, cookies = {"Sec-Fetch-Site": "same-origin"}, {COOKIE: token_for(account)}
    return TestClient(application(), "http://localhost", headers=headers, cookies=cookies)


class Reviewer:
    """Has one item open. `card` is what they see, and `last` the id of their last change."""

    def __init__(self, client, item, **query):
        self.client, self.url = client, f"/items/{item.id}"
        self.look(**query)

    def look(self, **query):
        self.card = self.client.get(f"{self.url}/card", params=query).json()
        return self.card

    def send(self, kind, change_id=None, **body):
        self.last = change_id or new_id()
        body = {"kind": kind, "stamp": self.card["stamp"]} | body
        return self._take(self.client.put(f"{self.url}/edits/{self.last}", json=body))

    def edit(self, **changes):
        return self.send("edit", **{name: self.card[name] for name in ("question", "options")} | changes)

    def decide(self, decision, **details):
        reason = {"reason": "wrong"} if decision == "rejected" else {}
        return self.send("decide", decision=decision, **reason | details)

    def undo(self, change_id):
        body = {"kind": "undo", "change_id": change_id}
        return self._take(self.client.put(f"{self.url}/edits/{new_id()}", json=body))

    def answer(self, text):
        given = {"version": self.card["version"], "option": self.card["options"].index(text)}
        return self._take(self.client.put(f"{self.url}/attempt", json=given))

    def _take(self, response):
        if response.is_success:
            self.card = response.json()
        return response
