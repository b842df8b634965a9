"""A pyannote pipeline in a folder: WhisperX's own segmentation model, and embeddings of random weights."""

import json
from importlib.resources import files

import numpy as np


def save_untrained_pipeline(folder):
    folder.mkdir()
    _save_embedding(folder / "embedding.ckpt")
    square, zeros = np.eye(256), np.zeros(256)
    np.savez(folder / "xvec_transform.npz", mean1=zeros, mean2=zeros, lda=square)
    np.savez(folder / "plda.npz", mu=zeros, tr=square, psi=zeros + 1)
    parts = {
        "segmentation": str(files("whisperx") / "assets" / "pytorch_model.bin"),
        "embedding": str(folder / "embedding.ckpt"),
        "plda": str(folder),
        "segmentation_step": 0.5,
        "clustering": "AgglomerativeClustering",
    }
    config = {
        "pipeline": {"name": "pyannote.audio.pipelines.SpeakerDiarization", "params": parts},
        "params": {
            "segmentation": {"threshold": 0.5, "min_duration_off": 0.0},
            "clustering": {"method": "centroid", "min_cluster_size": 1, "threshold": 0.7},
        },
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    return folder


def _save_embedding(path):
    import lightning
    import torch
    from pyannote.audio.core.task import Problem, Resolution, Specifications
    from pyannote.audio.models.embedding import WeSpeakerResNet34

    torch.manual_seed(0)
    model = WeSpeakerResNet34()
    model.specifications = Specifications(Problem.REPRESENTATION, Resolution.CHUNK, duration=5.0)
    checkpoint = {"state_dict": model.state_dict(), "pytorch-lightning_version": lightning.__version__}
    model.on_save_checkpoint(checkpoint)
    torch.save(checkpoint, path)
