import pytest

from tests.support.processes import benchside


@pytest.mark.parametrize("name", ["audit", "convert", "doctor", "fetch", "judge", "user"])
def test_a_command_loads_without_the_others(name):
    """Elsewhere these are forked with everything imported, which would hide a circular import."""
    assert f"Usage: benchside {name}" in benchside(name, "--help", cold=True).stdout
