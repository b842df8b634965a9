"""Runs `uv pip install` in this environment with the user's pip settings, which uv does not read itself."""

import ast
import os
import subprocess
import sys
from pathlib import Path

# These go in variables because an address may hold a password, and anyone can list a process's arguments.
VARIABLES = {
    "index-url": "UV_INDEX_URL",
    "extra-index-url": "UV_EXTRA_INDEX_URL",
    "trusted-host": "UV_INSECURE_HOST",
    "constraint": "UV_CONSTRAINT",
    "cert": "SSL_CERT_FILE",
    "client-cert": "SSL_CLIENT_CERT",
}
# pip looks in every index, and trusts the system's certificates. By default uv does neither.
LIKE_PIP = {"UV_INDEX_STRATEGY": "unsafe-best-match", "UV_SYSTEM_CERTS": "true"}


def pip_settings() -> dict[str, str]:
    listing = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    entries = [line.split("=", 1) for line in listing.splitlines()]
    settings = {}
    for section in ("global.", "install.", ":env:."):  # the later one wins
        for key, value in entries:
            if key.startswith(section) and (text := ast.literal_eval(value).strip()):
                settings[key.removeprefix(section).replace("default-timeout", "timeout")] = text
    return settings


def uv_variables(pip: dict[str, str]) -> dict[str, str]:
    if bundle := os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE"):
        pip = {"cert": bundle} | pip
    variables = {
        variable: os.path.expanduser(" ".join(pip[name].split()))  # noqa: PTH111, as Path would change a URL
        for name, variable in VARIABLES.items()
        if name in pip
    }
    if links := [link for link in pip.get("find-links", "").split() if is_there(link)]:
        variables["UV_FIND_LINKS"] = ",".join(links)
    if proxy := pip.get("proxy"):
        variables |= {"HTTP_PROXY": proxy, "HTTPS_PROXY": proxy}
    if timeout := pip.get("timeout"):
        variables["UV_HTTP_TIMEOUT"] = str(round(float(timeout)))
    if pip.get("keyring-provider") in ("import", "subprocess"):
        variables["UV_KEYRING_PROVIDER"] = "subprocess"
    return variables


def is_there(link: str) -> bool:
    """pip passes over a missing folder, where uv would stop."""
    return link.startswith(("http:", "https:")) or Path(link.removeprefix("file://")).exists()


def main() -> None:
    pip = pip_settings()
    command = [Path(sys.executable).with_name("uv"), "pip", "install", "--python", sys.executable]
    if pip.get("no-index", "").lower() in ("1", "true", "yes", "on"):
        command.append("--no-index")
    set_for_uv = {name: value for name, value in os.environ.items() if name.startswith("UV_")}
    os.execve(command[0], command + sys.argv[1:], LIKE_PIP | os.environ | uv_variables(pip) | set_for_uv)


if __name__ == "__main__":
    main()
