import io
from contextlib import redirect_stdout
from http import HTTPStatus
from pathlib import Path
from typing import Any

from huggingface_hub import errors, get_token
from whisperx.diarize import DiarizationPipeline

from benchside.annotation.transcripts.options import Device
from benchside.core.errors import BenchsideError
from benchside.core.settings import get_settings
from benchside.formats.rttm import Turn
from benchside_workers.engine.progress import Progress
from benchside_workers.speech.audio import duration, read
from benchside_workers.speech.whisper import choose_device

TOKEN_ADVICE = "run `.venv-whisperx/bin/hf auth login` or put HF_TOKEN in .env"


def diarize(
    audio: Path, device: Device, *, least: int | None, most: int | None, progress: Progress
) -> list[Turn]:
    turns = _load_pipeline(choose_device(device))(
        read(audio, 0, duration(audio)),
        min_speakers=least,
        max_speakers=most,
        progress_callback=lambda percent: progress("Telling the speakers apart", percent / 100),
    )
    return [Turn(float(turn.start), float(turn.end), turn.speaker) for turn in turns.itertuples()]


def _load_pipeline(device: str) -> Any:
    settings = get_settings()
    name = settings.pyannote_model
    token = settings.hub_token or get_token()
    try:
        with redirect_stdout(io.StringIO()):  # its own advice is for programmers
            return DiarizationPipeline(name, token=token, device=device)
    except (OSError, errors.HFValidationError) as error:
        # The cause is left out because a library's message may quote the token.
        raise BenchsideError(
            f"The transcript is kept, but has no speakers yet. {_remedy(name, error, bool(token))} "
            "Then retry, which only finds the speakers."
        ) from None


def _remedy(name: str, error: Exception, has_token: bool) -> str:
    terms = f"the terms at https://huggingface.co/{name}"
    response = getattr(error, "response", None)
    if response is None:
        response = getattr(error.__cause__, "response", None)
    status = getattr(response, "status_code", None)
    if status not in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return (
            f"{name} could not be fetched: check the network, or set BENCHSIDE_PYANNOTE_MODEL to its folder."
        )
    if not has_token:
        return f"pyannote needs a Hugging Face token. Accept {terms}, and {TOKEN_ADVICE}."
    if status == HTTPStatus.UNAUTHORIZED:
        return f"Hugging Face refused the token. Make a new one, and {TOKEN_ADVICE}."
    return f"Accept {terms} with the token’s account, and check that the token may read gated models."
