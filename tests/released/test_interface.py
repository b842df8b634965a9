from tests.released.interface import offered, recorded


def test_no_command_flag_route_or_setting_has_gone():
    assert recorded() - offered() == set()


def test_whatever_is_new_is_on_record():
    assert offered() - recorded() == set(), (
        "If it is worth keeping for ever: python -m tests.released.interface"
    )
