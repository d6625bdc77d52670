"""Bad input raises an exception that names its cause, and leaves the object fit for use."""

import numpy as np
import pytest

from plesio import NeighborList
from reference import assert_edges, edges_of, random_batch


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"cutoff": -1}, "cutoff"),
        ({"cutoff": np.nan}, "cutoff"),
        ({"cutoff": {}}, "empty"),
        ({"cutoff": {(0, -1): 2}}, "types 0 and -1"),
        ({"cutoff": {(0, 1): -2}}, "cutoff"),
        ({"cutoff": 1, "skin": -1}, "skin"),
        ({"cutoff": 1, "skin": 1, "max_edges": 9}, "skin does not go with max_edges"),
        ({"nearest": 0}, "nearest"),
        ({"nearest": 3, "half": True}, "nearest"),
        ({"cutoff": 1, "max_edges": 2**31}, "max_edges"),
    ],
    ids=str,
)
def test_refuses_bad_settings(settings, cause):
    with pytest.raises(ValueError, match=cause):
        NeighborList(**settings)


def with_value(place, value):
    def change(array):
        array[place] = value
        return array

    return change


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("positions", with_value(13, np.nan), "system 1, which starts at particle 10: .*13"),
        ("positions", with_value(35, np.inf), "system 2, which starts at particle 30: .*35"),
        ("positions", lambda x: x[:, :2], r"positions must have the shape \(N, 3\)"),
        ("positions", lambda x: x.ravel(), r"positions must have the shape \(N, 3\)"),
        ("cell", with_value((1, 2), 0), "system 1: .*singular"),
        ("cell", with_value((2, 0, 0), np.nan), "system 2: .*finite"),
        ("cell", lambda x: x * [[[1]], [[1e-5]], [[1]]], "system 1: .*periodic images"),
        ("cell", lambda x: x[:, 0, :2], "cell must have the shape"),
        ("pbc", lambda x: x[:2], "pbc must have the shape"),
        ("system", with_value(20, 0), "particle 20 is in system 0, after .* sort"),
        ("system", with_value(0, -1), "particle 0 is in system -1"),
        ("system", with_value(39, 3), "particle 39 is in system 3, but the last system is 2"),
        ("system", with_value(39, 2**32 + 2), "particle 39 is in system 4294967298"),
        ("system", lambda x: x[1:], "system must have the shape"),
    ],
)
@pytest.mark.parametrize("skin", [0, 0.5])
def test_names_the_system_and_the_cause(library, rng, name, change, cause, skin):
    batch = random_batch(rng, [10, 20, 10], periodic=True)
    neighbors = NeighborList(4.0, skin=skin)
    library.compute(neighbors, "i", *batch)
    with pytest.raises(ValueError, match=cause):
        library.compute(
            neighbors, "i", *batch._replace(**{name: change(getattr(batch, name).copy())})
        )
    assert_edges(library.compute(neighbors, "ijS", *batch), edges_of(batch, 4.0))


@pytest.mark.parametrize(
    ("cutoff", "arrays", "cause"),
    [
        (None, {}, "needs radii"),
        (None, {"radii": [1, -1, 1.0]}, "radius of particle 1"),
        (None, {"radii": [1.0]}, "radii must have the shape"),
        ({(0, 1): 1}, {}, "needs types"),
        ({(0, 1): 1}, {"types": [0, 1, -1]}, "type of particle 2 is outside 0 to 32767"),
        ({(0, 1): 1}, {"types": [0, 2**32, 1]}, "type of particle 1"),
        (1, {"types": [0, 0, 0]}, "not a dictionary"),
        (1, {"pbc": [True, False, False]}, "cell|singular"),
        (1, {"cell": [np.eye(3), np.eye(3)]}, "2 systems, so the call needs"),
    ],
    ids=str,
)
def test_refuses_arrays_that_do_not_suit_the_cutoff(library, cutoff, arrays, cause):
    with pytest.raises(ValueError, match=cause):
        library.compute(NeighborList(cutoff), "i", np.eye(3), **arrays)


@pytest.mark.parametrize(
    "arrays",
    [
        {"positions": np.eye(3) * 1j},
        {"positions": np.eye(3) > 0},
        {"positions": np.eye(3), "system": [0, 0.5, 1]},
    ],
    ids=["complex", "booleans", "fractions"],
)
def test_refuses_the_wrong_kind_of_numbers(library, arrays):
    with pytest.raises(TypeError, match=f"{list(arrays)[-1]} must hold"):
        library.compute(NeighborList(1.0), "i", **arrays)


def test_refuses_an_unknown_quantity():
    with pytest.raises(ValueError, match="'x' is none of i, j, S"):
        NeighborList(1.0).compute("ix", np.eye(3))


def test_refuses_more_edges_than_memory_holds(rng):
    neighbors = NeighborList(6.0)
    with pytest.raises(MemoryError, match="host's memory"):
        neighbors.compute("ijS", rng.random((1_000_000, 3)))
    assert neighbors.compute("n", np.eye(3)) == (6,)
