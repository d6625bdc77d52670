"""The stand-ins against the tools that they stand in for. `peers/` runs those tools' own tests."""

import ase
import ase.build
import ase.neighborlist
import matscipy.neighbours
import numpy as np
import pytest
import scipy.spatial
import vesin

import plesio
import plesio.matscipy
import plesio.scipy
import plesio.vesin
from reference import as_rows, assert_edges, edges_of, in_order, random_batch

PEERS = {
    "ase": (ase.neighborlist.neighbor_list, plesio.neighbor_list),
    "matscipy": (matscipy.neighbours.neighbour_list, plesio.matscipy.neighbour_list),
    "vesin": (vesin.ase_neighbor_list, plesio.vesin.ase_neighbor_list),
}


def structures_of(batch, rng):
    return [
        ase.Atoms(
            rng.choice([1, 8, 14], np.count_nonzero(batch.system == system)),
            batch.positions[batch.system == system],
            cell=batch.cell[system],
            pbc=batch.pbc[system],
        )
        for system in range(len(batch.cell))
    ]


def assert_same(theirs, ours):
    """Both are the results for "ijSDd"."""
    orders = [np.lexsort(as_rows(*found[:3]).T) for found in (theirs, ours)]
    for their, our in zip(theirs, ours, strict=True):
        assert our.shape == their.shape
        np.testing.assert_allclose(our[orders[1]], their[orders[0]], atol=1e-12)


@pytest.mark.parametrize("peer", PEERS)
def test_gives_the_peers_edges(rng, peer):
    for atoms in structures_of(random_batch(rng, [1, 2, 7, 30, 120, 50]), rng):
        assert_same(*[function("ijSDd", atoms, 4.5) for function in PEERS[peer]])


@pytest.mark.parametrize("peer", ["ase", "matscipy"])
@pytest.mark.parametrize("form", ["radii", "elements"])
def test_takes_the_peers_cutoffs_and_gives_its_types(rng, peer, form):
    (atoms,) = structures_of(random_batch(rng, [60], periodic=True), rng)
    cutoff = rng.uniform(0.5, 2.5, 60) if form == "radii" else {("H", "O"): 3.0, (14, "Si"): 4.5}
    theirs, ours = [function("ijSDd", atoms, cutoff) for function in PEERS[peer]]
    assert_same(theirs, ours)
    assert [array.dtype for array in ours] == [array.dtype for array in theirs]


@pytest.mark.parametrize("peer", PEERS)
def test_ties_at_the_cutoff_fall_as_in_the_peer(rng, peer):
    """Roots and squares round differently, and at some of these cutoffs that decides."""
    outcomes = set()
    for vector in rng.integers(1, 200, (200, 3)) / 64:
        atoms = ase.Atoms("H2", [[0, 0, 0], vector], cell=[16, 16, 16])
        length = float(np.sqrt(vector @ vector))
        for cutoff in [float(np.nextafter(length, 0)), length, float(np.nextafter(length, 99))]:
            theirs, ours = [len(function("ij", atoms, cutoff)[0]) for function in PEERS[peer]]
            assert ours == theirs, (vector, cutoff)
            outcomes |= {ours} if cutoff == length else set()
    assert outcomes == ({0} if peer == "ase" else {0, 2})


@pytest.mark.parametrize(
    "cutoff",
    [3.0, {(1, 1): 3.0, (1, 8): 2.0}, [0.0, 2.0] * 10],
    ids=["number", "elements", "radii"],
)
def test_has_ases_self_pairs(rng, cutoff):
    (atoms,) = structures_of(random_batch(rng, [20], periodic=True), rng)
    assert_same(*[function("ijSDd", atoms, cutoff, True) for function in PEERS["ase"]])


def test_takes_a_list_of_atoms_as_one_batch(rng):
    batch = random_batch(rng, [12, 0, 40, 1])
    structures = structures_of(batch, rng)
    assert_edges(plesio.neighbor_list("ijS", structures, 4.0), edges_of(batch, 4.0))
    radii = [rng.uniform(1, 2, len(atoms)) for atoms in structures]
    joined = np.concatenate(radii)
    expected = edges_of(batch, joined[:, None] + joined)
    assert_edges(plesio.neighbor_list("ijS", structures, radii), expected)
    assert len(plesio.neighbor_list("i", [], 4.0)) == 0


def test_names_the_bad_structure_of_a_list():
    structures = [ase.build.bulk("Si"), ase.Atoms("H", pbc=True)]
    with pytest.raises(ValueError, match="system 1: .*singular"):
        plesio.neighbor_list("i", structures, 3.0)
    with pytest.raises(ValueError, match="system 1 has 1 atoms, but 2 radii"):
        plesio.neighbor_list("i", structures, [[1, 1], [1, 1]])
    with pytest.raises(ValueError, match="'Xx', which is no chemical symbol"):
        plesio.neighbor_list("i", structures[0], {("Si", "Xx"): 3.0})


@pytest.mark.parametrize("self_interaction", [False, True])
def test_has_torchsims_form(tensors, rng, self_interaction):
    from plesio.torchsim import neighbor_list_fn

    batch = random_batch(rng, [12, 30, 4])
    positions, cell, pbc, system = map(tensors.put, batch)
    found = neighbor_list_fn(
        positions, cell, pbc, tensors.put(4.0), system, self_interaction=self_interaction
    )
    (i, j), systems, shifts = map(tensors.get, found)
    atoms = np.arange(46 if self_interaction else 0)
    expected = np.concatenate(
        [edges_of(batch, 4.0), as_rows(atoms, atoms, np.outer(atoms, [0] * 3))]
    )
    np.testing.assert_array_equal(in_order(as_rows(i, j, shifts)), in_order(expected))
    np.testing.assert_array_equal(systems, batch.system[i])
    assert shifts.dtype == np.float64


