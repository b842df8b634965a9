"""The transcript, the label annotations and the scenes of a performance, in the shapes Benchside imports."""

import json
import uuid
from dataclasses import asdict
from pathlib import Path
from typing import Any

from labels import SPANS
from performance import Line, Performance
from script import COLLEAGUE, EXPERIMENTER

FOLDER = Path(__file__).resolve().parents[2] / "demo/titration"
SPEAKER_IDS = {EXPERIMENTER: "SPEAKER_00", COLLEAGUE: "SPEAKER_01"}

Record = dict[str, Any]


def transcript(performance: Performance) -> list[Record]:
    return [
        {
            "id": index,
            "start": line.words[0].start,
            "end": line.words[-1].end,
            "text": " ".join(word.word for word in line.words),
            "speaker": SPEAKER_IDS[line.speaker],
            "speaker_label": line.speaker,
            "words": [asdict(word) for word in line.words],
        }
        for index, line in enumerate(performance.lines)
    ]


def annotations(performance: Performance) -> list[Record]:
    return [annotation(performance.lines, labels, quote) for labels, quote in SPANS]


def annotation(lines: list[Line], labels: list[str], quote: str) -> Record:
    spoken = [(index, word) for index, line in enumerate(lines) for word in line.words]
    covered = spoken[locate(quote, [word.word for _, word in spoken])]
    return {
        "id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"benchside:titration:{quote}")),
        "start": covered[0][1].start,
        "end": covered[-1][1].end,
        "category": labels if len(labels) > 1 else labels[0],
        "transcript_text": " ".join(word.word for _, word in covered),
        "transcript_line_ids": sorted({index for index, _ in covered}),
    }


def locate(quote: str, words: list[str]) -> slice:
    def find(phrase: list[str], start: int) -> int:
        for index in range(start, len(words)):
            if words[index : index + len(phrase)] == phrase:
                return index
        raise SystemExit(f"labels.py quotes “{quote}”, which nobody says. Match it to screenplay.py.")

    parts = [part.split() for part in quote.split("…")]
    first = find(parts[0], 0)
    return slice(first, find(parts[-1], first) + len(parts[-1]))


def scenes(performance: Performance) -> list[Record]:
    return [{"activity": name, "start": start + 1, "end": end} for name, start, end in performance.activities]


def write(path: Path, content: object) -> None:
    with_folder(path).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
