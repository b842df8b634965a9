"""Scoring Spacewalk-18's step-recognition file as a whole command, beside only parsing its JSON.

Run: python -m benchmarks.scoring SPACEWALK_FOLDER
"""

import subprocess
import sys
import timeit
from pathlib import Path
from statistics import median

PARSE = "import json, sys; [json.load(open(path)) for path in sys.argv[1:]]"


def seconds(*command: str | Path) -> float:
    return median(timeit.repeat(lambda: subprocess.run(command, check=True, capture_output=True), number=1))


def main() -> None:
    truth, predictions = (
        Path(sys.argv[1], f"step_recognition_val{end}.json") for end in ("", "_predictions")
    )
    benchside = Path(sys.executable).with_name("benchside")
    print(f"benchside score: {seconds(benchside, 'score', '--gt', truth, '--pred', predictions):.2f} s")
    print(f"only parsing both files: {seconds(sys.executable, '-c', PARSE, truth, predictions):.2f} s")


if __name__ == "__main__":
    main()
