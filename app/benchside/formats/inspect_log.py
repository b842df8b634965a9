"""Reads the replies in a log of Inspect. Its scores are ignored, since it may have had no answers."""

import sys
import zlib
from collections.abc import Iterable, Iterator
from typing import IO, Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from benchside.core.errors import InputError
from benchside.formats.jsonfile import MAX_BYTES, drop_unstorable, skim_json
from benchside.formats.predictions import Prediction, Predictions

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MAX_LOG_BYTES = 2 * 2**30
MAX_UNPACKED_BYTES = 8 * 2**30
MAX_SAMPLES = 200_000
MAX_EPOCHS = 100
SMALLER_LOG = "Run Inspect with --no-log-images, which leaves the pictures out of its log."

_HEADERS = ("header.json", "_journal/start.json")  # only the second is there until the run has ended
_COMPRESSIONS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_DAMAGE = (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, OSError, RuntimeError, ValueError)

_Text = Annotated[str, AfterValidator(drop_unstorable)]
_Tokens = Annotated[int, Field(ge=0, lt=2**31)]
_Epoch = Annotated[int, Field(ge=1, le=MAX_EPOCHS)]


class _Part(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)


class _Content(_Part):
    type: str
    text: _Text = ""


class _Message(_Part):
    content: _Text | list[_Content]

    @property
    def text(self) -> str:
        if isinstance(self.content, str):
            return self.content
        return "\n".join(each.text for each in self.content if each.type == "text")

    @property
    def has_video(self) -> bool:
        return isinstance(self.content, list) and any(
            each.type in ("image", "video") for each in self.content
        )


class _Choice(_Part):
    message: _Message


class _Usage(_Part):
    input_tokens: _Tokens = 0
    output_tokens: _Tokens = 0


class _Output(_Part):
    choices: list[_Choice] = []
    usage: _Usage | None = None
    error: _Text | None = None


class _Error(_Part):
    message: _Text


class _Metadata(_Part):
    options: list[_Text] | None = None


class _Sample(_Part):
    id: _Text
    epoch: _Epoch
    choices: list[_Text] | None = None
    metadata: _Metadata | None = None
    messages: list[_Message] = []
    output: _Output | None = None
    error: _Error | None = None
    invalidation: object = None


class _Config(_Part):
    epochs: _Epoch | None = None
    temperature: Annotated[float, Field(ge=0, le=100)] | None = None


class _Dataset(_Part):
    sample_ids: list[_Text] | None = None


class _Eval(_Part):
    model: _Text
    dataset: _Dataset | None = None
    config: _Config | None = None
    model_generate_config: _Config | None = None


class _Plan(_Part):
    config: _Config | None = None


class _Header(_Part):
    status: str = "started"
    eval: _Eval
    plan: _Plan | None = None


class _JsonLog(_Header):
    samples: list[_Sample] | None = None


_PartT = TypeVar("_PartT", bound=_Part)


def read_json_log(text: str, name: str) -> Predictions:
    log = _parsed(_JsonLog, text, name)
    return _predictions(log, log.samples or [], name)


def read_eval_log(file: IO[bytes], name: str) -> Predictions:
    """Only one sample is in memory at a time."""
    try:
        with zipfile.ZipFile(file) as archive:
            # A sample that was tried again is there twice, and the later one counts.
            parts = {each.filename: each for each in archive.infolist()}
            if not (header := next((parts[each] for each in _HEADERS if each in parts), None)):
                raise InputError(f"{name} is a zip file, but not a log of Inspect. Unpack it first.")
            samples = [each for path, each in parts.items() if _is_sample(path)]
            _check_parts([header, *samples], name)
            log = next(_unpacked(_Header, archive, [header], name))
            return _predictions(log, _unpacked(_Sample, archive, samples, name), name)
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged, or was cut short. Copy it again.") from error


def _is_sample(path: str) -> bool:
    return path.startswith("samples/") and path.endswith(".json")


def _check_parts(parts: list[zipfile.ZipInfo], name: str) -> None:
    """zipfile reads no more of a part than its stated size."""
    sizes = [each.file_size for each in parts]
    if len(parts) > MAX_SAMPLES + 1:
        raise InputError(f"{name} is over the limit of {MAX_SAMPLES:,} samples. Run fewer epochs.")
    if max(sizes) > MAX_BYTES or sum(sizes) > MAX_UNPACKED_BYTES:
        limits = f"{MAX_UNPACKED_BYTES >> 30} GB, or {MAX_BYTES >> 20} MB for one sample"
        raise InputError(f"{name}, once unpacked, is over the limit of {limits}. {SMALLER_LOG}")
    if any(each.compress_type not in _COMPRESSIONS for each in parts):
        raise InputError(f"{name} is not compressed as Inspect does it. Use the log as it was written.")


def _unpacked(
    kind: type[_PartT], archive: zipfile.ZipFile, parts: Iterable[zipfile.ZipInfo], name: str
) -> Iterator[_PartT]:
    for part in parts:
        with archive.open(part) as file:
            yield _parsed(kind, file.read(part.file_size).decode(), f"{name}, {part.filename}")


def _parsed(kind: type[_PartT], text: str, place: str) -> _PartT:
    try:
        return kind.model_validate(skim_json(text, place))
    except ValidationError as error:
        first: Any = error.errors(include_input=False)[0]
        steps = (f"row {step + 1}" if isinstance(step, int) else step for step in first["loc"])
        cause = first["msg"].split(" or instance of ")[0]
        raise InputError(
            f"{', '.join([place, *steps])}: {cause}. Use the log as Inspect wrote it."
        ) from error


def _predictions(log: _Header, samples: Iterable[_Sample], name: str) -> Predictions:
    answers, saw_video = [], set()
    for sample in samples:
        answers.append(_prediction(sample))
        if answers[-1].reply is not None and sample.messages:
            saw_video.add(any(each.has_video for each in sample.messages))
    if not answers:
        raise InputError(f"{name} holds no samples. Let Inspect finish, and run it without --no-log-samples.")
    if len(saw_video) > 1:
        raise InputError(f"{name} has samples with video and samples without. Run each condition on its own.")
    configs = (log.eval.model_generate_config, log.plan and log.plan.config)
    temperatures = (each.temperature for each in configs if each and each.temperature is not None)
    planned_epochs = (log.eval.config and log.eval.config.epochs) or 1
    return Predictions(
        answers,
        model=_without_provider(log.eval.model),
        saw_video=next(iter(saw_video), None),
        temperature=next(temperatures, None),
        epochs=max(planned_epochs, *(each.epoch for each in answers)),
        planned_ids=tuple((log.eval.dataset and log.eval.dataset.sample_ids) or ()),
        is_finished=log.status == "success",
    )


def _prediction(sample: _Sample) -> Prediction:
    """A reply counts even if its sample failed afterwards, as it does when the scorer fails."""
    output = sample.output or _Output()
    usage, reply = output.usage or _Usage(), output.choices[0].message.text if output.choices else None
    error = (sample.error and sample.error.message) or output.error
    if sample.invalidation:
        reply, error = None, "The sample is marked as invalid in the log."
    elif reply is None or (error and not reply.strip()):
        reply, error = None, error or "The log has no reply."
    else:
        error = None
    options = tuple(sample.choices or (sample.metadata and sample.metadata.options) or ())
    return Prediction(sample.id, reply, error, sample.epoch, options, usage.input_tokens, usage.output_tokens)


def _without_provider(model: str) -> str:
    """Inspect writes `provider/model`, or `openai-api/service/model`."""
    return model.split("/", 2 if model.startswith("openai-api/") else 1)[-1]
