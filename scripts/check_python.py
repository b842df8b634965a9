"""Exits with the reason if the locked packages have no build for this Python or this platform.

Usage: check_python.py Benchside|WhisperX. Old Pythons must be able to run this, so its syntax is 3.6's.
"""

# ruff: noqa: UP006, UP035, UP045

import platform
import sys
import sysconfig
from typing import NamedTuple, Optional, Tuple

Version = Tuple[int, ...]

# The wheels of onnxruntime set Benchside's limits, and those of torchcodec set WhisperX's.
PYTHONS = {"Benchside": ((3, 11), (3, 14)), "WhisperX": ((3, 11), (3, 13))}
LINUX_PROCESSORS = {"Benchside": ("x86_64", "aarch64"), "WhisperX": ("x86_64",)}
OLDEST_GLIBC = (2, 28)
OLDEST_MACOS = (14,)


class Python(NamedTuple):
    version: Version
    is_standard: bool  # CPython, and not its free-threaded build
    system: str
    processor: str
    system_version: Version  # of macOS or of glibc; empty on a Linux without glibc


def this_python() -> Python:
    release = platform.mac_ver()[0] or platform.libc_ver()[1]
    is_musl = "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "")
    return Python(
        version=sys.version_info[:2],
        is_standard=sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED"),
        system=platform.system(),
        processor=platform.machine(),
        system_version=() if is_musl else tuple(int(part) for part in release.split(".")[:2] if part),
    )


def unmet_need(program: str, python: Python) -> Optional[str]:
    oldest, newest = PYTHONS[program]
    if not oldest <= python.version <= newest:
        return f"Python {dotted(oldest)} to {dotted(newest)}, and this is Python {dotted(python.version)}"
    if not python.is_standard:
        return "the standard build of CPython, and this is PyPy, a free-threaded build or the like"
    if python.system == "Darwin":
        return unmet_on_macos(python)
    if python.system == "Linux":
        return unmet_on_linux(python, LINUX_PROCESSORS[program])
    return f"Linux or macOS, and this is {python.system}. On Windows, use WSL"


def unmet_on_macos(python: Python) -> Optional[str]:
    if python.processor != "arm64":
        return "a Mac with Apple silicon, and this Python runs on Intel or under Rosetta"
    if python.system_version < OLDEST_MACOS:
        return f"macOS {dotted(OLDEST_MACOS)} or later, and this is macOS {dotted(python.system_version)}"
    return None


def unmet_on_linux(python: Python, processors: Tuple[str, ...]) -> Optional[str]:
    if python.processor not in processors:
        return f"an {' or '.join(processors)} processor on Linux, and this is {python.processor}"
    if python.system_version < OLDEST_GLIBC:
        found = dotted(python.system_version) or "another C library, as Alpine does"
        return f"a Linux with glibc {dotted(OLDEST_GLIBC)} or later, and this one has {found}"
    return None


def dotted(version: Version) -> str:
    return ".".join(map(str, version))


if __name__ == "__main__":
    need = unmet_need(sys.argv[1], this_python())
    sys.exit(need and f"{sys.argv[1]} needs {need}.")
