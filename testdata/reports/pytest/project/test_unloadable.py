from os import absent


def test_never_runs():
    assert absent
