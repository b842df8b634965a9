import os
import socket
import subprocess

import google.auth
import pytest

from benchside.core.paths import MediaFolder
from benchside_workers.media.probe import probe
from benchside_workers.media.single_file import prepare_file


@pytest.fixture
def loopback_only(monkeypatch, tmp_path):
    """Hide this machine's keys, proxies and `.env`, and fail before any other host is contacted."""
    for name in list(os.environ):
        if (
            name.upper().startswith(("GOOGLE_", "GEMINI_", "OPENAI_", "BENCHSIDE_"))
            or "PROXY" in name.upper()
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("GOOGLE_API_USE_CLIENT_CERTIFICATE", "false")
    monkeypatch.chdir(tmp_path)
    look_up, connect = socket.getaddrinfo, socket.socket.connect

    def checked(host):
        if host != "127.0.0.1":
            pytest.fail(f"The test tried to reach {host}.")
        return host

    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *args, **kw: look_up(checked(host), *args, **kw))
    monkeypatch.setattr(socket.socket, "connect", lambda self, to: connect(self, (checked(to[0]), *to[1:])))
    monkeypatch.setattr(
        google.auth, "default", lambda *_, **__: pytest.fail("Default credentials were sought.")
    )


@pytest.fixture(scope="module")
def media(tmp_path_factory):
    """A prepared recording of 50 seconds, with sound."""
    folder = MediaFolder(tmp_path_factory.mktemp("media"))
    source = folder.path / "source.mp4"
    inputs = ["-f", "lavfi", "-i", "testsrc=size=160x90:rate=2", "-f", "lavfi", "-i", "sine=sample_rate=8000"]
    subprocess.run(["ffmpeg", "-v", "error", *inputs, "-t", "50", "-pix_fmt", "yuv420p", source], check=True)
    prepare_file(source, probe(source, source.name), folder, lambda *_: None)
    return folder
