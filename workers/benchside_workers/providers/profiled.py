"""Holds every request to a profile's limits, whichever provider it goes to."""

from collections.abc import Callable, Collection
from dataclasses import replace

from benchside.core.profiles import Profile
from benchside.prompts.request import Applied, Request, Video
from benchside.prompts.sampling import spread
from benchside_workers.providers.base import Admit, Provider, Reply, Uploading, admit_immediately


class ProfiledProvider:
    def __init__(self, provider: Provider, profile: Profile) -> None:
        self._provider, self._profile = provider, profile

    def generate(self, request: Request, admit: Admit = admit_immediately) -> Reply:
        profile = self._profile
        video = request.video and _with_at_most(profile.max_images, request.video)
        fitted = replace(
            request,
            video=video,
            max_output_tokens=request.max_output_tokens or profile.max_output_tokens,
            thinking=request.thinking or profile.thinking,
        )

        def with_frames(send: Callable[[], Reply]) -> Reply:
            reply = send()
            applied = reply.applied or Applied(request.temperature)
            if video and video != request.video and applied.frames is None:
                return replace(reply, applied=replace(applied, frames=video.frames))
            return reply

        return self._provider.generate(fitted, lambda send: admit(lambda: with_frames(send)))

    def delete_uploads(self, recording_ids: Collection[str]) -> None:
        if isinstance(self._provider, Uploading):
            self._provider.delete_uploads(recording_ids)


def _with_at_most(frames: int | None, video: Video) -> Video | None:
    if frames == 0:
        return None
    if frames is None or video.frames <= frames:
        return video
    return replace(video, frames=frames, times=tuple(spread(video.times, frames)))
