"""The real scripts, pip and uv, in a small checkout whose packages come from an index on loopback."""

import os
import shutil
import ssl
import subprocess
import sys
import threading
from base64 import b64encode
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from zipfile import ZipFile

import pytest

from scripts.uv_install import pip_settings, uv_variables

ROOT = Path(__file__).parents[2]
LOGIN = "lab:secret"


class PrivateIndex(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.headers["Authorization"] == f"Basic {b64encode(LOGIN.encode()).decode()}":
            super().do_GET()
        else:
            self.send_error(401)


def write_wheel(folder):
    folder.mkdir(parents=True)
    files = {
        "pipette.py": "VOLUME = 25",
        "pipette-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: pipette\nVersion: 1\n",
        "pipette-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files["pipette-1.dist-info/RECORD"] = "".join(f"{name},,\n" for name in files)
    with ZipFile(folder / "pipette-1-py3-none-any.whl", "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)


@pytest.fixture
def pip_config(tmp_path):
    """Names an index that needs a password, and the certificate that only it uses."""
    write_wheel(tmp_path / "index" / "pipette")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -nodes -newkey rsa:2048 -subj /CN=index -addext subjectAltName=IP:127.0.0.1"
    request += " -addext basicConstraints=critical,CA:FALSE"
    subprocess.run(["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PrivateIndex, directory=tmp_path / "index")) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        config = tmp_path / "pip.conf"
        config.write_text(
            f"[global]\nindex-url = https://{LOGIN}@127.0.0.1:{server.server_port}\ncert = {certificate}\n"
            f"find-links = {tmp_path / 'missing'}\n"
        )
        yield config
        server.shutdown()


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "my checkout"
    shutil.copytree(ROOT / "scripts", folder / "scripts", ignore=shutil.ignore_patterns("make_demo"))
    (folder / "requirements").mkdir()
    shutil.copy(ROOT / "requirements" / "uv.txt", folder / "requirements")
    (folder / "requirements" / "small.txt").write_text("pipette==1\n")
    (folder / "pyproject.toml").touch()
    return folder


def shell(checkout, commands, environment=os.environ):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return subprocess.run(
        ["bash", "-euo", "pipefail", "-c", f"source scripts/setup; {commands}"],
        cwd=checkout,
        env={**environment, "PATH": path},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ).stdout


@pytest.mark.slow
def test_an_environment_is_made_kept_mended_and_made_again(checkout, pip_config, tmp_path):
    (checkout / ".venv" / "bin").mkdir(parents=True)
    (checkout / ".venv" / "bin" / "python").symlink_to(tmp_path / "removed")
    assert "again, because its Python is missing" in shell(checkout, "make_venv; install_uv")

    only_pip = {"PIP_CONFIG_FILE": str(pip_config), "UV_CACHE_DIR": str(tmp_path / "cache")}
    install = (
        "install_packages small.txt --no-compile-bytecode; .venv/bin/python -c 'import pipette; print(25)'"
    )
    assert shell(checkout, install, only_pip).endswith("small.txt.\n25\n")
    assert shell(checkout, install, only_pip) == "25\n"

    next(checkout.glob(".venv/lib/*/site-packages/pipette.py")).unlink()
    (checkout / ".venv" / "installed-small.txt").write_text("unfinished\n")
    assert shell(checkout, install, only_pip).endswith("small.txt.\n25\n")

    moved = checkout.rename(tmp_path / "moved")
    assert shell(moved, "venv_fault") == "it was made in another folder\n"


def test_an_environment_without_pip_is_half_made(checkout):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", checkout / ".venv"], check=True)
    assert "half made" in shell(checkout, "venv_fault")


def test_without_a_supported_python_the_reason_is_given_and_nothing_is_removed(checkout):
    check = checkout / "scripts" / "check_python.py"
    check.write_text(check.read_text().replace("((3, 11), (3, 14))", "((3, 1), (3, 2))"))
    (checkout / ".venv").mkdir()
    said = shell(checkout, "set_up small.txt")
    assert (
        f"python3: Benchside needs Python 3.1 to 3.2, and this is Python 3.{sys.version_info.minor}." in said
    )
    assert "network" not in said
    assert (checkout / ".venv").exists()


def test_pips_variables_win_over_its_install_section_and_that_over_the_global_one(tmp_path, monkeypatch):
    config = tmp_path / "pip.conf"
    config.write_text(
        "[install]\nindex-url = https://install.test\ntimeout = 5\n"
        "[global]\nindex-url = https://global.test\ntrusted-host =\n  a.test\n  b.test\nproxy = http://proxy.test\n"
    )
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", str(config))
    monkeypatch.setenv("PIP_DEFAULT_TIMEOUT", "90.0")
    expected = {
        "UV_INDEX_URL": "https://install.test",
        "UV_INSECURE_HOST": "a.test b.test",
        "UV_HTTP_TIMEOUT": "90",
        "HTTPS_PROXY": "http://proxy.test",
    }
    assert expected.items() <= uv_variables(pip_settings()).items()
