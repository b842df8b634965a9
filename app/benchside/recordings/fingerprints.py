"""A fingerprint is a digest of a file's size and both ends, then a colon and a digest of the whole file.

Those that version 0.1.0 stored have only the first part.
"""

import os
from hashlib import file_digest, sha256
from pathlib import Path

SAMPLE_BYTES = 2**20


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        size, head = os.fstat(file.fileno()).st_size, file.read(SAMPLE_BYTES)
        file.seek(max(0, size - SAMPLE_BYTES))
        ends = sha256(b"%d" % size + head + file.read()).hexdigest()
        file.seek(0)
        return f"{ends}:{file_digest(file, 'sha256').hexdigest()}"


def is_whole(fingerprint: str) -> bool:
    return ":" in fingerprint


def are_alike(one: str, other: str) -> bool:
    """Whether the files have the same size and ends, as a recording and a redacted copy of it may."""
    return one.partition(":")[0] == other.partition(":")[0]


def are_same(one: str, other: str) -> bool:
    """As far as the two can tell."""
    return one == other if is_whole(one) and is_whole(other) else are_alike(one, other)