ETHANOL = ase.build.molecule("CH3CH2OH", vacuum=3)
SHEET = ase.Atoms("C2", [[0, 0, 0], [1, 0, 0]], cell=[3, 3, 0], pbc=True)
ARRAYS = (False * ETHANOL.pbc, ETHANOL.cell, ETHANOL.positions)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.neighbor_list("ijSDd", SHEET, 1.2),
        lambda m: m.neighbor_list("ijSDd", ETHANOL, np.inf),
        lambda m: m.neighbor_list("ijSDd", ETHANOL, -1.0),
        lambda m: m.neighbor_list("ijSDd", ETHANOL, {("C", "H"): np.inf, ("C", "O"): -1}),
        lambda m: m.neighbor_list(list("ijSDd"), ETHANOL, 1.5, True),
        lambda m: m.primitive_neighbor_list("ijSDd", *ARRAYS, {(6, 1): 1.3}, 1.0 * ETHANOL.numbers),
    ],
    ids=["no vector", "infinite", "negative", "both by element", "list", "floats"],
)
def test_takes_what_ase_takes(call):
    assert_same(call(ase.neighborlist), call(plesio.ase))


@pytest.mark.parametrize("side", [2, 7, 9, 20])
def test_takes_matscipys_tables_of_any_size_and_without_symmetry(rng, side):
    table = rng.uniform(0, 2.5, (side, side))
    for own in (table, np.maximum(table, table.T)):
        assert_same(*[function("ijSDd", ETHANOL, own) for function in PEERS["matscipy"]])


def test_takes_vesins_letters_in_a_list():
    assert_same(*[function(list("ijSDd"), ETHANOL, 2.0) for function in PEERS["vesin"]])


def test_takes_torchsims_arguments_in_each_form(tensors, rng):
    from plesio.torchsim import neighbor_list_fn

    batch = random_batch(rng, [12, 30], periodic=True)
    batch.cell[1] = batch.cell[0]
    positions, cell, pbc, system = map(tensors.put, batch)
    for own in [(cell.reshape(6, 3), pbc.ravel()), (cell[0], pbc[0]), (cell[:1], True)]:
        pairs, _, _ = neighbor_list_fn(positions, *own, 4.0, system, True, max_neighbors=1)
        assert pairs.shape[1] == len(edges_of(batch, 4.0)) + 42


@pytest.mark.parametrize("boxsize", [None, 3.0, [3, 0, 4]], ids=str)
def test_a_tree_answers_as_that_of_scipy(rng, boxsize):
    points, queries = rng.uniform(0, 3, (200, 3)), rng.uniform(-1, 4, (6, 5, 3))
    theirs, ours = [m.cKDTree(points, boxsize=boxsize) for m in (scipy.spatial, plesio.scipy)]
    for k, bound in [(1, np.inf), (7, 0.8), ([2, 5], np.inf), (210, np.inf)]:
        expected = theirs.query(queries, k, distance_upper_bound=bound)
        np.testing.assert_allclose(ours.query(queries, k, distance_upper_bound=bound), expected)
    for r in (0.7, 2.5, rng.random((6, 5))):
        expected = theirs.query_ball_point(queries, r)
        assert ours.query_ball_point(queries, r).tolist() == expected.tolist()
    assert ours.query_pairs(1.7) == theirs.query_pairs(1.7)
    with pytest.raises(NotImplementedError, match="p is 1"):
        ours.query(queries, p=1)


@pytest.mark.parametrize("loop", [False, True])
@pytest.mark.parametrize("axes", [1, 2, 3])
def test_the_graphs_of_a_batch_are_those_of_brute_force(tensors, rng, axes, loop):
    from plesio import torch_geometric as ours

    x, y = rng.random((300, axes)), rng.random((90, axes))
    batch_x, batch_y = np.repeat([0, 1, 3], [200, 2, 98]), np.repeat([0, 1, 2, 4], [70, 10, 5, 5])
    given = [tensors.put(array) for array in (x, y, batch_x, batch_y)]

    def expected(rows, batch, r, most, with_self=True):
        lengths = np.linalg.norm(rows[:, None] - x, axis=2)
        lengths[batch[:, None] != batch_x] = np.inf
        if not with_self:
            np.fill_diagonal(lengths, np.inf)
        is_kept = (lengths < r) & (lengths.argsort(axis=1).argsort(axis=1) < most)
        return np.argwhere(is_kept).tolist()

    def rows_of(edges):
        return sorted(tensors.get(edges).T.tolist())

    assert rows_of(ours.knn(*given[:2], 4, *given[2:])) == expected(y, batch_y, np.inf, 4)
    found = ours.knn_graph(given[0], 4, given[2], loop).flip(0)
    assert rows_of(found) == expected(x, batch_x, np.inf, 4, loop)
    for most in (3, 250):
        found = ours.radius(*given[:2], 0.2, *given[2:], most)
        assert rows_of(found) == expected(y, batch_y, 0.2, most)
        found = ours.radius_graph(given[0], 0.2, given[2], loop, most, "target_to_source")
        assert rows_of(found) == expected(x, batch_x, 0.2, most, loop)
    with pytest.raises(NotImplementedError, match="cosine"):
        ours.knn_graph(given[0], 4, cosine=True)
