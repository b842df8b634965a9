"""How alike short texts are in meaning, by a small sentence model that runs on this machine."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchside.core.errors import BenchsideError
from benchside_workers.engine.progress import Progress

_WEIGHTS, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_MAX_TOKENS = 128
_BATCH = 32


class SentenceModel:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._session = onnxruntime.InferenceSession(folder / _WEIGHTS, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._tokenizer.enable_padding()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return a unit vector for each text, so that a dot product is their cosine similarity."""
        return np.concatenate(
            [self._embed_batch(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)]
        )

    def _embed_batch(self, texts: Sequence[str]) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode_batch(list(texts))
        mask = np.array([each.attention_mask for each in encoded])
        ids = np.array([each.ids for each in encoded])
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        tokens = self._session.run(
            None, {each.name: inputs[each.name] for each in self._session.get_inputs()}
        )[0]
        sums = (tokens * mask[..., None]).sum(axis=1)
        return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


def load_sentence_model(name: str, progress: Progress) -> SentenceModel:
    from benchside_workers.checkpoints.cache import downloaded_files  # huggingface_hub is slow to import

    return _load(name, downloaded_files(name, [_TOKENIZER, _WEIGHTS], progress))


@lru_cache(maxsize=1)
def _load(name: str, folder: Path) -> SentenceModel:
    try:
        return SentenceModel(folder)
    except Exception as error:  # Both libraries raise plain exceptions for a missing or damaged file.
        raise BenchsideError(
            f"{name} is not a sentence model: it needs {_WEIGHTS} and {_TOKENIZER}."
        ) from error
