"""How often a judge agrees with CVRR-ES's published verdicts, beside always giving the commoner one.

python -m benchmarks.judge JUDGE_RESULTS_FOLDER [--model builtin] [--answers 110]
"""

import argparse
import random
from collections import Counter
from pathlib import Path

from benchside.core.model_names import ModelName
from benchside.formats.cvrr import read_judged
from benchside.prompts import judging
from benchside_workers.calls.replies import parse_reply
from benchside_workers.providers import open_provider


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", type=ModelName.parse, default="builtin")
    parser.add_argument("--answers", type=int, default=110)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    files = sorted(given.folder.glob("*.json"))
    every = [each for path in files for each in read_judged(path.read_bytes(), str(path), path.stem, [])]
    provider, small = open_provider(given.model, lambda *_: None), given.model.provider == "builtin"
    pairs = Counter()
    for answer in random.Random(given.seed).sample(every, given.answers):
        request = judging.judge_request(
            answer.question.question, answer.question.answer, answer.reply, small=small
        )
        reply = provider.generate(request)
        word = (
            judging.SMALL_VERDICTS[reply.text].word
            if small
            else parse_reply(reply, judging.JudgeReply).verdict
        )
        pairs[answer.verdict.word, word] += 1
    published = Counter(word for word, _ in pairs.elements())
    print(
        *(f"published {theirs}, judged {ours}: {n}" for (theirs, ours), n in sorted(pairs.items())), sep="\n"
    )
    print(f"agreement: {sum(pairs[word, word] for word in published) / given.answers:.1%}")
    print(f"always the commoner verdict: {max(published.values()) / given.answers:.1%}")


if __name__ == "__main__":
    main()
