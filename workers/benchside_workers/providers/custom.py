"""A model behind a Python file of the user's own, in the form that PerceptionComp defines."""

import importlib.util
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchside.core.errors import BenchsideError
from benchside.core.settings import Settings
from benchside.core.wording import applicable
from benchside.prompts.request import Applied, Request
from benchside_workers.media import cuts, whole_videos
from benchside_workers.providers.base import Admit, CallError, Failure, Reply, admit_immediately

ENTRY_POINT = "run_your_model"


class CustomProvider:
    def __init__(self, name: str, settings: Settings) -> None:
        if settings.custom_runner is None:
            raise BenchsideError(
                f"custom:{name} needs its Python file. Set BENCHSIDE_CUSTOM_RUNNER before Benchside starts, "
                "or name the file in a terminal, with `benchside evaluate --custom-runner`."
            )
        self._name, self._file = name, settings.custom_runner
        self._run = _load_entry_point(self._file)
        self._config = str(settings.custom_config) if settings.custom_config else None

    def generate(self, request: Request, admit: Admit = admit_immediately) -> Reply:
        path = None
        if video := request.video:
            path = str(whole_videos.whole_video(video) if video.whole else cuts.clip(video))
        return admit(partial(self._call, path, "\n\n".join(applicable(request.system, request.text))))

    def _call(self, video_path: str | None, prompt: str) -> Reply:
        try:
            text = self._run(video_path, prompt, self._name, custom_config=self._config)
        except (Exception, SystemExit) as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            message = (
                f"{self._file.name} raised {error!r} ({Path(where.filename).name}, line {where.lineno})."
            )
            raise CallError(Failure.REFUSED, message) from error
        if not isinstance(text, str):
            message = (
                f"{ENTRY_POINT} in {self._file.name} returned {type(text).__name__}. It must return text."
            )
            raise CallError(Failure.MISCONFIGURED, message)
        if not text.strip():
            raise CallError(Failure.EMPTY, f"{self._file.name} replied with nothing.")
        return Reply(text, self._name, applied=Applied(temperature=None))


def _load_entry_point(file: Path) -> Callable[..., object]:
    spec = importlib.util.spec_from_file_location("benchside_custom_runner", file)
    if spec is None or spec.loader is None:
        raise BenchsideError(f"{file} is not a Python file. Its name must end in .py.")
    sys.path.append(str(file.parent))  # for the modules beside it
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise BenchsideError(f"{file} could not be loaded: {error!r}.") from error
    run: object = getattr(module, ENTRY_POINT, None)
    if not callable(run):
        raise BenchsideError(
            f"{file} has no function {ENTRY_POINT}(video_path, prompt, model_name, custom_config)."
        )
    return run
