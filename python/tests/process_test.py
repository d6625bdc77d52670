"""Threads, forks and the end of the process."""

import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from plesio import NeighborList
from plesio._frameworks import Framework
from reference import assert_edges, crystal, edges_of, random_batch


def test_lets_other_threads_run_during_a_search(rng):
    positions, cell = crystal(rng, 50000)
    neighbors = NeighborList(5.0)
    started, seen = threading.Event(), []

    def watch():
        started.wait()
        seen.append(neighbors.searches)

    # Python now never takes the lock from a thread, so the watcher runs only if it is released.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        watcher = threading.Thread(target=watch)
        watcher.start()
        started.set()
        for _ in range(100):
            if not seen:
                neighbors.compute("i", positions, cell)
        assert seen
    finally:
        sys.setswitchinterval(interval)
        watcher.join()


def test_threads_may_share_an_object(rng):
    batches = [random_batch(rng, [atoms]) for atoms in (10, 150, 40, 90)]
    expected = [edges_of(batch, 4.0) for batch in batches]
    neighbors = NeighborList(4.0, skin=0.3)
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(lambda batch: neighbors.compute("ijS", *batch), batches * 50)
        for found, edges in zip(results, expected * 50, strict=True):
            assert_edges(found, edges)


START = """
import os, threading, numpy, plesio
positions = 30 * numpy.random.default_rng(1).random((3000, 3))
neighbors = plesio.NeighborList(4.0)
def count():
    return int(neighbors.compute("n", positions)[0])
def keep_busy():
    edges = count()
    threading.Thread(target=lambda: list(iter(count, -1)), daemon=True).start()
    return edges
"""

PROGRAMS = {
    "no call": "",
    "a live object": "count()",
    "a call in a daemon thread": "keep_busy(); count()",
    "a first call in a thread that has ended": """
        thread = threading.Thread(target=count)
        thread.start()
        thread.join()
        count()
        """,
    "a call at exit": "import atexit; atexit.register(count)",
    "calls in a thread after the handlers of exit were cleared": """
        import atexit
        atexit._clear()
        thread = threading.Thread(target=count)
        thread.start()
        thread.join()
        """,
    "a limit on the address space": """
        import resource
        def status(key):
            lines = open("/proc/self/status").read().splitlines()
            return next(1024 * int(line.split()[1]) for line in lines if line.startswith(key))
        find = lambda: len(plesio.NeighborList(14.0).compute("ijSDd", positions)[0])
        count()
        before, edges = status("VmSize"), find()
        room = (status("VmPeak") - before) * 13 // 10
        resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + room, -1))
        assert find() == edges > 2e6
        """,
    "another module's Kokkos": """
        import ctypes, ctypes.util
        count()
        names = map(ctypes.util.find_library, ["kokkoscore", "trilinos_kokkoscore"])
        for name in filter(None, names):
            assert ctypes.CDLL(name)._ZN6Kokkos14is_initializedEv() & 1 == 0
        """,
    "forks during calls": """
        edges = keep_busy()
        for _ in range(10):
            if os.fork() == 0:
                raise SystemExit(count() != edges)
            assert os.wait()[1] == 0
        """,
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_ends_cleanly_and_prints_nothing(name):
    program = START + textwrap.dedent(PROGRAMS[name])
    # Python itself warns of a fork beside threads.
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", program]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_imports_none_of_the_frameworks():
    program = START + "count(); import sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "plesio" in modules
    assert not {"torch", "cupy", "ase"} & set(modules)


def test_starts_and_binds_no_thread():
    program = START + textwrap.dedent(
        """
        state = lambda: (len(os.listdir("/proc/self/task")), os.sched_getaffinity(0))
        before = state()
        count()
        assert state() == before
        """
    )
    environment = {**os.environ, "OMP_NUM_THREADS": "4"}
    assert subprocess.run([sys.executable, "-c", program], env=environment).returncode == 0


def test_an_earlier_exit_handler_may_wait_for_a_call_in_another_thread():
    program = "import atexit\natexit.register(lambda: (go.set(), thread.join()))" + START
    program += "go = threading.Event()\n"
    program += (
        "thread = threading.Thread(target=lambda: print(go.wait() and count() > 0), daemon=True)\n"
    )
    command = [sys.executable, "-c", program + "thread.start()"]
    assert subprocess.check_output(command, text=True, timeout=60) == "True\n"


@pytest.mark.parametrize("raised", [KeyboardInterrupt, TimeoutError])
@pytest.mark.parametrize("settings", [{}, {"skin": 0.5}, {"nearest": 50}], ids=str)
def test_an_interrupt_at_any_allocation_reaches_the_caller(monkeypatch, rng, raised, settings):
    batch = random_batch(rng, [60])
    empty, left = Framework.empty, 0

    def interrupted(*arguments):
        nonlocal left
        if (left := left - 1) == 0:
            raise raised
        return empty(*arguments)

    monkeypatch.setattr(Framework, "empty", interrupted)
    for turn in range(1, 11):
        neighbors, left = NeighborList(4.0, **settings), turn
        with pytest.raises(raised):
            neighbors.compute("ijSDd", *batch)
        assert_edges(neighbors.compute("ijS", *batch), edges_of(batch, 4.0))
