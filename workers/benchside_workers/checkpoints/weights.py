from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (it gives NumPy bfloat16, the type that most checkpoints are stored in)
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from benchside.core.errors import InputError

Tensor = NDArray[np.float32]


class Weights:
    """The tensors in a folder's safetensors files. Each look-up reads a fresh float32 array from disk."""

    def __init__(self, folder: Path) -> None:
        files = sorted(folder.glob("model*.safetensors"))
        if not files:
            raise InputError(f"{folder} holds no model.safetensors. Choose a model saved in that format.")
        readers = [(file, _open(file)) for file in files]
        self._sources = {name: (file, reader) for file, reader in readers for name in reader.offset_keys()}

    def __getitem__(self, name: str) -> Tensor:
        if name not in self:
            raise InputError(f"The model has no weights named {name}. Check that all its files are there.")
        file, reader = self._sources[name]
        if (dtype := reader.get_slice(name).get_dtype()) not in ("F64", "F32", "F16", "BF16"):
            raise InputError(f"{file.name} stores {name} as {dtype}. Use an unquantized model.")
        return np.asarray(reader.get_tensor(name), np.float32)

    def __contains__(self, name: str) -> bool:
        return name in self._sources


def _open(file: Path) -> Any:
    try:
        # A memory map, the default, would keep every layer that has been read in this process's memory.
        return safe_open(file, "numpy", backend="pread")
    except SafetensorError as error:
        raise InputError(
            f"{file.name} is cut short, or is not a safetensors file. Download the model again."
        ) from error
