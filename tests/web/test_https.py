"""The documented set-up, with Caddy itself in front."""

import os
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import pytest

from benchside.db.tables import FailedSignIn
from tests.support.processes import Server, eventually
from tests.support.world import PASSWORD, rows

CADDYFILE = Path(__file__).parents[2] / "deploy" / "Caddyfile"
# What keeps the test's Caddy to one loopback port and its own folder.
CONFINED = "{\nadmin off\ndefault_bind 127.0.0.1\nauto_https disable_redirects\nskip_install_trust\n}\n"


@contextmanager
def behind_caddy(server, folder):
    """Yields a colleague's browser, which trusts the certificate that Caddy makes."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        site = f"localhost:{listener.getsockname()[1]}"
    (folder / "Caddyfile").write_text(CONFINED + CADDYFILE.read_text())
    own = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(folder))
    settings = os.environ | own | {"SITE": site, "UPSTREAMS": f"127.0.0.1:{server.port}"}

    def connect():
        with suppress(OSError, httpx2.TransportError):
            trust = ssl.create_default_context(cafile=folder / "caddy/pki/authorities/local/root.crt")
            client = httpx2.Client(
                base_url=f"https://{site}", headers={"Origin": f"https://{site}"}, verify=trust
            )
            return client.get("/healthz").is_success and client

    with subprocess.Popen(["caddy", "run"], cwd=folder, env=settings) as caddy:
        try:
            yield eventually(connect)
        finally:
            caddy.kill()


@pytest.mark.skipif(not shutil.which("caddy"), reason="needs Caddy, which .ci/run installs")
def test_behind_the_proxy_cookies_are_secure_and_links_are_https(world, tmp_path):
    with Server("--queues", "none") as server, behind_caddy(server, tmp_path) as laptop:
        form = {"name": "Owner", "password": PASSWORD}
        laptop.post("/sign-in", data=form | {"password": "a guess"}, headers={"X-Forwarded-For": "192.0.2.1"})
        assert [each.address for each in rows(FailedSignIn)] == ["127.0.0.1"]
        assert "; Secure" in laptop.post("/sign-in", data=form).headers["set-cookie"]
        invited = laptop.post(f"/projects/{world.project.id}/invitations", data={"role": "annotator"})
        assert f"https://localhost:{laptop.base_url.port}/welcome/" in invited.text
