import threading
from itertools import count

import pytest

from salcam.core.threads import ahead, in_order


def failing():
    yield from range(20)
    raise KeyError


@pytest.mark.parametrize(
    "overlap", [lambda items: ahead(items, 4), lambda items: in_order(int, items, 4, 3)]
)
def test_a_fault_comes_after_the_items_before_it(overlap):
    seen = []
    with pytest.raises(KeyError):
        seen.extend(overlap(failing()))
    assert seen == list(range(20))


def test_reading_ahead_is_bounded_and_closing_joins_the_thread():
    before, numbers = set(threading.enumerate()), count()
    items = ahead(numbers, 3)
    assert next(items) == 0
    items.close()
    assert next(numbers) <= 4
    assert set(threading.enumerate()) <= before
