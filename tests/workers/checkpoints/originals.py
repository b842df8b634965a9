"""Models as their makers published them, before any conversion."""

from pathlib import Path

from huggingface_hub import hf_hub_download


def original(hub_id, *files):
    """The folder of these files. Each is asked for by name, since a mirror of the hub may not list them."""
    [folder] = {Path(hf_hub_download(hub_id, file)).parent for file in files}
    return folder
