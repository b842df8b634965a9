"""A home that a fixture fills once, for several tests to copy or read."""

import shutil
from contextlib import contextmanager

import pytest

from benchside.core.settings import get_settings
from benchside.db import engine


@contextmanager
def home_in(folder, empty_home):
    """Work in `folder`, with a new home on SQLite. It gives the patch, for further variables."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("BENCHSIDE_HOME", str(shutil.copytree(empty_home, folder / "home")))
        patch.setenv("BENCHSIDE_DATABASE_URL", "")
        patch.setenv("BENCHSIDE_SENTENCE_MODEL", "none")
        get_settings.cache_clear()
        yield patch
        engine().dispose()
    get_settings.cache_clear()
