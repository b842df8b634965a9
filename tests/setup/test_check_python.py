import pytest

from scripts.check_python import Python, this_python, unmet_need

DEBIAN = Python((3, 11), True, "Linux", "x86_64", (2, 36))
MAC = Python((3, 13), True, "Darwin", "arm64", (14, 0))


@pytest.mark.parametrize(
    ("program", "python"),
    [
        ("Benchside", this_python()),
        ("Benchside", DEBIAN._replace(version=(3, 14), processor="aarch64", system_version=(2, 28))),
        ("Benchside", MAC),
        ("WhisperX", DEBIAN),
        ("WhisperX", MAC),
    ],
)
def test_a_supported_python_is_accepted(program, python):
    assert unmet_need(program, python) is None


@pytest.mark.parametrize(
    ("program", "python", "named"),
    [
        ("Benchside", DEBIAN._replace(version=(3, 10)), "3.11 to 3.14, and this is Python 3.10"),
        ("Benchside", DEBIAN._replace(version=(3, 15)), "3.11 to 3.14, and this is Python 3.15"),
        ("Benchside", DEBIAN._replace(is_standard=False), "standard build of CPython"),
        ("Benchside", DEBIAN._replace(processor="armv7l"), "this is armv7l"),
        ("Benchside", DEBIAN._replace(system_version=(2, 17)), "glibc 2.28 or later, and this one has 2.17"),
        ("Benchside", DEBIAN._replace(system_version=()), "Alpine"),
        ("Benchside", DEBIAN._replace(system="Windows"), "use WSL"),
        ("Benchside", MAC._replace(processor="x86_64"), "Apple silicon"),
        ("Benchside", MAC._replace(system_version=(13, 6)), "macOS 14 or later, and this is macOS 13.6"),
        ("WhisperX", DEBIAN._replace(version=(3, 14)), "3.11 to 3.13"),
        ("WhisperX", DEBIAN._replace(processor="aarch64"), "x86_64 processor on Linux, and this is aarch64"),
    ],
)
def test_an_unsupported_python_or_platform_is_named(program, python, named):
    assert named in unmet_need(program, python)
