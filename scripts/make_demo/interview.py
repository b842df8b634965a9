"""Make the interview about the titration: its sound, transcript, passages and highlights. See README.md."""

import argparse
import re
import subprocess
from pathlib import Path

import documents
from performance import Line, Performance, perform
from script import ask, say
from voices import SAMPLE_RATE

NAME = "titration_interview"
ENCODING = "-c:a aac -b:a 20k -ar 16000 -movflags +faststart"

# The seconds of the titration that are discussed, the question, and the answer. Brackets mark a highlight.
EXCHANGES = [
    (
        (227, 242),
        "After the rinse, why did you empty the burette through the tip, and not from the top?",
        ["It's slower, but [the tip holds water too, and that is the only way to rinse it.]"],
    ),
    (
        (358, 419),
        "You overshot the first flask. Was that a mistake?",
        [
            "Only partly.",
            "[I'd rather lose one sample and learn where the end point is, than creep through all of it.]",
        ],
    ),
    (
        (476, 497),
        "In the second run, why did you stop at 23?",
        [
            "I expected it to turn just after 24.",
            "[I leave a milliliter in hand, because my estimate came from a run that I had overshot.]",
        ],
    ),
    (
        (584, 617),
        "And why is the first run still in your notebook, if you don't use it?",
        ["I never rub anything out.", "[Whoever checks my result should see which run I left out, and why.]"],
    ),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=documents.FOLDER, metavar="FOLDER")
    out = parser.parse_args().out

    beats = {
        question: [*map(ask, sentences(question)), *(say(re.sub(r"[][]", "", each)) for each in answer)]
        for _, question, answer in EXCHANGES
    }
    performance = perform(beats)
    passages = [passage(performance.lines, moment, answer) for moment, _, answer in EXCHANGES]
    record(performance, documents.with_folder(out / f"videos/{NAME}.m4a"))
    documents.write(out / f"transcripts/{NAME}_transcript.json", documents.transcript(performance))
    documents.write(
        out / "annotations/interview_annotations.json",
        {"reference_video": "titration.mp4", "annotations": passages},
    )
    print(f"Wrote {performance.seconds} seconds to {out}")


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=\.) ", text)


def passage(lines: list[Line], moment: tuple[int, int], answer: list[str]) -> documents.Record:
    before, highlight, after = re.split(r"[][]", " ".join(answer))
    spoken = documents.annotation(lines, ["PASSAGE"], before + highlight + after)
    return {key: spoken[key] for key in ("id", "transcript_text", "transcript_line_ids")} | {
        "reference_start": moment[0],
        "reference_end": moment[1],
        "core_highlights": [{"start": len(before), "end": len(before + highlight)}],
    }


def record(performance: Performance, path: Path) -> None:
    speech = f"-f f32le -ar {SAMPLE_RATE} -ac 1 -i -"
    command = ["ffmpeg", "-y", "-v", "error", *speech.split(), *ENCODING.split(), path]
    subprocess.run(command, input=performance.soundtrack().tobytes(), check=True)


if __name__ == "__main__":
    main()
