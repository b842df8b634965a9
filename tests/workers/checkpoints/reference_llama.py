"""Llama's forward pass in plain float32 NumPy, from the published weights, to judge conversions by."""

import json

import numpy as np
from scipy.special import expit, log_softmax, softmax

from benchside_workers.checkpoints.weights import Weights


def reference_log_probs(folder, ids):
    config, weights = json.loads((folder / "config.json").read_text()), Weights(folder)

    def norm(state, name):
        size = np.sqrt((state**2).mean(-1, keepdims=True) + config["rms_norm_eps"])
        return state / size * weights[f"{name}.weight"]

    def linear(state, name):
        return state @ weights[f"{name}.weight"].T

    state = weights["model.embed_tokens.weight"][ids]
    for index, rotary in enumerate(config.get("no_rope_layers", [1] * config["num_hidden_layers"])):
        layer = f"model.layers.{index}"
        normed = norm(state, f"{layer}.input_layernorm")
        attended = attend(
            config, rotary, *(linear(normed, f"{layer}.self_attn.{part}_proj") for part in "qkv")
        )
        state = state + linear(attended, f"{layer}.self_attn.o_proj")
        normed = norm(state, f"{layer}.post_attention_layernorm")
        gate, up = linear(normed, f"{layer}.mlp.gate_proj"), linear(normed, f"{layer}.mlp.up_proj")
        state = state + linear(gate * expit(gate) * up, f"{layer}.mlp.down_proj")
    return log_softmax(linear(norm(state, "model.norm"), "model.embed_tokens"), axis=-1)


def attend(config, rotary, query, key, value):
    length, heads = len(query), config["num_attention_heads"]
    width = query.shape[1] // heads
    angles = np.outer(np.arange(length) * rotary, config["rope_theta"] ** (-np.arange(0, width, 2) / width))
    cos, sin = np.cos(angles, dtype=np.float32), np.sin(angles, dtype=np.float32)

    def by_head(state):
        split = state.reshape(length, -1, width).swapaxes(0, 1)
        return split.repeat(heads // len(split), axis=0)

    def turned(state):
        left, right = np.split(by_head(state), 2, axis=-1)
        return np.concatenate([left * cos - right * sin, right * cos + left * sin], axis=-1)

    scores = turned(query) @ turned(key).swapaxes(1, 2) / width**0.5
    causal = np.where(np.tri(length, dtype=bool), scores, -np.inf)
    return (softmax(causal, axis=-1) @ by_head(value)).swapaxes(0, 1).reshape(length, -1)
