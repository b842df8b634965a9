"""A small project to test against, made through the product's own import."""

import json
from dataclasses import dataclass
from functools import cache

from pwdlib import PasswordHash
from sqlmodel import select

from benchside.annotation import assignments
from benchside.db import insert, transaction
from benchside.db.tables import Account, Project, Recording, Role
from benchside.imports import service as imports
from benchside.imports.paths import read_bundles
from benchside.projects import accounts, members
from benchside.projects import service as projects
from benchside.recordings import service as recordings
from benchside.releases import exports

PASSWORD = "correct horse battery"
NO_PASSWORD = f"$argon2id$v=19$m=8,t=1,p=1${'A' * 22}${'A' * 43}"
LINES = [
    "Today we make aspirin.",
    "I'll chill the flask now so the crystals form later.",
    "Gloves on 🧤 because the acid burns <b>skin</b>.",
    "That looks cloudy, so it has started.",
]
SPANS = [
    ("goal", "GOAL", 0, "Today we make aspirin."),
    ("chill", ["PLAN", "INTENT_REASONING"], 1, "chill the flask now so the crystals form later."),
    ("gloves", "RISK_MANAGEMENT", 2, "because the acid burns"),
    ("cloudy", "ASSESSMENT", 3, "That looks cloudy, so it has started."),
]


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def write_transcript(path, lines=LINES):
    return save(
        path,
        [
            {"id": n, "start": 10 * n, "end": 10 * n + 8, "text": text, "speaker": "SPEAKER_00"}
            for n, text in enumerate(lines)
        ],
    )


def write_labels(path, spans=SPANS):
    annotations = [
        {
            "id": name,
            "start": 10 * line + 1,
            "end": 10 * line + 8,
            "category": category,
            "transcript_text": text,
            "transcript_line_ids": [line],
        }
        for name, category, line, text in spans
    ]
    return save(path, {"video": "aspirin.mp4", "annotations": annotations})


def write_items(path):
    items = [
        {
            "question": f"Why {name}?",
            "correct_answer": "Right",
            "incorrect_answer1": "Wrong",
            "incorrect_answer2": "Also wrong",
            "annotation_id": name,
            "category": "PLAN",
            "stage": stage,
        }
        for name, stage in [("chill", "stage1"), ("gloves", "stage1"), ("chill", "stage2")]
    ]
    return save(path, items)


def write_folder(folder, *, items=False):
    write_transcript(folder / "transcripts" / f"{folder.name}_transcript.json")
    write_labels(folder / "annotations" / "label_annotations.json")
    if items:
        write_items(folder / "vqa.json")
    return folder


def load(*paths, name=None):
    """Import all but media, which needs a worker, into a project that has written distractors."""
    with transaction() as db:
        project = projects.get_or_create(db, "default")
        project.distractors = "written"
        return [imports.store(db, project.id, bundle) for bundle in read_bundles(paths, name)]


def rows(table, *conditions):
    with transaction() as db:
        return db.exec(select(table).where(*conditions)).all()


def exported(db, recording):
    [part] = exports.of_recordings(db, [recording])
    return part.files


def token_for(account):
    with transaction() as db:
        return accounts.sign_in(db, account)


def colleague(name, project, role):
    """A new account in the project. It is quick to make, since no password opens it."""
    with transaction() as db:
        account = insert(db, Account(name=name, login=name.casefold(), password_hash=NO_PASSWORD))
        members.add(db, project.id, account, Role(role))
    return account


def assign(recording, *people):
    with transaction() as db:
        for person in people:
            assignments.assign(db, None, recording.project_id, [recording.id], person.id)


def written_reply(request):
    """What a cooperative model would say: each field filled with something of its own, or else a letter."""
    if request.schema is None:
        return "A"
    if "sets" in request.schema["properties"]:
        return '{"sets": []}'
    return json.dumps({name: f"The {name} text." for name in request.schema["properties"]})


@cache
def _hash():
    return PasswordHash.recommended().hash(PASSWORD)


@dataclass
class World:
    owner: Account
    project: Project
    recording: Recording

    @classmethod
    def build(cls, folder):
        load(write_folder(folder / "aspirin", items=True))
        with transaction() as db:
            owner = insert(db, Account(name="Owner", login="owner", password_hash=_hash(), is_owner=True))
            projects.add_owner_to_all(db, owner)
            project = projects.named(db, "default")
            return cls(owner, project, recordings.named(db, project.id, "aspirin"))
