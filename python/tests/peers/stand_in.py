"""A plugin for pytest that runs a peer's own tests against Plesio's stand-in for that peer."""

import sys

import pytest

import plesio.ase
import plesio.matscipy
import plesio.vesin
from plesio._search import Search

LEFT_OUT = {
    "test_slab_slow": "it asserts a time, on a structure that vesin does not publish",
    "test_cpu_brute_force_error": "it expects vesin's refusal of an algorithm on the CPU",
    "test_brute_force_too_many_images": "it expects vesin's refusal of a small cell",
}

calls = 0


def pytest_addoption(parser):
    parser.addoption("--stand-in", choices=["ase", "matscipy", "vesin"], required=True)


def pytest_configure(config):
    peer = config.getoption("stand_in")
    if peer == "ase":
        import ase.neighborlist

        ase.neighborlist.neighbor_list = plesio.ase.neighbor_list
        ase.neighborlist.primitive_neighbor_list = plesio.ase.primitive_neighbor_list
    elif peer == "matscipy":
        import matscipy.neighbours

        matscipy.neighbours.neighbour_list = plesio.matscipy.neighbour_list
    else:
        from _utils import write_structures

        sys.modules["vesin"] = plesio.vesin
        write_structures(config.rootpath / "tests")

    run = Search.run

    def counted(*arguments):
        global calls
        calls += 1
        return run(*arguments)

    Search.run = counted


def pytest_collection_modifyitems(items):
    for item in items:
        if item.originalname in LEFT_OUT:
            item.add_marker(pytest.mark.skip(reason=LEFT_OUT[item.originalname]))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"The tests called Plesio {calls} times.")


def pytest_sessionfinish(session):
    if calls == 0:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
