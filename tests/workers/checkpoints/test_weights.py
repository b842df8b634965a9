import json

import numpy as np
import pytest

from benchside.core.errors import InputError
from benchside_workers.checkpoints.weights import Weights

VALUES = np.array([[1.5, -2.0, 0.0], [0.15625, 384.0, -0.5]], "<f4")
ENCODED = {
    "F32": VALUES.tobytes(),
    "F16": VALUES.astype("<f2").tobytes(),
    "BF16": bytes.fromhex("c03f 00c0 0000 203e c043 00bf"),
}


def save(path, tensors):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for dtype, raw in tensors.items():
        header[dtype] = {"dtype": dtype, "shape": [2, 3], "data_offsets": [len(data), len(data + raw)]}
        data += raw
    text = json.dumps(header).encode()
    path.write_bytes(len(text).to_bytes(8, "little") + text + data)


@pytest.mark.parametrize("name", ENCODED)
def test_it_reads_each_precision_across_shards(tmp_path, name):
    save(tmp_path / "model-00001-of-00002.safetensors", {"F32": ENCODED["F32"]})
    save(tmp_path / "model-00002-of-00002.safetensors", {"F16": ENCODED["F16"], "BF16": ENCODED["BF16"]})
    np.testing.assert_array_equal(Weights(tmp_path)[name], VALUES, strict=True)


@pytest.mark.parametrize("kept", [0, 5, 30, -1])
def test_it_refuses_a_file_that_is_cut_short(tmp_path, kept):
    file = tmp_path / "model.safetensors"
    save(file, ENCODED)
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(InputError, match=r"model\.safetensors is cut short"):
        Weights(tmp_path)


def test_it_refuses_a_git_lfs_pointer(tmp_path):
    (tmp_path / "model.safetensors").write_text("version 1\noid sha256:0\nsize 3\n")
    with pytest.raises(InputError, match="not a safetensors file"):
        Weights(tmp_path)


@pytest.mark.parametrize(
    ("name", "message"), [("I8", "stores I8 as I8"), ("absent", "no weights named absent")]
)
def test_it_names_a_tensor_that_it_cannot_give(tmp_path, name, message):
    save(tmp_path / "model.safetensors", {"I8": bytes(6)})
    with pytest.raises(InputError, match=message):
        Weights(tmp_path)[name]
