"""Make the demo recording: a drawn titration with two generated voices.

    pip install -r scripts/make_demo/requirements.txt
    python scripts/make_demo [--out FOLDER] [--scenes FILE]

It needs ffmpeg and the Inter typeface (Debian: fonts-inter). Use a virtual environment of its own:
piper-tts is under the GPL, so it is for development only and Benchside does not depend on it.

The recording is synthetic. A model wrote the screenplay, and the spans are model-labelled.
The voices come from huggingface.co/rhasspy/piper-voices (MIT): en_US-ljspeech-medium, trained on the
LJ Speech data set, and en_US-john-medium, trained on LibriVox recordings. Both sources are public domain.

Piper never speaks a line the same way twice, so times differ between runs while span ids stay the same.
Keep the files of one run together.
"""

import argparse
import json
import shutil
from pathlib import Path

import documents
from film import film
from performance import perform
from screenplay import SCREENPLAY

HERE = Path(__file__).resolve().parent
VIDEO = Path("videos/titration.mp4")
TRANSCRIPT = Path("transcripts/titration_transcript.json")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--out",
        type=Path,
        default=HERE.parents[1] / "demo/titration",
        metavar="FOLDER",
        help="the recording folder to write",
    )
    parser.add_argument("--scenes", type=Path, metavar="FILE", help="also write the true activity boundaries")
    options = parser.parse_args()

    performance = perform(SCREENPLAY)
    spans = documents.annotations(performance)
    labels = {"video": VIDEO.name, "transcript_file": TRANSCRIPT.name, "annotations": spans}
    film(performance, with_folder(options.out / VIDEO))
    write_json(options.out / TRANSCRIPT, documents.transcript(performance))
    write_json(options.out / "annotations/label_annotations.json", labels)
    shutil.copyfile(HERE / "protocol.txt", with_folder(options.out / "goal/protocol.txt"))
    if options.scenes:
        write_json(options.scenes, documents.scenes(performance))
    print(f"Wrote {performance.seconds} seconds to {options.out}")


def write_json(path: Path, content: object) -> None:
    with_folder(path).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


def with_folder(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


if __name__ == "__main__":
    main()
