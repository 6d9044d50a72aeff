"""The process that cooks for Blender."""

import math
import operator
import socket
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

from sapwood import Evaluator, GraphError, Mesh, presets, wiring
from sapwood.graph.evaluator import prepared
from sapwood.meshing.instances import separate
from sapwood.worker import client
from sapwood.worker.cache import Cache
from sapwood.worker.channel import Channel, parts_of
from tests.meshes import box


@pytest.fixture(autouse=True)
def _fresh_worker(monkeypatch):
    monkeypatch.setattr(client, "_can_start", True)
    yield
    client.stop()


def bush(count=300):
    graph = presets.load("BUSH")
    graph.set("Scatter", count=count)
    return graph


def start(cache, graph, meshes=None, stamp="a"):
    return cache.run(Cache.cook, meshes or {}, *prepared(graph), stamp, "", is_local=False)


def test_a_message_of_any_size_comes_whole_in_slices():
    near, far = map(Channel, socket.socketpair())
    rng = np.random.default_rng(0)
    sent = [{"a": rng.random((size, 3)), "b": rng.random((9, size)).T} for size in (0, 5, 400_000)]
    received = []
    for message in sent:
        near.outbox.extend(parts_of(message))
    while len(received) < len(sent):
        near.receive(0)
        received += filter(None, [far.receive(0)])
    for first, second in zip(sent, received, strict=True):
        assert all(np.array_equal(first[key], second[key]) for key in "ab")
    near.connection.close()
    with pytest.raises(ConnectionError):
        far.receive()


def test_it_gives_the_bits_of_a_cook_here_and_starts_no_thread():
    threads, graph = threading.active_count(), presets.load("HAZEL")
    graph.set("Years", age=8)
    task = start(cache := client.CacheProxy(), graph)
    assert task.worker and threading.active_count() == threads
    here = Evaluator().cook(graph)
    stored, expected = task.result().layout.stored, separate(here)
    assert stored.instances.checksum == expected.instances.checksum
    assert np.array_equal(stored.limbs.points["position"], expected.limbs.points["position"])
    assert np.array_equal(cache.result("a").radii, here.radii) and cache.result("b") is None


def test_it_keeps_results_and_meshes_between_cooks():
    cache, graph = client.CacheProxy(), bush()
    obstacles, _ = wiring.direct(graph, "OBSTACLES")
    meshes = {obstacles: Mesh.of(box()[0] + (1.5, 0, 1), box()[1])}
    start(cache, graph, meshes).result()
    graph.set("Thickness", exponent=2.7)
    reports = start(cache, graph, meshes).result().reports
    assert reports["Grow"].was_cached and not reports["Thickness"].was_cached


def test_an_error_comes_back_with_its_node():
    graph = bush()
    graph.link("Grow", "roots", None)
    error = start(client.CacheProxy(), graph).result().layout
    assert isinstance(error, GraphError) and error.node == "Grow"
    with pytest.raises(ZeroDivisionError):
        client.compute(operator.truediv, 1, 0).result()


def processor_seconds(process):
    return sum(map(int, Path(f"/proc/{process.pid}/stat").read_text().split()[13:15])) / 100


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_task_that_is_dropped_stops():
    graph = presets.load("ENGLISH_OAK")
    graph.set("Years", age=500)
    task = start(cache := client.CacheProxy(), graph)
    while task.status is None:
        task.wait(0.01)
    process = task.worker.process
    del task
    client.flush()
    last = -1
    while last != (last := processor_seconds(process)):
        time.sleep(0.2)
    assert cache.result("a") is None


def test_a_crash_is_an_error_and_the_next_cook_gets_a_new_worker():
    start(cache := client.CacheProxy(), bush(), meshes := {"Object": Mesh.of(*box())}).result()
    task = start(cache, bush(3_000_000), meshes)
    task.worker.process.kill()
    with pytest.raises(ValueError, match="has ended"):
        task.result()
    assert cache.is_lost and start(cache, bush(), meshes).result().reports and not cache.is_lost


def test_it_ends_with_the_process_that_started_it():
    worker = client.start()
    client.compute(math.sqrt, 4).result()
    worker.channel.connection.close()
    assert worker.process.wait(60) == 0


@pytest.mark.parametrize("python", [None, "/no/such/python", "/bin/false"])
def test_without_a_python_to_start_it_cooks_here(python, monkeypatch):
    monkeypatch.setattr(sys, "executable", python)
    assert len(start(cache := client.CacheProxy(), bush()).result().layout.stored.limbs.sizes)
    assert len(cache.result("a")) and client.start() is None
