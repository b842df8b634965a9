"""The true cause of an OpenAI-compatible server's error. Servers share statuses, so the wording decides."""

import re
from dataclasses import dataclass

import openai

from benchside.core.profiles import variable_of
from benchside_workers.providers import hosted
from benchside_workers.providers.base import CallError, Failure

LOADING_SECONDS = 30

_NO_CREDIT = re.compile(
    r"insufficient.(?:quota|credit|balance|funds)|exceeded your current quota|billing.hard.limit"
    r"|credit.balance|spend(?:ing)? (?:cap|limit)|credits are depleted|budget.(?:has been )?exceeded",
    re.I,
)
_DAILY_QUOTA = re.compile(r"per.?day|daily (?:\w+ )?(?:limit|quota)", re.I)
_TOO_LARGE = re.compile(r"request too large", re.I)
_OVERFLOW = re.compile(r"context.(?:size|length|window)|maximum model length|prompt is too long", re.I)
_TOO_MANY_PICTURES = re.compile(
    r"too many (?:\w+ )?images|(?:max\w*|up to|at most|more than) (?:\w+ ){0,3}[1-9]\d* images?"
    r"|max\w* (?:number )?of images|number of images.*exceed|(?:one|single) image|multiple images",
    re.I,
)
_NO_VISION = re.compile(
    r"(?=.*(?:image|vision|multi-?modal))(?=.*(?:support|not a multi|mmproj))|.*at most 0 image", re.I | re.S
)
_BAD_PICTURE = re.compile(r"unsupported image\b(?! input)|image (?:format|size)|valid image", re.I)
_NO_VIDEO = re.compile(
    r"unsupported content|invalid message format|invalid value.*video|at most 0 video"
    r"|video.*(?:support|unknown)|(?:support|unknown).*video",
    re.I | re.S,
)
_NO_THINKING = re.compile(r"reasoning.effort|support thinking|think value", re.I)
_UNSUPPORTED = re.compile(r"support|deprecated|only (?:\w+ ){0,3}(?:allowed|default)", re.I)


@dataclass(frozen=True)
class Sent:
    """What a failed request held. An error can only be about something that was sent."""

    pictures: int
    video: bool
    thinking: bool


def refuses(error: openai.APIStatusError, parameter: str) -> bool:
    """Proxies pass on the message, but not always `param`."""
    detail = _detail(error)
    return error.status_code in (400, 422) and parameter in detail and bool(_UNSUPPORTED.search(detail))


def call_error(
    server: hosted.ServerErrors, error: openai.APIStatusError, sent: Sent, profile: str
) -> CallError:
    """`profile` is the name of the model's profile, if it has one."""
    status, detail = error.status_code, _detail(error)
    said = f"{error.type} {error.code} {detail}"
    if cause := _quota_cause(status, said) or _request_cause(status, said, sent, profile):
        failure, what, remedy = cause
        return server.error(failure, what, detail, remedy=remedy)
    if error.code in ("content_filter", "content_policy_violation", "invalid_prompt"):
        return server.error(Failure.BLOCKED, "blocked the request", detail)
    if status == 503 and "loading model" in detail.lower():
        return server.error(Failure.UNAVAILABLE, "is still loading its model", retry_after=LOADING_SECONDS)
    failure = Failure.MISCONFIGURED if error.code == "model_not_found" else hosted.failure_of_status(status)
    delay = hosted.seconds_to_wait(error.response.headers.get("retry-after"))
    return server.error(failure, f"answered with error {status}", detail, retry_after=delay)


def _quota_cause(status: int, said: str) -> tuple[Failure, str, str | None] | None:
    if status in (413, 429) and _TOO_LARGE.search(said):
        remedy = "Waiting will not help. Send fewer frames or less text, or move the key to a higher tier."
        return Failure.REFUSED, "allows this key fewer tokens at a time than the request has", remedy
    # Gemini's compatible address opens even a limit for the minute with "exceeded your current quota".
    if status in (400, 402, 403, 429) and _NO_CREDIT.search(said) and "retry in" not in said:
        return Failure.QUOTA_SPENT, "has no credit left", None
    if status == 429 and _DAILY_QUOTA.search(said):
        return Failure.QUOTA_SPENT, "has used up its daily quota", None
    return None


def _request_cause(status: int, said: str, sent: Sent, profile: str) -> tuple[Failure, str, str] | None:
    if status not in (400, 404, 413, 415, 422, 500):
        return None
    max_images = variable_of(profile, "max_images") if profile else "MAX_IMAGES in a model profile"
    if sent.pictures > 1 and _TOO_MANY_PICTURES.search(said):
        remedy = f"Set {max_images} to the most that it takes, or evaluate with fewer frames."
        return Failure.REFUSED, f"takes fewer than {sent.pictures} pictures in a request", remedy
    if _OVERFLOW.search(said):
        remedy = "Send fewer frames or less text, or start the server with a larger context."
        return Failure.REFUSED, "has too small a context for this request", remedy
    if sent.video and _NO_VIDEO.search(said):
        remedy = f"Remove {variable_of(profile, 'video')}, and it will be sent frames."
        return Failure.MISCONFIGURED, "takes no video", remedy
    if sent.pictures and _NO_VISION.match(said) and not _BAD_PICTURE.search(said):
        setting = f"{max_images}=0" if profile else "BENCHSIDE_OPENAI_VISION=false"
        return Failure.MISCONFIGURED, "takes no pictures", f"Choose a model that sees, or set {setting}."
    if sent.thinking and _NO_THINKING.search(said):
        remedy = f"Change or remove {variable_of(profile or 'NAME', 'thinking')}."
        return Failure.MISCONFIGURED, "does not take this thinking level", remedy
    return None


def _detail(error: openai.APIStatusError) -> str:
    body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
    return str(body or "")
