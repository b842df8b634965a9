"""Turns a Whisper checkpoint in the Transformers layout into CTranslate2's, without torch."""

import json
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from tokenizers import Tokenizer

from benchside.core.errors import InputError
from benchside_workers.checkpoints.weights import Weights
from benchside_workers.engine.progress import Progress

TIMESTAMP_STEP_SECONDS = 0.02


def check_whisper(source: Path) -> None:
    """Refuse any other kind of model, from its small files alone."""
    is_whisper = _read_config(source / "config.json").get("model_type") == "whisper"
    if not is_whisper or not (source / "tokenizer.json").exists():
        raise InputError(
            "The speech model is not a Whisper model with a tokenizer.json. "
            "Set BENCHSIDE_WHISPER_MODEL to one such as openai/whisper-small."
        )


def convert_whisper(source: Path, out: Path, progress: Progress) -> None:
    check_whisper(source)
    config = _read_config(source / "config.json")
    weights = Weights(source)
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill_outer_layers(spec, weights)
    layers = [
        (layer, f"model.{half}.layers.{number}")
        for half in ("encoder", "decoder")
        for number, layer in enumerate(getattr(spec, half).layer)
    ]
    for done, (layer, name) in enumerate(layers):
        progress("Converting the speech model", done / len(layers))
        _fill_layer(layer, weights, name)
    _fill_decoding(spec.config, config | _read_config(source / "generation_config.json"))
    spec.register_vocabulary(_vocabulary(source, config["vocab_size"]))
    progress("Saving the speech model", None)
    spec.validate()
    spec.optimize(quantization="float16")
    spec.save(str(out))


def _fill_outer_layers(spec: Any, weights: Weights) -> None:
    for half, name in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        half.position_encodings.encodings = weights[f"{name}.embed_positions.weight"]
        _fill_norm(half.layer_norm, weights, f"{name}.layer_norm")
    _fill_linear(spec.encoder.conv1, weights, "model.encoder.conv1")
    _fill_linear(spec.encoder.conv2, weights, "model.encoder.conv2")
    embeddings = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = embeddings
    tied = "proj_out.weight" not in weights
    spec.decoder.projection.weight = embeddings if tied else weights["proj_out.weight"]


def _fill_layer(layer: Any, weights: Weights, name: str) -> None:
    _fill_attention(layer.self_attention, weights, f"{name}.self_attn", [("q", "k", "v"), ("out",)])
    if hasattr(layer, "attention"):
        _fill_attention(layer.attention, weights, f"{name}.encoder_attn", [("q",), ("k", "v"), ("out",)])
    _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")
    _fill_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
    _fill_linear(layer.ffn.linear_1, weights, f"{name}.fc2")


def _fill_attention(attention: Any, weights: Weights, name: str, fused: list[tuple[str, ...]]) -> None:
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")
    for linear, parts in zip(attention.linear, fused, strict=True):
        _fill_linear(linear, weights, *(f"{name}.{part}_proj" for part in parts))


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    """Stack the named layers into one. Key projections have no bias, and get zeros."""
    matrices = [weights[f"{name}.weight"] for name in names]
    biases = [
        weights[f"{name}.bias"] if f"{name}.bias" in weights else np.zeros(len(matrix), np.float32)
        for name, matrix in zip(names, matrices, strict=True)
    ]
    linear.weight, linear.bias = np.concatenate(matrices), np.concatenate(biases)


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]


def _fill_decoding(decoding: Any, config: dict[str, Any]) -> None:
    decoding.suppress_ids = config.get("suppress_tokens") or []
    decoding.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    decoding.lang_ids = sorted(config.get("lang_to_id", {}).values())
    # Word times come from these heads. If the model names none, those of the later layers work best.
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    later_heads = list(product(range(layers // 2, layers), range(heads)))
    decoding.alignment_heads = config.get("alignment_heads") or later_heads


def _vocabulary(source: Path, size: int) -> list[str]:
    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[:size]
    # Older tokenizers leave out the timestamps that end the vocabulary.
    return tokens + [f"<|{step * TIMESTAMP_STEP_SECONDS:.2f}|>" for step in range(size - len(tokens))]


def _read_config(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"The speech model’s {path.name} is not valid. Download the model again.") from error
