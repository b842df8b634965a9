"""Small made-up datasets in the published benchmarks' formats."""

import json

from benchside.db import transaction
from benchside.evaluation.leaderboard import service as leaderboard
from benchside.evaluation.leaderboard.scope import BoardFilter
from benchside.projects import service as projects
from tests.support.world import save
from tests.workers.media.samples import H264, make, picture

FPS = 29.97
COLOURS = ["Red", "Green", "Blue", "Black", "White"]
OPEN = {
    "time_order": [("pour.mp4", "What comes first?", "Pouring."), ("pour.mp4", "And then?", "Stirring.")],
    "emotions": [
        ("pour", "How does she feel?", "Calm."),
        ("pour", "Is she angry?", "No."),
        ("pour", "Why?", "It worked."),
    ],
}
STEPS = ["Irrelevant", "Open the hatch", "Tighten the bolt"]
SEGMENTS = [(0, 10, -1), (10, 60, 1), (60, 110, 2), (110, 160, 1), (160, 170, 0), (170, 180, -1)]


def load_json(path):
    return json.loads(path.read_text())


def film(path, seconds=4, size="64x48"):
    path.parent.mkdir(parents=True, exist_ok=True)
    return make(path, H264, picture(seconds, size))


def board_of(project, **wanted):
    with transaction() as db:
        return leaderboard.board(db, projects.named(db, project).id, BoardFilter(**wanted))


def write_perceptioncomp(path, videos=("street", "street", "mall")):
    """Question n's answer is option n."""
    rows = [
        {
            "key": str(number + 1),
            "video_id": video,
            "question": f"What colour is thing {number}?",
            **{f"answer_choice_{place}": text for place, text in enumerate(COLOURS)},
            "answer_id": number,
            "answer": COLOURS[number],
            "category": "shopping" if video == "mall" else "=outdoor",
            "difficulty": 1 + number % 2,
        }
        for number, video in enumerate(videos)
    ]
    return save(path, rows)


def write_cvrr(folder):
    for dimension, rows in OPEN.items():
        content = [{"VideoID": video, "Q": question, "A": answer} for video, question, answer in rows]
        save(folder / dimension / f"annotations_{dimension}.json", content)
    return folder


def write_predictions(folder, said):
    """`said` has the answers that differ from the references, by question."""
    for dimension, rows in OPEN.items():
        save(folder / f"{dimension}.json", [{"Q": q, "A": said.get(q, a)} for _, q, a in rows])
    return folder


def exact_judge(request):
    """Finds an answer correct if it is the reference, word for word."""
    said = dict(line.split(": ", 1) for line in request.text.splitlines() if ": " in line)
    same = said["Reference answer"] == said["Answer to mark"]
    verdict = {"reason": "Alike." if same else "Unlike.", "verdict": "Correct" if same else "incorrect"}
    return json.dumps(verdict | {"score": 5 if same else 1.9})


def write_spacewalk(folder):
    def frame(seconds):
        return round(seconds * FPS)

    segments = [
        {"frame_start": frame(start), "frame_end": frame(end), "label": label}
        for start, end, label in SEGMENTS
    ]
    samples = [{"frame_index": frame(time), "label": label} for time, label in ((30, 1), (90, 2), (165, 0))]
    triplet = {"query_frame_index": frame(130), "candidate_frame_indices": [frame(95), frame(40)], "label": 1}
    question = {
        "question": "What is done last?",
        "options": STEPS,
        "answer": 1,
        "video_start": 100,
        "video_end": 170,
    }
    save(folder / "annotation.json", {"eva": segments})
    save(folder / "steps.json", {"eva": [{"index": n, "caption": text} for n, text in enumerate(STEPS)]})
    save(folder / "split.json", {"val": ["eva"]})
    save(folder / "step_recognition_val.json", {"eva": samples})
    save(folder / "retrieval_val.json", {"eva": [triplet]})
    save(folder / "question_answering_val.json", [{"question_id": 0, "video_id": "eva", **question}])
    (folder / "transcripts").mkdir()
    lines = "Sentence,Global start,Global end\nToo early.,10,20\n"
    lines += "The café is open.,19,21\nHand me the wrench.,88,92\n"
    (folder / "transcripts" / "eva.csv").write_bytes(lines.encode("cp1252"))
    return folder
