import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchside.core.errors import InputError

Tensor = NDArray[np.float32]

# NumPy has no bfloat16, which is why the safetensors library cannot read most checkpoints without torch.
_STORAGE = {"F64": "<f8", "F32": "<f4", "F16": "<f2", "BF16": "<u2"}
_LARGEST_HEADER = 100_000_000


@dataclass(frozen=True)
class _Stored:
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]


class Weights(Mapping[str, Tensor]):
    """The tensors in a folder's safetensors files. Each look-up reads a fresh float32 array from disk."""

    def __init__(self, folder: Path) -> None:
        files = sorted(folder.glob("model*.safetensors"))
        if not files:
            raise InputError(f"{folder} holds no model.safetensors. Choose a model saved in that format.")
        self._stored = {name: stored for file in files for name, stored in _contents(file).items()}

    def __getitem__(self, name: str) -> Tensor:
        if name not in self:
            raise InputError(f"The model has no weights named {name}. Check that all its files are there.")
        stored = self._stored[name]
        if stored.dtype not in _STORAGE:
            raise InputError(f"{stored.file.name} stores {name} as {stored.dtype}. Use an unquantized model.")
        values = np.fromfile(
            stored.file, _STORAGE[stored.dtype], count=math.prod(stored.shape), offset=stored.offset
        ).reshape(stored.shape)
        if stored.dtype == "BF16":
            values = np.left_shift(values, 16, dtype=np.uint32).view(np.float32)
        return values.astype(np.float32, copy=False)

    def __contains__(self, name: object) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


def _contents(file: Path) -> dict[str, _Stored]:
    damaged = InputError(f"{file.name} is cut short, or is not a safetensors file. Download the model again.")
    with file.open("rb") as stream:
        header_size = int.from_bytes(stream.read(8), "little")
        if header_size > _LARGEST_HEADER:
            raise damaged
        header = stream.read(header_size)
    start = 8 + header_size
    try:
        entries = {name: entry for name, entry in json.loads(header).items() if name != "__metadata__"}
        if start + max(entry["data_offsets"][1] for entry in entries.values()) > file.stat().st_size:
            raise damaged
        return {
            name: _Stored(file, start + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"]))
            for name, entry in entries.items()
        }
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise damaged from error
