"""A plugin for pytest that runs a peer's own tests against Plesio's stand-in for that peer."""

import sys

import pytest

import plesio.ase
import plesio.matscipy
import plesio.mdanalysis
import plesio.scipy
import plesio.vesin
from plesio._index import Tree
from plesio._search import Search

LEFT_OUT = {
    "test_slab_slow": "it asserts a time, on a structure that vesin does not publish",
    "test_cpu_brute_force_error": "it expects vesin's refusal of an algorithm on the CPU",
    "test_brute_force_too_many_images": "it expects vesin's refusal of a small cell",
    "test_query_pairs_eps": "it expects the pairs that SciPy's approximation misses",
    "test_kdtree_box_upper_bounds": "it expects SciPy's refusal of points outside the box",
    "test_kdtree_nan": "it expects SciPy's words for a position that is NaN",
    "test_nonfinite_inputs_gh_18223": "it expects SciPy's words for a position that is NaN",
    "test_kdtree_comparisons": "it tests SciPy's nodes",
    "test_kdtree_weights": "it tests a private method",
}

calls = 0


def pytest_addoption(parser):
    parser.addoption(
        "--stand-in", choices=["ase", "matscipy", "mdanalysis", "scipy", "vesin"], required=True
    )


def pytest_configure(config):
    peer = config.getoption("stand_in")
    if peer == "ase":
        import ase.neighborlist

        ase.neighborlist.neighbor_list = plesio.ase.neighbor_list
        ase.neighborlist.primitive_neighbor_list = plesio.ase.primitive_neighbor_list
    elif peer == "matscipy":
        import matscipy.neighbours

        matscipy.neighbours.neighbour_list = plesio.matscipy.neighbour_list
    elif peer == "mdanalysis":
        from MDAnalysis.lib import distances

        distances.capped_distance = plesio.mdanalysis.capped_distance
        distances.self_capped_distance = plesio.mdanalysis.self_capped_distance
    elif peer == "scipy":
        import scipy.spatial

        scipy.spatial.cKDTree = plesio.scipy.cKDTree
        scipy.spatial.KDTree = plesio.scipy.KDTree
    else:
        from _utils import write_structures

        sys.modules["vesin"] = plesio.vesin
        write_structures(config.rootpath / "tests")

    Search.run = counted(Search.run)
    Tree.__init__ = counted(Tree.__init__)


def counted(function):
    def call(*arguments):
        global calls
        calls += 1
        return function(*arguments)

    return call


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    return (yield from skip_if_refused())


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup():
    return (yield from skip_if_refused())


def skip_if_refused():
    """A stand-in refuses by name what it does not serve."""
    try:
        return (yield)
    except NotImplementedError as error:
        if "Plesio" not in str(error):
            raise
        pytest.skip(str(error))


def pytest_collection_modifyitems(items):
    for item in items:
        if item.originalname in LEFT_OUT:
            item.add_marker(pytest.mark.skip(reason=LEFT_OUT[item.originalname]))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.write_line(f"The tests called Plesio {calls} times.")


def pytest_sessionfinish(session):
    if calls == 0:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
