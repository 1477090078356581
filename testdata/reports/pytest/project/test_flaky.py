attempts = []


def test_second_time():
    attempts.append(1)
    assert len(attempts) > 1
