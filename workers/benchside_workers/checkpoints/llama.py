from pathlib import Path
from typing import Any, Literal

import numpy as np
from ctranslate2.specs import Activation, TransformerDecoderModelSpec
from pydantic import BaseModel, PositiveInt, ValidationError
from tokenizers import Tokenizer

from benchside.core.errors import InputError
from benchside_workers.checkpoints.chat import ChatFormat
from benchside_workers.checkpoints.int8 import rotated, store_int8
from benchside_workers.checkpoints.weights import Tensor, Weights
from benchside_workers.engine.progress import Progress


class _RopeConfig(BaseModel):
    rope_type: Literal["default"]
    rope_theta: float


class LlamaConfig(BaseModel):
    """What config.json must say. The `Literal` fields rule out variants that would convert to nonsense."""

    model_type: Literal["llama", "smollm3"]
    hidden_act: Literal["silu"] = "silu"
    attention_bias: Literal[False] = False
    mlp_bias: Literal[False] = False
    quantization_config: None = None
    rope_scaling: None = None
    rope_parameters: _RopeConfig | None = None
    use_sliding_window: Literal[False] = False
    rope_theta: float = 10_000
    no_rope_layers: list[bool] = []  # despite the name, true for each layer that has rotary positions
    no_rope_layer_interval: PositiveInt = 4
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int | None = None
    head_dim: int | None = None
    vocab_size: int
    max_position_embeddings: int = 2048
    rms_norm_eps: float = 1e-6
    tie_word_embeddings: bool = False

    def is_rotary(self, layer: int) -> bool:
        """SmolLM3 is Llama, except that some layers are told nothing of positions."""
        if self.model_type == "llama":
            return True
        if layer < len(self.no_rope_layers):
            return self.no_rope_layers[layer]
        return (layer + 1) % self.no_rope_layer_interval != 0


def check_llama(source: Path) -> LlamaConfig:
    """Refuse, from its small files alone, a model that could not be converted or chatted with."""
    try:
        config = LlamaConfig.model_validate_json((source / "config.json").read_bytes())
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        found = "lacks " + field if first["type"] == "missing" else f"has {field} = {first['input']!r}"
        raise InputError(
            "Only plain Llama-architecture models, such as SmolLM2, and SmolLM3 can be built in. "
            f"This one's config.json {found if field else 'is not a JSON object'}. "
            "Serve it with Ollama or llama.cpp, and name it as openai:ID."
        ) from error
    ChatFormat(source)
    return config


def convert_llama(source: Path, out: Path, progress: Progress) -> None:
    """Write an 8-bit CTranslate2 model, holding one layer at a time in float32."""
    config, weights = check_llama(source), Weights(source)
    spec = _empty_spec(config)
    _fill_outer_layers(spec.decoder, weights, config)
    for index, layer in enumerate(spec.decoder.layer):
        progress("Converting the language model, first use only", index / config.num_hidden_layers)
        _fill_attention(layer.self_attention, weights, f"model.layers.{index}")
        _fill_feed_forward(layer.ffn, weights, f"model.layers.{index}")
    spec.register_vocabulary(_vocabulary(source, config.vocab_size))
    # CTranslate2 would append its default special tokens to the vocabulary, beyond the embeddings.
    spec.config.bos_token = spec.config.eos_token = spec.config.unk_token = ChatFormat(source).end_of_turn
    spec.validate()
    spec.save(str(out))


def _empty_spec(config: LlamaConfig) -> Any:
    grouped = config.num_key_value_heads != config.num_attention_heads
    spec = TransformerDecoderModelSpec.from_config(
        config.num_hidden_layers,
        config.num_attention_heads,
        num_heads_kv=config.num_key_value_heads if grouped else None,
        head_dim=config.head_dim,
        activation=Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=(config.rope_parameters or config).rope_theta,
    )
    for index, layer in enumerate(spec.decoder.layer):
        if not config.is_rotary(index):
            layer.self_attention.rotary_dim = np.int32(-1)  # 0 stands for every dimension, and -1 for none
    spec.decoder.scale_embeddings = False
    spec.config.layer_norm_epsilon = config.rms_norm_eps
    spec.config.add_attribute("max_position_embeddings", config.max_position_embeddings)
    return spec


def _fill_outer_layers(spec: Any, weights: Weights, config: LlamaConfig) -> None:
    head = "model.embed_tokens" if config.tie_word_embeddings else "lm_head"
    gain = _take_gain(spec.layer_norm, weights["model.norm.weight"])
    store_int8(spec.embeddings, rotated(weights["model.embed_tokens.weight"], axis=1))
    store_int8(spec.projection, rotated(weights[f"{head}.weight"] * gain, axis=1))


def _fill_attention(spec: Any, weights: Weights, layer: str) -> None:
    gain = _take_gain(spec.layer_norm, weights[f"{layer}.input_layernorm.weight"])
    fused = np.concatenate([weights[f"{layer}.self_attn.{part}_proj.weight"] for part in "qkv"])
    store_int8(spec.linear[0], rotated(fused * gain, axis=1))
    store_int8(spec.linear[1], rotated(weights[f"{layer}.self_attn.o_proj.weight"], axis=0))


def _fill_feed_forward(spec: Any, weights: Weights, layer: str) -> None:
    gain = _take_gain(spec.layer_norm, weights[f"{layer}.post_attention_layernorm.weight"])
    store_int8(spec.linear_0, rotated(weights[f"{layer}.mlp.gate_proj.weight"] * gain, axis=1))
    store_int8(spec.linear_0_noact, rotated(weights[f"{layer}.mlp.up_proj.weight"] * gain, axis=1))
    store_int8(spec.linear_1, rotated(weights[f"{layer}.mlp.down_proj.weight"], axis=0))


def _take_gain(norm: Any, gain: Tensor) -> Tensor:
    """Leave the norm with no gain of its own, for the caller to fold into the matrices after it."""
    norm.gamma = np.ones_like(gain)
    return gain


def _vocabulary(source: Path, size: int) -> list[str]:
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    return [tokenizer.id_to_token(index) or f"<unused_{index}>" for index in range(size)]
