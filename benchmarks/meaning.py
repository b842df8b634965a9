"""How well the meaning checks tell a rewording from a close rival. The baseline is the checks of words.

The examples are model-written, and the thresholds were chosen on them. Run: python -m benchmarks.meaning
"""

import tomllib
from collections.abc import Callable
from pathlib import Path

from benchside.analysis import checks
from benchside.analysis.items import Question, RecordingFacts
from benchside_workers.writing.meaning import REPEAT, TWIN, MeaningChecker

EXAMPLES = tomllib.loads(Path(__file__).with_name("meaning_examples.toml").read_text())


def options_by_words(one: str, other: str) -> bool:
    question = Question("", "", "stage1", "", "Why?", (one, other))
    return any(check(question, RecordingFacts()) for check in (checks.same_options, checks.restated))


def items_by_words(*texts: str) -> bool:
    return any(checks.duplicates([Question(text, "", "stage1", "", text, ("",)) for text in texts]))


def report(title: str, trios: list[list[str]], flags: Callable[[str, str], bool]) -> None:
    caught, wrongly = (sum(flags(trio[0], trio[column]) for trio in trios) for column in (1, 2))
    print(f"{title}: flags {caught} of {len(trios)} rewordings, and {wrongly} rivals")


def main() -> None:
    same = MeaningChecker(lambda *_: None).mean_the_same
    report("Options, by words", EXAMPLES["options"], options_by_words)
    report("Options, by meaning", EXAMPLES["options"], lambda *pair: same(*pair, TWIN))
    report("Items, by words", EXAMPLES["items"], items_by_words)
    report("Items, by meaning", EXAMPLES["items"], lambda *pair: same(*pair, REPEAT))


if __name__ == "__main__":
    main()
