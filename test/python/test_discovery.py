"""Discovery in this process, among threads, and under mpi4py."""
import os
import random
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import dart_locality
from dart_locality import Bootstrap, Error


def among_threads(count, body):
    """Each thread is a unit. Returns their futures."""
    barrier, board = threading.Barrier(count, timeout=60), [b""] * count

    def unit(rank):
        def allgather(mine):
            barrier.wait()
            board[rank] = mine
            barrier.wait()
            return list(board)
        return body(Bootstrap(rank, count, allgather))

    with ThreadPoolExecutor(count) as pool:
        return [pool.submit(unit, rank) for rank in range(count)]


def test_this_process():
    job = dart_locality.discover()
    mask = os.sched_getaffinity(0)
    assert job.own_unit == job.units[0] and set(job.own_unit.cpus) == mask
    assert job.own_unit.host == os.uname().nodename
    cpu = job.bind_thread(0, 1)
    assert os.sched_getaffinity(0) == {cpu}
    dart_locality.restore_thread()
    assert set(job.bind_units().own_unit.cpus) == os.sched_getaffinity(0) == mask
    with pytest.raises(dart_locality.InvalidError, match="not discovered"):
        job.bind().own_unit


def test_any_allgather(monkeypatch):
    monkeypatch.setenv("HWLOC_SYNTHETIC", "core:6 pu:1")
    units = [future.result().own_unit for future in among_threads(3, dart_locality.discover)]
    assert [(unit.id, unit.thread_limit, unit.local_size()) for unit in units] == [
        (0, 2, 3), (1, 2, 3), (2, 2, 3)]


def test_a_failure_reaches_all(monkeypatch):
    def bind(bootstrap):
        dart_locality.discover(bootstrap).bind_units("tight" if bootstrap.rank else "compact")
    assert all("binding policy" in str(future.exception()) for future in among_threads(2, bind))
    monkeypatch.setenv("DART_CPU_MHZ", "fast")
    errors = {str(future.exception()) for future in among_threads(3, dart_locality.discover)}
    assert len(errors) == 1 and "unit 0: DART_CPU_MHZ" in errors.pop()


def test_what_the_allgather_raises_is_the_cause():
    def raising(error):
        def allgather(mine):
            raise error
        return Bootstrap(0, 1, allgather)
    with pytest.raises(Error, match="allgather failed.*peer has left") as caught:
        dart_locality.discover(raising(OSError("a peer has left")))
    assert isinstance(caught.value.__cause__, OSError)
    with pytest.raises(KeyboardInterrupt):
        dart_locality.discover(raising(KeyboardInterrupt()))
    for wrong in lambda mine: mine * 2, lambda mine: None, lambda mine: 1, lambda mine: "x":
        with pytest.raises(Error, match="allgather failed"):
            dart_locality.discover(Bootstrap(0, 1, wrong))


@pytest.mark.parametrize("network", ["none", "flat"])
def test_an_allgather_that_garbles_crashes_nothing(monkeypatch, network):
    monkeypatch.setenv("HWLOC_SYNTHETIC", "core:2 pu:1")
    monkeypatch.setenv("DART_NETWORK", network)
    chance = random.Random(1)
    failures = 0
    for _ in range(200):
        size, calls = chance.randint(1, 3), iter(range(100))

        def allgather(mine):
            next(calls)
            received = bytearray(mine * size)
            if chance.random() < 0.15:
                received[chance.randrange(len(received))] = chance.randrange(256)
            return received
        try:
            dart_locality.discover(Bootstrap(chance.randrange(size), size, allgather))
        except Error:
            failures += 1
    assert 0 < failures < 200


def test_mpi4py_on_two_hosts(run, tmp_path):
    pytest.importorskip("mpi4py")
    if not shutil.which("mpiexec.openmpi") or os.system("with-hosts -- true") != 0:
        pytest.skip("Debian's Open MPI, or namespaces, are missing")
    (tmp_path / "hosts.py").write_text("""
from mpi4py import MPI
import dart_locality
world = MPI.COMM_WORLD
job = dart_locality.discover(world)
odd = dart_locality.discover(world.Split(world.rank % 2, -world.rank))
try:
    dart_locality.discover(MPI.COMM_NULL)
except dart_locality.InvalidError:
    rows = world.gather((job.own_unit.id, job.own_unit.hops(0), [u.host for u in odd.units]))
    world.rank or print(rows)
""")
    output = run("with-mpi", "openmpi", "launch", "--hosts", "a:2,b:1", "-n", 3, sys.executable,
                 tmp_path / "hosts.py", DART_TEST_HOSTS_APART="1", DART_NETWORK="flat")
    assert output == "[(0, 0, ['b', 'a']), (1, 0, ['a']), (2, 2, ['b', 'a'])]\n"
