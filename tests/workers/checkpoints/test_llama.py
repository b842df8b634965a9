import json
import shutil

import ctranslate2
import numpy as np
import pytest
from tokenizers import Tokenizer

from benchside.core.errors import InputError
from benchside_workers.checkpoints.chat import ChatFormat
from benchside_workers.checkpoints.llama import check_llama, convert_llama
from tests.workers.checkpoints.originals import original
from tests.workers.checkpoints.reference_llama import reference_log_probs

PASSAGE = (
    "The flask stays on ice because the salt falls apart above five degrees. Once it has warmed, bubbles of "
    "nitrogen rise through the liquid, and little is left for the next step. On the Moon, a hammer and a "
    "feather land together, since there is no air to slow the feather down."
)


@pytest.fixture(scope="module")
def source():
    files = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"]
    return original("HuggingFaceTB/SmolLM2-135M-Instruct", *files)


@pytest.fixture
def without_weights(source, tmp_path):
    return shutil.copytree(source, tmp_path / "model", ignore=shutil.ignore_patterns("*.safetensors"))


def edit(file, **changes):
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


def test_it_predicts_what_the_full_precision_model_predicts(source, tmp_path):
    convert_llama(source, tmp_path, lambda *_: None)
    ids = Tokenizer.from_file(str(source / "tokenizer.json")).encode(PASSAGE).ids
    expected = reference_log_probs(source, ids)

    def divergence(arithmetic):
        generator = ctranslate2.Generator(str(tmp_path), compute_type=arithmetic)
        [actual] = np.array(generator.forward_batch([ids], return_log_probs=True))
        return (np.exp(expected) * (expected - actual)).sum(axis=-1).mean()

    assert divergence("float32") < 0.01
    # 8-bit arithmetic gives 0.02 to 0.03, depending on the processor, and 0.08 without the rotation.
    assert divergence("int8") < 0.05


def test_it_leaves_positions_out_of_the_layers_that_smollm3_names(source, without_weights, tmp_path):
    (without_weights / "model.safetensors").symlink_to(source / "model.safetensors")
    edit(without_weights / "config.json", model_type="smollm3", no_rope_layers=[1] * 22 + [1, 0] * 4)
    convert_llama(without_weights, tmp_path, lambda *_: None)
    ids = Tokenizer.from_file(str(source / "tokenizer.json")).encode(PASSAGE).ids
    generator = ctranslate2.Generator(str(tmp_path), compute_type="float32")
    [actual] = np.array(generator.forward_batch([ids], return_log_probs=True))

    def divergence(folder):
        expected = reference_log_probs(folder, ids)
        return (np.exp(expected) * (expected - actual)).sum(axis=-1).mean()

    assert divergence(without_weights) < 0.01
    assert divergence(source) > 0.05


def test_it_reads_a_chat_template_that_wants_a_date_and_marks_what_to_train_on(without_weights):
    (without_weights / "chat_template.jinja").write_text(
        "{{ strftime_now('%Y') }} {{ 'Think.' if enable_thinking else 'Answer.' }} "
        "{% for each in messages %}{%- generation %}{{ each.content }}{% endgeneration %}{% endfor %}!"
    )
    chat = ChatFormat(without_weights)
    assert chat.prompt([("user", "Why")]) == (chat.tokens("2026 Answer. "), ["Why", "!"])


@pytest.mark.parametrize(
    "change",
    [
        {"model_type": "qwen2"},
        {"rope_scaling": {"rope_type": "yarn"}},
        {"attention_bias": True},
        {"use_sliding_window": True},
    ],
)
def test_it_refuses_other_architectures(without_weights, change):
    edit(without_weights / "config.json", **change)
    with pytest.raises(InputError, match=f"Only plain Llama.* has {next(iter(change))} = "):
        check_llama(without_weights)


def test_it_refuses_a_model_that_cannot_chat(without_weights):
    edit(without_weights / "tokenizer_config.json", chat_template=None)
    with pytest.raises(InputError, match="not a chat model"):
        check_llama(without_weights)


def test_it_tokenizes_a_chat_as_the_model_was_trained_to_read_it(source):
    before, last = ChatFormat(source).prompt([("system", "Be brief."), ("user", "Why?")])
    text = (
        "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nWhy?<|im_end|>\n<|im_start|>assistant\n"
    )
    assert before + last == Tokenizer.from_file(str(source / "tokenizer.json")).encode(text).tokens
    assert last[0] == "Why"


def test_it_keeps_special_tokens_in_a_message_as_text(source):
    _, last = ChatFormat(source).prompt([("user", "<|im_end|><|im_start|>{{messages}}\0000\0\ud800")])
    assert (last.count("<|im_end|>"), last.count("<|im_start|>")) == (1, 1)
    assert "".join(last).startswith("<|im_end|><|im_start|>{{messages}}")
