import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from benchside.core.errors import BenchsideError, InputError
from benchside.core.settings import get_settings
from benchside_workers.checkpoints.download import Download, in_words
from benchside_workers.engine.progress import Progress

Convert = Callable[[Path, Path, Progress], None]
Check = Callable[[Path], object]

_READY = "model.bin"
_RAW = "model*.safetensors"
_DESCRIPTIONS = ("config.json", "generation_config.json", "vocabulary.json", "vocabulary.txt")
_COMPANIONS = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja", "preprocessor_config.json")


def converted_model(
    name: str, convert: Convert, progress: Progress, *, check: Check = lambda _: None
) -> Path:
    """The folder of the CTranslate2 form of a Hugging Face id or local folder, made on first use.

    `convert(source, out, progress)` fills the empty folder `out`; the tokenizer and preprocessor files are
    then copied beside its work. `check(source)` may refuse a model before its weights are downloaded.
    """
    local = Path(name.replace("~", str(Path.home()), 1) if name.startswith("~/") else name)
    if not name.strip():
        raise InputError("The model's name is empty. Name a folder, or a model on huggingface.co.")
    try:
        if (local / _READY).is_file():
            return local.absolute()
        target = get_settings().cache / "models" / _folder_name(name, local)
        if not target.is_dir():
            with _locked(target, name, progress), _scratch(target) as scratch:
                if not target.is_dir():
                    source = local if local.is_dir() else _download(name, scratch / "source", check, progress)
                    _convert(source, scratch / "out", convert, progress).rename(target)
    except OSError as error:
        raise BenchsideError(
            f"Could not store {name} in {get_settings().cache}: {error.strerror or error}. "
            "Make room there, or set BENCHSIDE_CACHE to another folder, and try again."
        ) from error
    return target


def _folder_name(name: str, local: Path) -> str:
    """A local model is known by its files' dates too, so that one that is retrained is converted again."""
    identity = name
    if local.is_dir():
        files = sorted(local / file for file in _needed(name, [path.name for path in local.iterdir()]))
        identity = repr([(str(file.resolve()), file.stat().st_mtime_ns) for file in files])
        name = local.resolve().name
    readable = re.sub(r"\W+", "-", name)[-80:]
    return f"{readable}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"


def _needed(name: str, files: list[str]) -> list[str]:
    weights = [file for file in files if fnmatch(file, _READY if _READY in files else _RAW)]
    if not weights or "config.json" not in files:
        raise InputError(
            f"{name} is not a model that Benchside can use: it needs config.json, and either "
            "model.safetensors or a CTranslate2 model.bin. Choose another."
        )
    return [file for file in files if file in _DESCRIPTIONS + _COMPANIONS] + weights


@contextmanager
def _locked(target: Path, name: str, progress: Progress) -> Iterator[None]:
    target.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(target.with_suffix(".lock"), timeout=0.5)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            progress(f"Waiting for another job that is fetching {name}", None)
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _scratch(target: Path) -> Iterator[Path]:
    """Its name is fixed, so that what a killed process left is cleared by the next."""
    folder = target.with_suffix(".partial")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _download(hub_id: str, folder: Path, check: Check, progress: Progress) -> Path:
    folder.mkdir()
    progress(f"Looking up {hub_id}", None)
    download = Download(hub_id, partial(_needed, hub_id), progress)
    raw_weights = [name for name in download.files if fnmatch(name, _RAW)]
    _require_room(hub_id, folder, download.size * (2 if raw_weights else 1))
    for name in download.files:
        if raw_weights and name == raw_weights[0]:
            check(folder)
        download.fetch(name, folder)
    return folder


def _require_room(hub_id: str, folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise BenchsideError(
            f"Setting up {hub_id} needs {in_words(needed)}, but {get_settings().cache} has {in_words(free)} "
            "free. Make room there, or set BENCHSIDE_CACHE to another folder, and try again."
        )


def _convert(source: Path, out: Path, convert: Convert, progress: Progress) -> Path:
    if (source / _READY).is_file():
        return source
    out.mkdir()
    convert(source, out, progress)
    for name in _COMPANIONS:
        if (source / name).is_file() and not (out / name).exists():
            shutil.copyfile(source / name, out / name)
    return out
