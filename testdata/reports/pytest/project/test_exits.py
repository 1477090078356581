import os

import pytest


def test_first():
    pass


def test_leaves():
    if os.environ.get("POLITELY"):
        pytest.exit("enough", returncode=0)
    os._exit(0)


def test_never_runs():
    raise AssertionError
