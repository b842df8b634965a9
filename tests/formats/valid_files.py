"""A small valid file for every reader, with the function that is given such a file."""

import json
from functools import partial
from io import BytesIO
from zipfile import ZipFile

from benchside.formats import cvrr, hub, jsonl_export, perceptioncomp, spacewalk
from benchside.formats.eval_results import read_results
from benchside.formats.goal_documents import read_goal
from benchside.formats.harness_logs import read_predictions
from benchside.formats.labels import read_labels
from benchside.formats.transcript import read_transcript
from benchside.imports.documents import read_document
from tests.formats import test_boris, test_jsonl_export, test_speech_services, test_text_transcripts
from tests.formats.test_annotation_tools import audio_task, region
from tests.support import harness_logs, hub_rows, tiers
from tests.support.pdfs import pdf
from tests.support.talks import SAID, SAMPLES, word_document, workbook


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content, indent=1)).encode()


def small_word_document(*paragraphs, **more):
    """Word's styles are far larger than the text, and are never read."""
    with ZipFile(BytesIO(word_document(*paragraphs, **more))) as old, ZipFile(file := BytesIO(), "w") as new:
        new.writestr("word/document.xml", old.read("word/document.xml"))
    return file.getvalue()


WORDS = [{"word": "Pour", "start": 1, "end": 1.5, "score": 0.9}, {"word": "it.", "start": "1.5", "end": 2}]
LINE = {
    "id": 0,
    "start": 1,
    "end": 2,
    "text": "Pour it.",
    "speaker": "S0",
    "speaker_label": "Ana",
    "words": WORDS,
}
SPAN = {
    "id": "a",
    "start": 1,
    "end": 2,
    "transcript_text": "Pour it.",
    "transcript_line_ids": [0],
    "note": "Why?",
}
LABELS = {
    "video": "a.mp4",
    "transcript_file": "a.json",
    "annotations": [SPAN | {"category": ["PLAN", "GOAL"]}],
}
PASSAGE = SPAN | {
    "reference_start": 3,
    "reference_end": 4,
    "core_highlights": [{"start": 0, "end": 4, "number": 1}],
}
ITEM = {"annotation_id": "a", "stage": "stage2", "category": "PLAN", "question": "When?"}
OPTIONS = {
    "correct_answer": "0:01",
    "incorrect_answer1": "0:05",
    "incorrect_answer2": "0:09",
    "rationale": "So.",
}
QUERY = {"reference_start": 1, "reference_end": 2, "video_window": {"start": 0, "end": 9}}
RESULT = {
    "key": "a:stage2",
    "choices": {"A": "a", "B": "b"},
    "correct_letter": "B",
    "response": "B",
    "usage": {},
}
STATE = {"clip_summary": "She pours.", "current_action": "Pouring"}
SPEECH = [(1, 2, "Pour it."), (3, 4.5, "It is pink.")]
TIERS = {
    "Ana": SPEECH,
    "words": [(1, 1.5, "Pour"), (1.5, 2, "it.")],
    "PLAN": [(1, 2, "x")],
    "marks": [(3, "drop")],
}

