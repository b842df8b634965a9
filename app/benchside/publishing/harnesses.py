"""The code that runs and scores a published data set without Benchside."""

import json
import re
from importlib.resources import files as resources_of
from string import Template

from benchside.analysis.items import STAGES, plain_title, title_with_id
from benchside.analysis.scoring import CONTRAST, WRITTEN
from benchside.formats.results_name import slug
from benchside.publishing.portable.marking import group_names
from benchside.publishing.rows import HubDataset

PACKAGE = "benchside_scoring"
# Replies are read by Benchside's own modules, so that every harness reaches the same score.
PACKAGE_MODULES = (
    "analysis/answers.py",
    "analysis/reply_languages.py",
    "analysis/reply_markup.py",
    "analysis/reply_phrases.py",
    "core/reasoning.py",
    "core/text.py",
    "publishing/portable/__init__.py",
    "publishing/portable/marking.py",
    "publishing/portable/stills.py",
)
SCRIPTS = {"score.py": "score.py", "inspect_task.py": "inspect_task.py", "lmms_eval/utils.py": "lmms_task.py"}
_OWN_IMPORT = re.compile(r"^from benchside\.(?:analysis|core|publishing\.portable)\b", re.MULTILINE)


def files(name: str, dataset: HubDataset) -> dict[str, bytes]:
    texts = {f"{PACKAGE}/{module.rpartition('/')[2]}": _source(module) for module in PACKAGE_MODULES}
    values = {"task": task_name(name), "stage_titles": json.dumps(_stage_titles(), indent=4)}
    texts |= {path: _filled(script, **values) for path, script in SCRIPTS.items()}
    for split, rows in dataset.rows.items():
        groups = group_names([vars(row) for row in rows])
        for blind in (False, True):
            task = task_name(name, split, blind)
            texts[f"lmms_eval/{task}.yaml"] = _filled(
                "lmms_task.yaml",
                task=task,
                split=split,
                process_docs="without_video" if blind else "with_video",
                group_metrics="\n".join(map(_mean_metric, groups)),
            )
    return {path: text.encode() for path, text in texts.items()}


def task_name(name: str, split: str = "test", blind: bool = False) -> str:
    """What both harnesses call the task."""
    stem = slug(name).strip("_") or "benchmark"
    return stem + ("" if split == "test" else f"_{split}") + ("_blind" if blind else "")


def _stage_titles() -> dict[str, str]:
    """What the scorer prints for each of `group_names`, in the method's order."""
    titles = {}
    for stage in STAGES:
        titles[stage] = title_with_id(stage)
        titles |= {f"{stage}_{kind}": f"  {plain_title(stage)}, {kind}" for kind in (CONTRAST, WRITTEN)}
    return titles


def _mean_metric(name: str) -> str:
    return f"  - {{metric: {json.dumps(name)}, aggregation: mean, higher_is_better: true}}"


def _filled(file: str, **values: str) -> str:
    return Template(_source(f"publishing/portable/{file}")).substitute(values)


def _source(path: str) -> str:
    """A file of this package, with its imports turned to the copies in the published folder."""
    return _OWN_IMPORT.sub(f"from {PACKAGE}", resources_of("benchside").joinpath(path).read_text("utf-8"))
