"""Threads, forks and the end of the process."""

import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import plesio
from plesio import NeighborList
from plesio._frameworks import Framework
from reference import assert_edges, crystal, edges_of, random_batch

CORES = len(os.sched_getaffinity(0))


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
positions = 36 * numpy.random.default_rng(1).random((4000, 3))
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
        plesio.set_num_threads(3)
        edges = keep_busy()
        for _ in range(10):
            if os.fork() == 0:
                raise SystemExit(count() != edges or len(os.listdir("/proc/self/task")) != 3)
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


PEAK = """
import numpy, plesio
def status(name):
    return 1024 * int(next(x for x in open("/proc/self/status") if x.startswith(name)).split()[1])
x, cell = 50 * numpy.random.default_rng(1).random((30000, 3)), 50 * numpy.eye(3)
neighbors = plesio.NeighborList(7.0)
before = status("VmRSS")
for _ in range(2):
    size = sum(array.nbytes for array in {call})
print((status("VmHWM") - before) / ({times} * size + 200 * len(x)))
"""


def assert_peak(call, times):
    program = PEAK.format(call=call, times=times)
    assert 0.5 < float(subprocess.check_output([sys.executable, "-c", program])) <= 1


@pytest.mark.parametrize(
    "call",
    [f"neighbors.compute({letters!r}, x, cell)" for letters in ("ij", "ijS", "ijSDd")]
    + ["plesio.Index(x, cell).within(x, 7.0, 'j')", "plesio.Index(x, cell).nearest(k=100)"],
)
def test_takes_at_most_half_as_much_memory_again_as_its_result(call):
    assert_peak(call, 1.5)


def test_takes_five_bytes_an_edge_beside_the_distances_alone():
    assert_peak("neighbors.compute('d', x, cell)", (8 + 5) / 8)


def test_imports_none_of_the_frameworks():
    program = START + "count(); import sys; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "plesio" in modules
    assert not {"torch", "cupy", "ase", "jax", "scipy"} & set(modules)


@pytest.mark.parametrize(
    ("before", "variable", "threads"),
    [
        ("", "1", 1),
        ("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])", "4", 1),
        ("plesio.set_num_threads(1)", "4", 1),
        ("plesio.set_num_threads(3)", "1", 3),
        ("plesio.set_num_threads(3); plesio.set_num_threads(None)", "2", min(2, CORES)),
    ],
)
def test_starts_the_threads_that_it_may_and_binds_none(before, variable, threads):
    program = START + textwrap.dedent(
        f"""
        {before}
        state = lambda: (len(os.listdir("/proc/self/task")), os.sched_getaffinity(0))
        tasks, cores = state()
        neighbors.compute("n", positions[:500])
        assert state() == (tasks, cores)
        count()
        assert state() == (tasks + {threads} - 1, cores) and plesio.get_num_threads() == {threads}
        """
    )
    environment = {**os.environ, "OMP_NUM_THREADS": variable}
    assert subprocess.run([sys.executable, "-c", program], env=environment).returncode == 0


@pytest.mark.parametrize("shape", ["crystal", "clusters"])
def test_no_result_depends_on_the_number_of_threads(rng, shape):
    positions, cell = crystal(rng, 12000)
    if shape == "clusters":
        positions, cell = 60 * rng.standard_cauchy((12000, 3)), None
    radii, system = rng.choice([0.5, 2, 12], 12000, p=[0.6, 0.399, 0.001]), np.arange(12000) // 900

    def results():
        for settings in ({}, {"half": True, "sorted": True}, {"skin": 0.5}, {"nearest": 5}):
            yield from NeighborList(4.0, **settings).compute("ijSd", positions, cell)
        # The threads share the first touch of a list of millions of entries.
        yield from NeighborList(10.0).compute("jS", positions, cell)
        yield from NeighborList(nearest=3).compute("ijS", positions, cell)
        yield from NeighborList().compute("ijS", positions, cell, radii=radii)
        yield from NeighborList(6.0).compute("ijS", positions, cell, None, system)
        index = plesio.Index(positions, cell)
        yield from (*index.nearest(positions + 1, 2), *index.within(None, radii), *index.pairs(3))

    try:
        plesio.set_num_threads(1)
        expected = list(results())
        for threads in (2, 7):
            plesio.set_num_threads(threads)
            for found, alone in zip(results(), expected, strict=True):
                np.testing.assert_array_equal(found, alone)
    finally:
        plesio.set_num_threads(None)


def test_calls_from_several_threads_run_side_by_side(monkeypatch, rng):
    batch, neighbors = random_batch(rng, [60]), NeighborList(4.0)
    empty, both, seen = Framework.empty, threading.Barrier(2, timeout=60), threading.local()

    def meet(*arguments):
        """A call first comes here from within the native code."""
        if not vars(seen):
            seen.place = both.wait()
        return empty(*arguments)

    monkeypatch.setattr(Framework, "empty", meet)
    with ThreadPoolExecutor(2) as pool:
        for found in pool.map(lambda _: neighbors.compute("ijS", *batch), range(2)):
            assert_edges(found, edges_of(batch, 4.0))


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