# The files that an import tells apart by itself.
DOCUMENTS = {
    **{path.name: path.read_bytes() for path in sorted(SAMPLES.iterdir())},
    **{name: document for name, (document, _) in test_speech_services.FILES.items()},
    "transcript": [LINE, LINE | {"id": 1, "start": 3, "end": 4, "words": None}],
    "suggestions": {
        "kind": "suggestions",
        "annotations": [SPAN | {"category": "PLAN", "source": "builtin", "origin": "model", "score": 0.5}],
    },
    "WhisperX": {"segments": [LINE], "language": "en"},
    "timed text": "Day 2\n[0:00:01.000] Ana: Pour it.\n[0:00:03.500] It is pink.\n",
    "spans in SRT": (
        "1\n00:00:01,000 --> 00:00:02,000\n#PLAN #GOAL\nPour it.\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n#ACTION\n"
    ),
    "SBV": "0:00:01.000,0:00:02.000\nPour it.\n\n0:00:03.000,0:00:04.500\nIt is pink.\n",
    "console output": "Detecting\n[00:01.000 --> 00:02.000]  Pour.\n[00:03.000 --> 00:04.500] Hi",
    "Teams text": test_text_transcripts.TEAMS,
    "Teams Word": small_word_document(*test_text_transcripts.TEAMS.splitlines()),
    "Otter": test_text_transcripts.OTTER,
    "workbook": workbook(Talk=[("Start", "End", "Speaker", "Text"), *SAID]),
    "timecodes": "Timecode In;Timecode Out;Text\n0:01,5;0:02,5;Pour it.\n0:03;0:04;Pink.\n",
    "Audacity": "1.000000\t2.000000\tPLAN\n\\\t100.0\t900.0\n3.000000\t3.000000\tACTION\n",
    "ELAN's table": "speech\tAna\t1.0\t2.0\t1.0\tPour it.\nPLAN\t\t1.0\t2.0\t1.0\tx\n",
    "ELAN by tier": "Begin Time - msec\tEnd Time - msec\tAna\tPLAN\n1000\t2000\tPour.\tx\n3000\t4500\tSo.",
    "ELAN with words": tiers.eaf(
        [1000, None, 2000],
        tiers.tier("Ana", tiers.aligned("a", 0, 2, "Pour it.")),
        tiers.tier(
            "words",
            tiers.aligned("b", 0, 1, "Pour"),
            tiers.aligned("c", 1, 2, "it."),
            parent="Ana",
            kind="part",
        ),
        tiers.tier("code", tiers.referring("d", "a", "PLAN"), parent="Ana"),
    ),
    "Praat": tiers.textgrid(TIERS),
    "Praat, short": tiers.textgrid(TIERS, short=True),
    "BORIS": test_boris.joined(test_boris.AGGREGATED),
    "BORIS's events": test_boris.joined(test_boris.UNDER_A_TITLE),
    "Label Studio's audio": [
        audio_task(region("a", 1, 2, labels=["Plan"]), region("a", 1, 2, "textarea", text=["Pour it."]))
    ],
    "Label Studio's JSON-MIN": [
        {"audio": "a.wav", "id": 1, "annotator": 1, "annotation_id": 1, "transcription": "Pour it."}
        | {"label": [{"start": 1, "end": 2, "channel": 0, "labels": ["Plan"]}]}
    ],
    "labels": LABELS,
    "interview": {"reference_video": "a.mp4", "annotations": [PASSAGE]},
    "RTTM": "SPEAKER a 1 0.5 2 <NA> <NA> Ana <NA> <NA>\nSPEAKER a 1 3 1.5 <NA> <NA> Ben <NA> <NA>\n",
    "scenes": [
        {"activity": "Pouring", "start": 1, "end": 9},
        {"activity": "Stirring", "start": 10, "end": 20},
    ],
    "clip states": [{"timestamp": "activity_1_0s_9s", "video": "a.mp4", "inferred_local_state": STATE}],
    "timeline": [
        {"type": "scientist_action", "start": 0, "end": 9, "action": "Pours"},
        {"type": "state", "start": 0, "end": 9, "subject": "flask", "state": "pink"},
    ],
    "questions": [ITEM | OPTIONS | {"current_point": "0:30", "contrast_set": "s", "answer_position": 1}],
    "item metadata": {
        "video": "a.mp4",
        "video_duration_seconds": 90,
        "queries": {"a": QUERY},
        "interview_queries": {"b:1": QUERY},
    },
    "goal in PDF": pdf("Make aspirin.", "Heat to 80 °C."),
    "goal in Word": small_word_document("Make aspirin.", table=[("Acid", "2 g")]),
}

