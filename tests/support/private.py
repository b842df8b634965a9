"""A four-minute recording with a private stretch, in which every kind of text has a word of its own."""

import json
import re

from benchside.db.tables import Exclusion, Recording
from tests.questions import bench
from tests.support.world import load, rows, save, write_transcript

START, END = 100, 130
SECRET = re.compile(r"zq[a-z]+", re.IGNORECASE)
# By the second at which it starts. The two lines that reach across the stretch’s ends have word times.
SAID = {
    0: "Today we make a dye.",
    40: "I chill the flask so that crystals form.",
    80: "That looks cloudy now.",
    90: "I stir because it settles.",
    96: "Before leaving zqedge zqedge",
    105: "My aim is zqgoal.",
    112: "I fetch zqaction because of zqreason.",
    120: "It looks zqjudged.",
    126: "zqtail zqtail back again",
    170: "I rinse so that nothing stays.",
    210: "That looks dry enough.",
}
LABELS = {
    0: "GOAL",
    40: ["PLAN", "INTENT_REASONING"],
    80: "ASSESSMENT",
    90: "INTENT_REASONING",
    105: "GOAL",
    112: ["ACTION", "INTENT_REASONING"],
    120: "ASSESSMENT",
    170: ["ACTION", "INTENT_REASONING"],
    210: "ASSESSMENT",
}
INTERVIEW = ["I wiped up because acid eats the bench.", "There I hid it because zqabout.", "That is all."]
SET_REPLIES = {
    "reason": "It agrees.",
    "verdict": "correct",
    "score": 4,
    "activity": "Works",
    "clip_summary": "A flask.",
    "current_action": "Stirs",
    "sets": [],
    "changes": [],
    "states": [],
    "continues": False,
    "actions": [{"start": 0, "end": 240, "action": "Makes the dye", "conflict": ""}],
}


def write_folder(folder):
    lines = [
        {"id": n, "start": start, "end": start + (8 if start in (96, 126) else 5), "text": text}
        for n, (start, text) in enumerate(SAID.items())
    ]
    for line in (each for each in lines if each["start"] in (96, 126)):
        at = line["start"]
        line["words"] = [
            {"word": word, "start": at + 2 * n, "end": at + 2 * n + 2}
            for n, word in enumerate(line["text"].split())
        ]
    save(folder / "transcripts" / f"{folder.name}_transcript.json", lines)
    spans = [
        {
            "id": f"at{line['start']}",
            "start": line["start"],
            "end": line["end"],
            "category": LABELS[line["start"]],
        }
        | {"transcript_text": line["text"], "transcript_line_ids": [line["id"]]}
        for line in lines
        if line["start"] in LABELS
    ]
    notes = folder / "annotations"
    save(notes / "label_annotations.json", {"annotations": spans})

    def described(kind):
        return [
            (at, at + 10, f"zq{kind}" if START <= at < END else f"Does {kind} {at}")
            for at in range(0, 240, 10)
        ]

    actions = [
        {"type": "scientist_action", "start": a, "end": b, "action": text} for a, b, text in described("task")
    ]
    save(notes / "ground_truth_actions.json", actions)
    scenes = [{"activity": text, "start": a + 1, "end": b} for a, b, text in described("scene")]
    save(notes / f"{folder.name}_segments.json", scenes)
    states = [
        {
            "timestamp": f"activity_1_{a}s_{b}s",
            "inferred_local_state": {"clip_summary": text, "current_action": text},
        }
        for a, b, text in described("state")
    ]
    save(notes / "inferred_states.json", states)
    write_transcript(folder / "transcripts" / "chat_transcript.json", INTERVIEW)
    passages = [
        {"id": name, "transcript_text": INTERVIEW[n], "transcript_line_ids": [n]}
        | {"reference_start": at, "reference_end": at + 5, "core_highlights": [{"start": 11, "end": 31}]}
        for n, (name, at) in enumerate([("wipe", 180), ("hid", 110)])
    ]
    save(
        notes / "interview_annotations.json",
        {"reference_video": f"{folder.name}.mp4", "annotations": passages},
    )
    return folder


def load_dye(folder):
    load(write_folder(folder / "dye"))
    return named("dye")


def named(name):
    return rows(Recording, Recording.name == name)[0]


def reply(request):
    """A model that cooperates. As a writer, it gives away the private words of its remark."""
    fields = request.schema["properties"] if request.schema else {}
    if fields and fields.keys() <= SET_REPLIES.keys():
        return json.dumps({name: SET_REPLIES[name] for name in fields})
    remark = re.search(r"^Remark: .*|\[\[.*\]\]", request.text, re.MULTILINE)
    told = " ".join(SECRET.findall(remark[0] if remark else "")) or "cold"
    times = {"prepared": "40s-50s", "current_point": "220s-230s"}
    return bench.reply(request, answer=f"To keep it {told}.", rationale=f"It follows from {told}.", **times)


def exclude(client, recording, start=START, end=END, **more):
    return client.post(f"/recordings/{recording.id}/exclusions", data={"start": start, "end": end, **more})


def include_all(client):
    for each in rows(Exclusion):
        client.delete(f"/recordings/{each.recording_id}/exclusions/{each.id}").raise_for_status()


def secrets_in(*contents):
    texts = (each.decode(errors="ignore") if isinstance(each, bytes) else each for each in contents)
    # A picture is sent as base64, in which any letters may meet.
    return {word for text in texts for word in SECRET.findall(re.sub(r"base64,[^\"]+", "", text))}
