import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]


def test_no_folder_of_the_host_replaces_one_that_the_image_keeps_in_its_volume():
    folders = dict(re.findall(r"(\w+)=(/data/\S+)", (ROOT / "Dockerfile").read_text()))
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    assert "BENCHSIDE_HOME" in folders
    for name in ("web", "worker"):
        assert folders.items() <= services[name]["environment"].items()