OPEN = [{"VideoID": "a.mp4", "Q": "Why?", "A": "Heat."}]
JUDGED = [
    [{"pred": "correct", "score": 4.5, "reason": "Alike."}, {"q": "Why?", "a": "Heat.", "pred": "Heat."}]
]
CHOICE = {
    "key": "1",
    "video_id": "a",
    "question": "Which?",
    "answer_choice_0": "Red",
    "answer_choice_1": "Blue",
}
CHOICES = [CHOICE | {"answer_id": 1, "answer": "Blue", "category": "shopping", "difficulty": 1}]
CHOSEN = {
    "video_id": "a",
    "Question": "Which?",
    "Options": "A: Red, B: Blue",
    "GT": "B",
    "Category": "shopping",
}
STEPS = {"eva": ["Irrelevant", "Open the hatch"]}
WALK = {"question_id": 0, "video_id": "eva", "question": "Which?", "options": ["a", "b"], "answer": 1}
LOGGED = [harness_logs.sample("a", "B"), harness_logs.sample("b", None)]
open_questions = cvrr.read_annotations(as_bytes(OPEN), "f", "time")

# The files that are given to a reader of their own.
OTHERS = {
    "transcript alone": (read_transcript, [LINE]),
    "labels alone": (read_labels, LABELS),
    "goal in text": (read_goal, "Make aspirin.\nHeat to 80 °C.\n"),
    "results": (
        read_results,
        {"dataset": "a", "model": "m", "generated_at": "2025", "results": [ITEM | RESULT]},
    ),
    "published rows": (hub.read_rows, hub.write_rows(hub_rows.ROWS)),
    "plain answers": (read_predictions, {"a": "B", "b": None, "c": "The answer is A."}),
    "Inspect's .eval": (read_predictions, harness_logs.eval_log(LOGGED)),
    "Inspect's .json": (read_predictions, harness_logs.json_log(LOGGED)),
    "lmms-eval's samples": (read_predictions, harness_logs.lmms_log({"a": "B", "b": None})),
    "JSON Lines export": (
        jsonl_export.read_rows,
        test_jsonl_export.lines(test_jsonl_export.ROW, test_jsonl_export.TIMED),
    ),
    "CVRR-ES": (partial(cvrr.read_annotations, dimension="time"), OPEN),
    "CVRR-ES predictions": (partial(cvrr.read_predictions, questions=open_questions), OPEN),
    "CVRR-ES verdicts": (partial(cvrr.read_judged, dimension="time", questions=open_questions), JUDGED),
    "PerceptionComp": (perceptioncomp.read_questions, CHOICES),
    "PerceptionComp results": (
        partial(perceptioncomp.read_results, questions=perceptioncomp.read_questions(as_bytes(CHOICES), "f")),
        [CHOSEN | {"Predicted Answer": "B", "All Responses": ["B"]}],
    ),
    "Spacewalk-18 steps": (spacewalk.read_steps, {"eva": [{"index": 0, "caption": "Irrelevant"}]}),
    "Spacewalk-18 split": (spacewalk.read_split, {"val": ["eva"]}),
    "Spacewalk-18 annotation": (
        partial(spacewalk.read_annotation, steps=STEPS),
        {"eva": [{"frame_start": 0, "frame_end": 90, "label": 1}]},
    ),
    "Spacewalk-18 samples": (
        partial(spacewalk.read_samples, steps=STEPS),
        {"eva": [{"frame_index": 9, "label": 1}]},
    ),
    "Spacewalk-18 triplets": (
        spacewalk.read_triplets,
        {"eva": [{"query_frame_index": 9, "candidate_frame_indices": [1, 99], "label": 1}]},
    ),
    "Spacewalk-18 questions": (spacewalk.read_questions, [WALK | {"video_start": 1, "video_end": 9}]),
}

VALID_FILES = {
    **{name: (read_document, as_bytes(content)) for name, content in DOCUMENTS.items()},
    **{name: (reader, as_bytes(content)) for name, (reader, content) in OTHERS.items()},
}
