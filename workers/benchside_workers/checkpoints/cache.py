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
from benchside_workers.checkpoints.download import Download, format_size
from benchside_workers.engine.progress import Progress

Convert = Callable[[Path, Path, Progress], None]
Check = Callable[[Path], object]

_CONVERTED_WEIGHTS = "model.bin"
_SOURCE_WEIGHTS = "model*.safetensors"
_CONFIG_FILES = ("config.json", "generation_config.json", "vocabulary.json", "vocabulary.txt")
_COPIED_FILES = ("tokenizer.json", "tokenizer_config.json", "chat_template.jinja", "preprocessor_config.json")
_MAKE_ROOM = "Make room there, or set BENCHSIDE_CACHE to another folder, and try again."


def converted_model(
    name: str, convert: Convert, progress: Progress, *, check: Check = lambda _: None
) -> Path:
    """The folder of the CTranslate2 form of a Hugging Face id or local folder, made on first use.

    `convert(source, out, progress)` fills the empty folder `out`; the tokenizer and preprocessor files are
    then copied there too. `check(source)` may refuse a model before its weights are downloaded.
    """
    local = Path(name.replace("~", str(Path.home()), 1) if name.startswith("~/") else name)
    if not name.strip():
        raise InputError("The model's name is empty. Name a folder, or a model on huggingface.co.")
    if (local / _CONVERTED_WEIGHTS).is_file():
        return local.absolute()

    def make(scratch: Path) -> Path:
        source = local if local.is_dir() else _download(name, scratch / "source", check, progress)
        return _convert(source, scratch / "out", convert, progress)

    return _cached(name, local, make, progress)


def downloaded_files(name: str, files: list[str], progress: Progress) -> Path:
    """The folder that holds these files of a Hugging Face id or local folder, fetched on first use."""
    local = Path(name).expanduser()

    def make(scratch: Path) -> Path:
        download = Download(name, lambda _: files, progress)
        for file in files:
            (scratch / "out" / file).parent.mkdir(parents=True, exist_ok=True)
            download.fetch(file, scratch / "out")
        return scratch / "out"

    return local if local.is_dir() else _cached(name, local, make, progress)


def _cached(name: str, local: Path, make: Callable[[Path], Path], progress: Progress) -> Path:
    """`make` is given a scratch folder, and returns the finished folder within it."""
    try:
        target = get_settings().cache / "models" / _folder_name(name, local)
        if not target.is_dir():
            with _locked(target, name, progress), _scratch_folder(target) as scratch:
                if not target.is_dir():
                    make(scratch).rename(target)
    except OSError as error:
        raise BenchsideError(
            f"Could not store {name} in {get_settings().cache}: {error.strerror or error}. {_MAKE_ROOM}"
        ) from error
    return target


def _folder_name(name: str, local: Path) -> str:
    """A local model's name includes its files' dates, so that it is converted again once retrained."""
    identity = name
    if local.is_dir():
        files = sorted(local / file for file in _needed_files(name, [path.name for path in local.iterdir()]))
        identity = repr([(str(file.resolve()), file.stat().st_mtime_ns) for file in files])
        name = local.resolve().name
    readable = re.sub(r"\W+", "-", name)[-80:]
    return f"{readable}-{hashlib.sha256(identity.encode()).hexdigest()[:8]}"


def _needed_files(name: str, files: list[str]) -> list[str]:
    weights = [
        file
        for file in files
        if fnmatch(file, _CONVERTED_WEIGHTS if _CONVERTED_WEIGHTS in files else _SOURCE_WEIGHTS)
    ]
    if not weights or "config.json" not in files:
        raise InputError(
            f"{name} is not a model that Benchside can use: it needs config.json, and either "
            "model.safetensors or a CTranslate2 model.bin. Choose another."
        )
    return [file for file in files if file in _CONFIG_FILES + _COPIED_FILES] + weights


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
def _scratch_folder(target: Path) -> Iterator[Path]:
    """The name is fixed, so that the next try clears whatever a killed process left."""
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
    download = Download(hub_id, partial(_needed_files, hub_id), progress)
    to_convert = [name for name in download.file_sizes if fnmatch(name, _SOURCE_WEIGHTS)]
    _require_disk_space(hub_id, folder, download.size * (2 if to_convert else 1))
    for name in download.file_sizes:
        if to_convert and name == to_convert[0]:
            check(folder)
        download.fetch(name, folder)
    return folder


def _require_disk_space(hub_id: str, folder: Path, needed: int) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise BenchsideError(
            f"Setting up {hub_id} needs {format_size(needed)}, but {get_settings().cache} has "
            f"{format_size(free)} free. {_MAKE_ROOM}"
        )


def _convert(source: Path, out: Path, convert: Convert, progress: Progress) -> Path:
    if (source / _CONVERTED_WEIGHTS).is_file():
        return source
    out.mkdir()
    convert(source, out, progress)
    for name in _COPIED_FILES:
        if (source / name).is_file() and not (out / name).exists():
            shutil.copyfile(source / name, out / name)
    return out
