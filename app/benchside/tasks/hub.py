"""The task of a data set that Benchside published. Each row brings its own prompt, video and frame times."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

from benchside.analysis.checks import BENCHMARK_CHECKS
from benchside.analysis.scoring import Outcome
from benchside.core.errors import InputError
from benchside.formats.conditions import BLIND, VIDEO_ONLY, Condition
from benchside.prompts.answer_requests import AskedItem, RequestContext, choices_text
from benchside.prompts.request import Request, Video
from benchside.prompts.sampling import Focus, spread
from benchside.tasks.base import Task


@dataclass(frozen=True)
class PublishedRequest:
    """How a row was published. Its revision's `extra` holds this."""

    prompt: str
    question: str
    choices: dict[str, str]
    video: str  # its path in the folder
    frame_times: list[float]

    @classmethod
    def of(cls, extra: Mapping[str, Any]) -> Self:
        return cls(**extra["published"])

    @property
    def as_extra(self) -> dict[str, Any]:
        return {"published": asdict(self)}

    def text_for(self, item: AskedItem) -> str:
        """The prompt stays as it is, unless the item has been edited or its options are rotated."""
        options = choices_text(self.choices)
        if options not in self.prompt and item.choices != self.choices:
            raise InputError(f"The prompt for “{self.question}” lacks its options, so they cannot change.")
        parts = (part.replace(self.question, item.question) for part in self.prompt.split(options))
        return choices_text(item.choices).join(parts)


class HubTask(Task):
    name = "hub"
    title = "Published data set"
    templates = ()
    conditions: ClassVar[Mapping[Condition, str]] = {
        VIDEO_ONLY: "The silent video",
        BLIND: "The question alone",
    }
    delivery_fields = frozenset({"cache"})
    checks = BENCHMARK_CHECKS
    exportable = False
    is_published = True

    def condition_for(self, flags: Condition) -> Condition:
        return without_text(flags)

    def request(self, context: RequestContext, item: AskedItem) -> Request:
        published = PublishedRequest.of(item.extra)
        return Request(
            published.text_for(item),
            video=None if context.condition.no_video else _video(context, published),
            letters="".join(item.choices),
            temperature=context.temperature,
        )


class HiddenHubTask(HubTask):
    """An item must have an answer, so its first option is stored as that. Nothing is marked against it."""

    name = "hub-hidden"
    title = "Published data set with hidden answers"
    has_answers = False

    def mark(self, reply: str, choices: Mapping[str, str], correct: str) -> tuple[str | None, Outcome | None]:
        return self.read(reply, choices), None


def without_text(flags: Condition) -> Condition:
    """The condition that the flags amount to, where a data set has videos but no text about them."""
    if flags.checked() == BLIND:
        return BLIND
    if set(flags.flags) - {"only_video", "no_text"}:
        raise InputError(
            f"The condition “{flags.title}” needs text about the recording, and this data set has none. "
            "Evaluate with only the video, or blind, with no video and no text."
        )
    return VIDEO_ONLY


def _video(context: RequestContext, published: PublishedRequest) -> Video:
    media, file = context.material.media, context.material.published.get(published.video)
    if not (media and file):
        raise InputError(
            f"{published.video} is missing. Name its data set's folder in a terminal, with "
            "`benchside evaluate --dataset`, or evaluate blind, with no video and no text."
        )
    if not media.is_plain:
        raise InputError(
            f"{published.video} can only be sent as it was published, but its recording has an excluded "
            "stretch or another view. Undo that, or evaluate it blind."
        )
    return Video(
        media,
        0,
        file.duration,
        whole=not published.video.startswith("clips/"),
        frames=context.delivery.frames,
        cached=context.delivery.cache,
        focus=Focus(),
        times=tuple(spread(published.frame_times, context.delivery.frames)),
        published=file.path,
    )
