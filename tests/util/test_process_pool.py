"""A task that crashes or hangs fails only its own item."""

import multiprocessing
import os
import signal
import time

import pytest

from geotagger_desktop.util.process_pool import ProcessPool, TaskError, TaskFailure

# A worker imports the module of its function, so these tests give it functions of the standard library.
CRASH_EXPRESSION = f"__import__('os').kill(__import__('os').getpid(), {signal.SIGKILL:d})"


def test_crash_fails_only_one_item_of_batch():
    with ProcessPool(2) as pool:
        results = dict(pool.map(eval, ["1", "2", CRASH_EXPRESSION, "4", "1 / 0", "6", "bytes(2**60)"], batch=3))
    assert results == {
        **{str(number): number for number in (1, 2, 4, 6)},
        CRASH_EXPRESSION: TaskFailure("the decoder crashed on it"),
        "1 / 0": TaskFailure("division by zero"),
        "bytes(2**60)": TaskFailure("there is not enough memory to read it"),
    }


def test_timeout_fails_only_one_item():
    with ProcessPool(1, timeout=1) as pool:
        results = list(pool.map(time.sleep, [0, 1000, 0]))
    assert results == [(0, None), (1000, TaskFailure("reading it took more than 1 seconds")), (0, None)]


def test_call_raises_task_error_and_pool_stays_usable():
    with ProcessPool(1) as pool:
        with pytest.raises(TaskError, match="crashed"):
            pool.call(eval, CRASH_EXPRESSION)
        assert pool.call(abs, -3) == 3


def test_dead_idle_worker_is_replaced():
    with ProcessPool(1) as pool:
        pid = pool.call(eval, "__import__('os').getpid()")
        os.kill(pid, signal.SIGKILL)
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        assert pool.call(abs, -3) == 3


def test_closing_map_stops_busy_workers():
    initial_children = set(multiprocessing.active_children())
    with ProcessPool(2) as pool:
        results = pool.map(time.sleep, [0, 1000, 1000])
        assert next(results) == (0, None)
        results.close()
    assert set(multiprocessing.active_children()) <= initial_children


def test_sigint_is_blocked_in_worker_but_not_in_parent():
    with ProcessPool(1) as pool:
        assert signal.SIGINT in pool.call(eval, "__import__('signal').pthread_sigmask(0, [])")
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])
