import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from spacy_rknn.models.threads import spread


@pytest.fixture(autouse=True)
def three_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def counts():
    """PyTorch's threads here, and in a thread that starts now."""
    with ThreadPoolExecutor(1) as pool:
        return torch.get_num_threads(), pool.submit(torch.get_num_threads).result()


def meeting(size):
    """Work that ends only if `size` threads are at it together."""
    barrier = threading.Barrier(size)
    return lambda item: (barrier.wait(30), item)[1]


@pytest.mark.parametrize("size", [0, 1, 2, 40])
def test_items_keep_their_order_and_get_one_thread_and_no_gradients(size):
    results = spread(lambda i: (i, torch.get_num_threads(), torch.is_grad_enabled()), range(size))
    assert list(results) == [(i, 1, False) for i in range(size)]
    assert counts() == (3, 3) and torch.is_grad_enabled()


def test_it_uses_as_many_threads_as_pytorch_may():
    assert list(spread(meeting(3), range(6))) == list(range(6))
    torch.set_num_threads(1)
    assert set(spread(lambda _: threading.get_ident(), range(6))) == {threading.get_ident()}


def test_a_lone_item_passes_the_threads_on_to_its_parts():
    def whole(_):
        return list(spread(meeting(3), range(3))), torch.get_num_threads()

    assert list(spread(whole, [None])) == [([0, 1, 2], 1)]
    assert counts() == (3, 3)


def test_it_reads_only_a_little_ahead():
    items = iter(range(1000))
    results = spread(repr, items)
    assert next(results) == "0"
    results.close()
    assert next(items) < 20 and counts() == (3, 3)


@pytest.mark.parametrize("size", [1, 30])
def test_an_error_reaches_the_caller_and_leaves_no_thread(size):
    running = threading.active_count()
    with pytest.raises(ZeroDivisionError):
        list(spread(lambda i: 1 / i, range(size)))
    assert counts() == (3, 3) and threading.active_count() == running


def test_a_caller_that_starts_during_another_call_does_not_keep_its_one_thread():
    def second_caller():
        return list(spread(repr, [1])), torch.get_num_threads()

    def first_call(_):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(second_caller).result()

    assert list(spread(first_call, [None])) == [(["1"], 3)]
    assert counts() == (3, 3)
