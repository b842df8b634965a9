"""Scores a model's answers to this data set. It needs only Python 3.11 or newer.

    python score.py my_answers.json

The file is a JSON object of {id: answer} that covers a whole split. An answer is a letter, an option's
text or the model's whole reply, or null if the call failed.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

sys.path.append(str(Path(__file__).absolute().parent))

from benchside.publishing.portable.marking import Row, choices_of, grouped_marks, letter_in, letter_of_text

# Links are not followed, since in Hugging Face's cache every file is one.
FOLDER = Path(__file__).absolute().parent
HIDDEN = "The test answers are hidden. Send your file for that split to the data set's owners."
MAX_NAMED = 20
STAGE_TITLES: dict[str, str] = json.loads("""$stage_titles""")
TITLES = {"accuracy": "Overall", **STAGE_TITLES, "whole_sets": "Whole contrast sets"}

Replies = Sequence[tuple[str, str | None]]


class InputError(Exception):
    pass


class Pairs(list[tuple[str, str | None]]):
    """A JSON object with its repeated keys kept."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, help="the model's answers")
    path = parser.parse_args().file
    try:
        keys, replies = read_keys(), read_replies(path)
        splits = splits_answered(replies, keys)
    except InputError as error:
        sys.exit(f"{path} was not scored. {error}")
    for split in splits:
        print(report(split, [(keys[id], reply) for id, reply in replies if keys[id]["split"] == split]))


def read_keys() -> dict[str, Row]:
    if not (path := FOLDER / "answers.json").exists():
        raise InputError(HIDDEN)
    return dict(json.loads(path.read_bytes()))


def read_replies(path: Path) -> Replies:
    try:
        replies = json.loads(path.read_bytes(), object_pairs_hook=Pairs)
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"It is not JSON: {error}.") from None
    if not (replies and isinstance(replies, Pairs)):
        raise InputError('It must hold a JSON object of ids and answers, such as {"an id": "B"}.')
    if ids := [id for id, reply in replies if not isinstance(reply, str | None)]:
        raise InputError(f"An answer must be text or null.\n{named('Other', ids)}")
    return replies


def splits_answered(replies: Replies, keys: dict[str, Row]) -> list[str]:
    """Each split that the file touches must be answered whole, and once."""
    counts = Counter(id for id, _ in replies)
    splits = {keys[id]["split"] for id in counts if id in keys}
    faults = {
        "Unknown": [id for id in counts if id not in keys],
        "Repeated": [id for id, count in counts.items() if count > 1],
        "Missing": [id for id, key in keys.items() if key["split"] in splits and id not in counts],
    }
    if lines := [named(kind, ids) for kind, ids in faults.items() if ids]:
        if faults["Unknown"] and all(key["split"] != "test" for key in keys.values()):
            lines.append(HIDDEN)
        raise InputError("\n".join(["Its ids are not those of a split with answers.", *lines]))
    return sorted(splits)


def named(kind: str, ids: Sequence[str]) -> str:
    more = f" and {len(ids) - MAX_NAMED:,} more" if len(ids) > MAX_NAMED else ""
    return f"{kind} ids: {', '.join(map(repr, ids[:MAX_NAMED]))}{more}."


def report(split: str, answered: Sequence[tuple[Row, str | None]]) -> str:
    letters = [
        (row, letter_of_text(reply, choices_of(row)) or letter_in(reply, row)) for row, reply in answered
    ]
    groups = grouped_marks([(row, letter == row["answer"]) for row, letter in letters])
    failed = sum(reply is None for _, reply in answered)
    unparsed = sum(letter is None for _, letter in letters) - failed
    in_order = dict.fromkeys(("accuracy", *STAGE_TITLES, *groups))
    titled = [(TITLES.get(name, name), groups[name]) for name in in_order if name in groups]
    lines = (
        f"  {title:<24}{100 * sum(marks) / len(marks):6.1f}%  {sum(marks):,} of {len(marks):,}"
        for title, marks in titled
    )
    unmarked = f"  Counted as not correct: {unparsed:,} named no option, and {failed:,} had no reply."
    return "\n".join([f"The {split} split", *lines, unmarked])


if __name__ == "__main__":
    main()
