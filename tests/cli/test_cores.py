"""A process that is held to some cores starts no more threads than those."""

import ctypes
import os
import subprocess
import threading
import time
from pathlib import Path

import pytest

from sapwood.cli import batches

CORE = Path(__file__).parents[2] / "csrc" / "core"


@pytest.fixture(autouse=True)
def _on_one_core():
    if not hasattr(os, "sched_setaffinity") or os.cpu_count() == 1:
        pytest.skip("it needs Linux and several cores")
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(before)])
    yield
    os.sched_setaffinity(0, before)


def test_the_core_counts_only_its_own_cores(tmp_path):
    source, built = CORE / "base" / "system_threads.c", tmp_path / "threads.so"
    subprocess.run(
        ["cc", "-std=c11", "-shared", "-fPIC", "-I", CORE, source, "-o", built], check=True
    )
    assert ctypes.CDLL(str(built)).sw_processor_count() == 1


def test_a_batch_has_a_thread_for_each_of_its_own_cores():
    threads = set()

    def cook():
        time.sleep(0.01)
        threads.add(threading.get_ident())
        yield None

    batches.run([cook() for _ in range(4)], is_thread_safe=True)
    assert len(threads) == 1
