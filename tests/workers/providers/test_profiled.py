import pytest

from benchside.core.profiles import Profile
from benchside.core.settings import Settings
from benchside.prompts.request import Request, Video
from benchside.prompts.sampling import Focus
from benchside.prompts.view import View
from benchside_workers.providers.openai_compatible import OpenAIProvider
from benchside_workers.providers.profiled import ProfiledProvider
from tests.standins.openai import OpenAIStandIn

pytestmark = pytest.mark.usefixtures("loopback_only")


def ask(shown, **limits):
    """Returns the request that arrived, and the reply as the call log would be given it."""
    admitted = []
    with OpenAIStandIn() as server:
        profile = Profile(model="openai:m", base_url=server.url, **limits)
        provider = ProfiledProvider(OpenAIProvider("m", Settings(profiles={"box": profile}), "box"), profile)
        provider.generate(Request("Why?", video=shown), lambda send: admitted.append(send()))
    return server.requests[0], admitted[0]


def test_frames_past_the_limit_are_thinned_over_the_whole_stretch_and_recorded(media):
    focused = Video(
        View.plain(media), 0, 40, focus=Focus(resolution=160, fps=1), times=tuple(range(0, 40, 5))
    )
    for video, times in [(Video(View.plain(media), 0, 40), (10, 30)), (focused, (10, 30))]:
        sent, reply = ask(video, max_images=2)
        assert sent.text.splitlines() == [*(f"Frame at {time}s:" for time in times), "Why?"]
        assert reply.applied.frames == 2


def test_a_request_for_stills_gets_them_even_where_video_is_taken(media):
    sent, reply = ask(Video(View.plain(media), 0, 3, as_frames=True), video="video_url")
    assert (len(sent.images), reply.applied.frames) == (3, None)
