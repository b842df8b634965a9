"""Make the demo's recording: a drawn titration with two generated voices. See README.md."""

import argparse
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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--out",
        type=Path,
        default=documents.FOLDER,
        metavar="FOLDER",
        help="the recording folder to write",
    )
    parser.add_argument("--scenes", type=Path, metavar="FILE", help="also write the true activity boundaries")
    options = parser.parse_args()

    performance = perform(SCREENPLAY)
    spans = documents.annotations(performance)
    labels = {"video": VIDEO.name, "transcript_file": TRANSCRIPT.name, "annotations": spans}
    film(performance, documents.with_folder(options.out / VIDEO))
    documents.write(options.out / TRANSCRIPT, documents.transcript(performance))
    documents.write(options.out / "annotations/label_annotations.json", labels)
    shutil.copyfile(HERE / "protocol.txt", documents.with_folder(options.out / "goal/protocol.txt"))
    if options.scenes:
        documents.write(options.scenes, documents.scenes(performance))
    print(f"Wrote {performance.seconds} seconds to {options.out}")


if __name__ == "__main__":
    main()
