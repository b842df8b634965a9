"""A model server on loopback that hands each request, as a file, to whoever plays the model.

A request becomes FOLDER/ROLE/NAME.request.txt, and is answered by NAME.reply.txt beside it. Its pictures are
tiled into NAME.N.png. Each role must be played in its own conversation, which sees no other role's files.
To play one: python -m benchmarks.relay FOLDER/ROLE prints the requests that are waiting.
"""

import json
import re
import subprocess
import sys
import time
from collections import defaultdict
from hashlib import sha256
from pathlib import Path
from threading import Lock

from tests.standins.openai import OpenAIStandIn

OPTION = re.compile(r"^[A-C]\) (.*)$", re.MULTILINE)
TRUE_ANSWER = re.compile(r"^True answer: (.*)$", re.MULTILINE)
# By the fields of the reply. Whoever writes blind distractors must not have read the remarks.
WRITERS = {("first", "second"): "blind-writer", ("question", "first", "second"): "rewriter"}


class Relay(OpenAIStandIn):
    def __init__(self, folder: Path) -> None:
        super().__init__(self.relay)
        self.folder = folder
        self._rounds: dict[frozenset[str], int] = {}
        self._seen: dict[str, list[set[str]]] = defaultdict(list)
        self._seen_lock = Lock()

    def relay(self, request) -> str:
        *earlier, _ = request.body["messages"]
        shared = "\n\n".join(f"[{each['role']}]\n{each['content']}" for each in earlier)
        schema = f"\n\n[reply with JSON of this schema]\n{json.dumps(request.schema)}" * bool(request.schema)
        if request.schema:
            role = WRITERS.get(tuple(request.schema["properties"]), request.body["model"])
            reply = self.ask(role, request.text, shared + schema, request.images)
            if role == "rewriter":
                _, *wrong = json.loads(reply).values()
                options = frozenset([*wrong, TRUE_ANSWER.search(request.text)[1]])
                self._rounds[options] = request.text.count("The guesser:")
            return reply
        kind = request.body["model"] + ("-viewer" if request.images else "")
        return self.ask(f"{kind}-{self._player(kind, request)}", request.text, "", request.images)

    def ask(self, role: str, text: str, shared: str = "", images: list[bytes] = ()) -> str:
        """`shared` is the opening that many requests have in common, which is written out once."""
        folder = self.folder / role
        folder.mkdir(parents=True, exist_ok=True)
        name = _digest(shared + text + "".join(_digest(each.hex()) for each in images))
        reply = folder / f"{name}.reply.txt"
        if not reply.exists():
            if shared:
                (opening := folder / f"opening-{_digest(shared)}.txt").write_text(shared)
                text = f"[begins with {opening.name}]\n{text}"
            sheets = [f"\n[pictures, in order: {each}]" for each in _tile(images, folder / name)]
            (folder / f"{name}.request.txt").write_text(text + "".join(sheets))
        while not (reply.exists() and reply.read_text().strip()):
            time.sleep(0.5)
        return reply.read_text().strip()

    def _player(self, kind: str, request) -> int:
        """Each round of screening has its own player, and no other player meets an option twice."""
        options = frozenset(OPTION.findall(request.text))
        if kind.startswith("screener"):
            return 0 if request.images else self._rounds.get(options, 0)
        with self._seen_lock:
            players = self._seen[kind]
            number = next((n for n, met in enumerate(players) if met.isdisjoint(options)), len(players))
            if number == len(players):
                players.append(set())
            players[number] |= options
        return number


def _digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]


def _tile(images: list[bytes], stem: Path) -> list[Path]:
    if not images:
        return []
    command = ["ffmpeg", "-v", "error", "-y", "-f", "image2pipe", "-i", "-", "-vf", "tile=4x4:padding=4"]
    subprocess.run([*command, f"{stem}.%d.png"], input=b"".join(images), check=True)
    return sorted(stem.parent.glob(f"{stem.name}.*.png"))


def print_waiting(folder: Path, patience: float) -> None:
    deadline, waiting, before = time.monotonic() + patience, [], None
    while time.monotonic() < deadline and not (waiting and waiting == before):
        time.sleep(2)
        requests = sorted(folder.glob("*.request.txt"))
        before, waiting = waiting, [each for each in requests if not _reply_to(each).exists()]
    room = 25_000
    for shown, path in enumerate(waiting):
        if (room := room - len(text := path.read_text())) < 0 and shown:
            break
        print(f"=== answer in {_reply_to(path).name}\n{text}\n")
    print(f"{len(waiting)} waiting in all.")


def _reply_to(request: Path) -> Path:
    return request.with_name(request.name.replace(".request.", ".reply."))


if __name__ == "__main__":
    print_waiting(Path(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 60)
