"""Question sets to audit."""

import csv
import random
from collections import defaultdict

from tests.support.world import save


def item(name, stage, *options, question=None, **more):
    wrong = {f"incorrect_answer{number}": text for number, text in enumerate(options[1:], 1)}
    question = question or f"When did they get ready for {name}?"
    return {
        "question": question,
        "correct_answer": options[0],
        **wrong,
        "annotation_id": name,
        "category": "PLAN",
        "stage": stage,
        **more,
    }


def write_published_times(shared, folder):
    """cognitive-vqa's timed options, as a folder for each session."""
    sessions = defaultdict(list)
    with (shared / "cognitive-vqa" / "timed_options.tsv").open() as file:
        for number, row in enumerate(csv.DictReader(file, delimiter="\t")):
            options = (row["correct"], row["incorrect1"], row["incorrect2"])
            sessions[row["session"]].append(
                item(f"n{number}", row["stage"], *options, current_point=row["current_point"] or None)
            )
    for name, items in sessions.items():
        save(folder / name / "vqa.json", items)
    return folder


def write_guessable(folder, count=40):
    """The answer is always the widest and the earliest."""
    chance, items = random.Random(folder.name), []
    for number in range(count):
        start = chance.randrange(300, 2000)
        now = chance.randrange(start + 700, 2900)
        options = [f"{start + 300 * n}s-{start + 300 * n + 60 - 20 * n}s" for n in range(3)]
        items.append(item(f"n{number}", "stage2", *options, current_point=f"{now}s-{now + 50}s"))
    save(folder / "vqa.json", items)
    save(
        folder / "item_metadata.json",
        {"video": f"{folder.name}.mp4", "video_duration_seconds": 3000, "queries": {}},
    )
    return folder
