from benchside.core.profiles import variable_of
from benchside.core.settings import get_settings


def define(monkeypatch, name, **settings):
    """Set a profile's variables, as its owner would before a restart. None removes one."""
    for field, value in settings.items():
        if value is None:
            monkeypatch.delenv(variable_of(name, field))
        else:
            monkeypatch.setenv(variable_of(name, field), str(value))
    get_settings.cache_clear()
