"""What this data set's tasks for lmms-eval call.

    lmms-eval --include_path lmms_eval --tasks $task --model ... --log_samples --output_path logs

Each YAML file here is a task. Chat models get the stills that Benchside sends. Other models get the video
file, and choose their own frames. Every run also writes an {id: answer} file under logs/submissions/. Where
the answers are hidden, nothing is scored: send the log of samples to the data set's owners.
"""

import json
import sys
from argparse import Namespace
from datetime import datetime
from pathlib import Path
from typing import Any

from datasets import Dataset
from lmms_eval.tasks._task_utils.file_utils import generate_submission_file

sys.path.append(str(Path(__file__).absolute().parents[1]))

from benchside.publishing.portable.marking import Row, accuracies, kind_of, letter_in
from benchside.publishing.portable.stills import labelled_stills, video_of

# Links are not followed, since in Hugging Face's cache every file is one.
FOLDER = Path(__file__).absolute().parents[1]
FAILED_CALL = "[LMMS_EVAL_"  # begins what lmms-eval gives in place of a reply


def with_video(rows: Dataset) -> Dataset:
    for row in rows:
        video_of(row, FOLDER)  # so that a missing file stops the run before any call
    return _with_columns(rows, blind=False)


def without_video(rows: Dataset) -> Dataset:
    return _with_columns(rows, blind=True)


def _with_columns(rows: Dataset, blind: bool) -> Dataset:
    """The functions below are told nothing of their task but the row."""
    return rows.add_column("blind", [blind] * len(rows)).add_column("split", [str(rows.split)] * len(rows))


def messages(row: Row) -> list[dict[str, Any]]:
    content: list[dict[str, Any]] = []
    for label, picture in [] if row["blind"] else labelled_stills(row, FOLDER):
        content += [{"type": "text", "text": label}, {"type": "image", "url": picture}]
    return [{"role": "user", "content": [*content, {"type": "text", "text": row["prompt"]}]}]


def visuals(row: Row) -> list[str]:
    return [] if row["blind"] else [str(video_of(row, FOLDER))]


def target(row: Row) -> str:
    return row["answer"] or ""


def results(row: Row, replies: list[str]) -> dict[str, object]:
    """lmms-eval's log of samples leaves out the row, so `submission` is what gives each line its id."""
    reply = None if replies[0].startswith(FAILED_CALL) else replies[0]
    found: dict[str, object] = {
        "submission": {"id": row["id"], "reply": reply, "split": row["split"], "blind": row["blind"]}
    }
    if row["answer"]:
        mark = int(letter_in(reply, row) == row["answer"])
        found |= {"accuracy": mark, row["stage"]: mark, kind_of(row): mark}
        if row["contrast_set"]:
            found["whole_sets"] = [{name: row[name] for name in ("stage", "options", "contrast_set")}, mark]
    return found


def whole_sets(marked: list[Any]) -> float | None:
    return accuracies(marked).get("whole_sets")


def write_submission(answers: list[Row], args: Namespace) -> None:
    variant = answers[0]["split"] + ("_blind" if answers[0]["blind"] else "")
    name = f"{datetime.now().astimezone():%Y%m%d_%H%M%S}_answers_{variant}.json"
    path = Path(generate_submission_file(name, args))
    path.write_text(json.dumps({each["id"]: each["reply"] for each in answers}, indent=1))
    print(f"The answers are in {path}", file=sys.stderr)
