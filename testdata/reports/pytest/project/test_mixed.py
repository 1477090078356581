import tempfile

import pytest


def test_passes():
    pass


def test_fails():
    print("\x1b[31mred\x1b[0m \x00 <testcase name='printed'/>")
    raise AssertionError("bell \x07")


@pytest.mark.skip
def test_skipped():
    pass


@pytest.mark.xfail
def test_expected_to_fail():
    raise AssertionError


@pytest.mark.parametrize("text", ["a b", "[x] # y", "\"q\" & 'r'", "a\\b"])
def test_odd(text):
    assert text


@pytest.mark.parametrize("path", [__file__, tempfile.mkdtemp()])
def test_path(path):
    assert path


class TestGroup:
    def test_名前(self):
        pass


@pytest.fixture
def breaks_afterwards():
    yield
    raise RuntimeError


def test_teardown(breaks_afterwards):
    pass


def test_fails_twice(breaks_afterwards):
    raise AssertionError
