"""Question sets, and the result files that models with known habits would give for them."""

from sqlmodel import delete

from benchside.analysis.options import lettered_options, rotated_options
from benchside.db import transaction
from benchside.db.tables import Item
from benchside.evaluation.leaderboard import service as leaderboard
from benchside.evaluation.leaderboard.scope import BoardFilter
from benchside.imports import results
from tests.support.published import item
from tests.support.world import load, save

BLIND, VIDEO = "_no_video_no_text", "_only_video"


def add_items(folder, count=10):
    """A stage1 and a stage3 item from each of `count` spans. The answer is always the longest option."""
    items = [
        item(
            f"s{span}",
            stage,
            f"The long reason {span}",
            "Heat",
            "Cold",
            question=f"{folder.name} {span} {stage}?",
        )
        for span in range(count)
        for stage in ("stage1", "stage3")
    ]
    load(save(folder / "vqa.json", items).parent)
    return items


def right(number, key):
    return key


def wrong(number, key):
    return "B" if key == "A" else "A"


def right_on(numbers):
    return lambda number, key: (right if number in numbers else wrong)(number, key)


def rows_for(items, reply, *, circular=False):
    """`reply` is given each item's place and its correct letter."""
    rows = []
    for number, each in enumerate(items):
        key = f"{each['annotation_id']}:{each['stage']}"
        form = lettered_options(
            key, each["correct_answer"], [each["incorrect_answer1"], each["incorrect_answer2"]]
        )
        for turn in range(3 if circular else 1):
            choices, letter = rotated_options(*form, turn)
            asked = {"key": key, "stage": each["stage"], "question": each["question"], "choices": choices}
            said = {"prompt": f"Answer {each['question']}", "response": reply(number, letter)}
            usage = {"usage": {"input_tokens": 100, "output_tokens": 2}}
            rows.append(
                asked | {"correct_letter": letter} | said | usage | ({"rotation": turn} if circular else {})
            )
    return rows


def write_results(folder, items, model, reply, flags=BLIND, ending="", *, circular=False):
    document = {"model": model, "results": rows_for(items, reply, circular=circular)}
    return save(folder / f"eval_results{flags}_model_m{ending}.json", document)


def import_files(project, *paths):
    with transaction() as db:
        return results.store(
            db, None, project.id, [results.read_results_file(path.read_bytes(), str(path)) for path in paths]
        )


def board_of(project, **wanted):
    with transaction() as db:
        return leaderboard.board(db, project.id, BoardFilter(**wanted))


class Bench:
    """A project with one recording of twenty items, to which runs are added."""

    def __init__(self, project, folder):
        self.project, self.folder, self.items = project, folder, add_items(folder / "one")
        self.url = f"/projects/{project.id}/leaderboard"

    def run(self, model, reply, flags=BLIND, ending="", items=None, **more):
        path = write_results(self.folder, items or self.items, model, reply, flags, ending, **more)
        return import_files(self.project, path)

    def board(self, **wanted):
        return board_of(self.project, **wanted)

    @classmethod
    def alone_in(cls, world, folder):
        with transaction() as db:
            db.exec(delete(Item))
        return cls(world.project, folder)
