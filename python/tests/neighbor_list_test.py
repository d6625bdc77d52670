"""`NeighborList` against brute force, with the arrays of each library."""

import gc
import itertools
import pickle
import tracemalloc

import numpy as np
import pytest

from plesio import NeighborList
from reference import (
    as_rows,
    assert_edges,
    crystal,
    edges_of,
    in_order,
    one_system,
    random_batch,
    vectors_of,
)


@pytest.mark.parametrize("pbc", list(itertools.product([False, True], repeat=3)), ids=str)
@pytest.mark.parametrize("atoms", [0, 1, 9, 300])
def test_finds_the_edges_of_one_system(library, rng, atoms, pbc):
    positions, cell = crystal(rng, atoms, outside=0.3)
    *found, vectors, lengths, count = library.compute(
        NeighborList(4.5), "ijSDdn", positions, cell, pbc
    )
    batch = one_system(positions, cell, pbc)
    assert_edges(found, edges_of(batch, 4.5))
    expected = vectors_of(batch, as_rows(*found))
    np.testing.assert_allclose(vectors, expected, atol=1e-12)
    np.testing.assert_allclose(lengths, np.linalg.norm(expected, axis=1), atol=1e-12)
    assert count == len(lengths)
    assert [array.dtype for array in found] == [np.int64, np.int64, np.int32]


def test_is_periodic_by_default_if_there_is_a_cell(library, rng):
    positions, cell = crystal(rng, 40, outside=0)
    for given, pbc in [((positions,), False), ((positions, cell), True)]:
        found = library.compute(NeighborList(4.0), "ijS", *given)
        assert_edges(found, edges_of(one_system(positions, cell, pbc), 4.0))


def test_an_open_axis_needs_no_vector(library, rng):
    positions, cell = crystal(rng, 40, outside=0)
    slab = one_system(positions, cell * [[1], [0], [1]], [True, False, True])
    assert_edges(library.compute(NeighborList(4.0), "ijS", *slab), edges_of(slab, 4.0))


def test_follows_batches_that_change_with_every_call(library, rng):
    neighbors = NeighborList(5.0)
    for systems in [1, 12, 3, 30, 2]:
        batch = random_batch(rng, rng.choice([0, 1, 2, 8, 33, 70], systems))
        *found, vectors = library.compute(neighbors, "ijSD", *batch)
        assert_edges(found, edges_of(batch, 5.0))
        np.testing.assert_allclose(vectors, vectors_of(batch, as_rows(*found)), atol=1e-12)


def test_molecules_need_only_their_systems(library, rng):
    batch = random_batch(rng, [5, 20, 0, 11], periodic=False)
    found = library.compute(NeighborList(4.0), "ijS", batch.positions, system=batch.system)
    assert_edges(found, edges_of(batch, 4.0))


def test_gives_floats_for_floats(library, rng):
    batch = random_batch(rng, [30, 50])
    batch = batch._replace(
        positions=batch.positions.astype(np.float32),
        cell=batch.cell.astype(np.float32),
        system=batch.system.astype(np.int32),
    )
    *found, vectors, lengths = library.compute(NeighborList(4.0), "ijSDd", *batch)
    assert_edges(found, edges_of(batch, 4.0))
    assert vectors.dtype == lengths.dtype == np.float32
    np.testing.assert_allclose(vectors, vectors_of(batch, as_rows(*found)), atol=1e-6)


def test_reads_views_with_gaps_and_other_orders(library, rng):
    batch = random_batch(rng, [30, 50])
    positions = library.put(np.repeat(batch.positions.T, 2, axis=1)).T[::2]
    cell = library.put(batch.cell.transpose(1, 2, 0).copy()).swapaxes(0, 2).swapaxes(1, 2)
    pbc = library.put(batch.pbc.T.copy()).T
    system = library.put(np.repeat(batch.system, 3))[::3]
    found = NeighborList(4.0).compute("ijS", positions, cell, pbc, system)
    assert_edges([library.get(array) for array in found], edges_of(batch, 4.0))


@pytest.mark.parametrize(
    "form",
    [
        lambda x: x.tolist(),
        lambda x: x.astype(">f8"),
        lambda x: x.astype(np.int16),
        lambda x: x.astype(np.float16),
        lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
        lambda x: np.frombuffer(b" " + x.tobytes(), offset=1).reshape(x.shape),
    ],
    ids=["list", "big-endian", "integers", "halves", "reversed", "unaligned and read-only"],
)
def test_takes_any_form_of_numbers(rng, form):
    positions, cell = rng.integers(0, 9, (50, 3)).astype(float), np.diag([9.0, 10, 11])
    found = NeighborList(3.5).compute("ijS", form(positions), form(cell))
    assert_edges(found, edges_of(one_system(positions, cell), 3.5))


def test_a_half_list_has_one_edge_of_each_pair(library, rng):
    batch = random_batch(rng, [2, 40, 1], periodic=True)
    i, j, shifts = library.compute(NeighborList(5.0, half=True), "ijS", *batch)
    both = np.concatenate([as_rows(i, j, shifts), as_rows(j, i, -shifts)])
    np.testing.assert_array_equal(in_order(both), edges_of(batch, 5.0))


def test_sorts_by_neighbor_and_shift(library, rng):
    batch = random_batch(rng, [3, 60], periodic=True)
    found = library.compute(NeighborList(5.0, sorted=True), "ijS", *batch)
    np.testing.assert_array_equal(as_rows(*found), edges_of(batch, 5.0))


def test_only_a_strict_list_leaves_out_the_cutoff_itself(library):
    positions = [[0.0, 0, 0], [3, 4, 0]]
    assert library.compute(NeighborList(5.0), "n", positions) == [2]
    assert library.compute(NeighborList(5.0, strict=True), "n", positions) == [0]


def test_takes_cutoffs_by_type(library, rng):
    batch = random_batch(rng, [60, 25])
    types = rng.integers(0, 3, 85)
    table = np.array([[3, 5, 0], [5, 0, 0], [0, 0, 4.0]])
    neighbors = NeighborList({(0, 0): 3, (1, 0): 5, (2, 2): 4})
    found = library.compute(neighbors, "ijS", *batch, types=types)
    assert_edges(found, edges_of(batch, table[np.ix_(types, types)]))


@pytest.mark.parametrize("gap", [None, 0.7])
def test_takes_cutoffs_by_radius(library, rng, gap):
    batch = random_batch(rng, [60, 25])
    radii = rng.uniform(0.2, 2.5, 85)
    found = library.compute(NeighborList(gap), "ijS", *batch, radii=radii)
    assert_edges(found, edges_of(batch, radii[:, None] + radii + (gap or 0)))


@pytest.mark.parametrize(("cutoff", "skin", "searches"), [(None, 0.5, 2), (3, 0, 2), (3, 0.5, 1)])
def test_keeps_the_nearest(library, rng, cutoff, skin, searches):
    batch = random_batch(rng, [40, 70], periodic=True)
    neighbors = NeighborList(cutoff, nearest=6, skin=skin)
    for _ in range(2):
        batch.positions[:] += rng.uniform(-0.14, 0.14, batch.positions.shape)
        found = library.compute(neighbors, "ijS", *batch)
        edges = edges_of(batch, cutoff or 5.5)
        lengths = np.linalg.norm(vectors_of(batch, edges), axis=1)
        edges = edges[np.lexsort((lengths, edges[:, 0]))]
        ranks = np.arange(len(edges)) - np.searchsorted(edges[:, 0], edges[:, 0])
        assert_edges(found, in_order(edges[ranks < 6]))
    assert neighbors.searches == searches


@pytest.mark.parametrize("sizes", [[3], [150], [20, 3, 45]], ids=str)
def test_a_skin_follows_particles_that_are_wrapped(library, rng, sizes):
    batch = random_batch(rng, sizes, periodic=True)
    neighbors = NeighborList(4.0, skin=1.0)
    for _ in range(3):
        periods = rng.integers(-1, 2, batch.positions.shape)
        batch.positions[:] += np.einsum("pa,pak->pk", periods, batch.cell[batch.system])
        batch.positions[:] += rng.uniform(-0.1, 0.1, batch.positions.shape)
        *found, vectors = library.compute(neighbors, "ijSD", *batch)
        assert_edges(found, edges_of(batch, 4.0))
        np.testing.assert_allclose(vectors, vectors_of(batch, as_rows(*found)), atol=1e-10)
    assert neighbors.searches == 1


@pytest.mark.parametrize("half", [False, True])
@pytest.mark.parametrize("sizes", [[200], [80, 0, 2, 100]], ids=str)
@pytest.mark.parametrize("cutoffs", ["same", "by type", "by radius"])
def test_a_skin_gives_each_quantity_as_edges_come_and_go(library, rng, cutoffs, sizes, half):
    batch = random_batch(rng, sizes, periodic=True)
    types = rng.integers(0, 2, sum(sizes))
    radii = rng.uniform(0, 2.5, sum(sizes))
    by_type = np.array([[4.0, 3.0], [3.0, 0.0]])
    cutoff, named, limits = {
        "same": (4.0, {}, 4.0),
        "by type": ({(0, 0): 4.0, (0, 1): 3.0}, {"types": types}, by_type[types][:, types]),
        "by radius": (None, {"radii": radii}, radii[:, None] + radii),
    }[cutoffs]
    neighbors = NeighborList(cutoff, half=half, skin=2.0)
    # Outputs are sized by the call before, so the number of edges both rises and falls.
    for scale in [1, 0.95, 1.18]:
        batch = batch._replace(positions=scale * batch.positions, cell=scale * batch.cell)
        *found, vectors, distances = library.compute(neighbors, "ijSDd", *batch, **named)
        expected = edges_of(batch, limits)
        if half:
            rows = expected.tolist()
            expected = expected[[(i, 0, 0, 0) < (j, *shift) for i, j, *shift in rows]]
        assert_edges(found, expected)
        np.testing.assert_allclose(vectors, vectors_of(batch, as_rows(*found)), atol=1e-10)
        np.testing.assert_allclose(distances, np.linalg.norm(vectors, axis=1), atol=1e-10)
    assert neighbors.searches == 1


def test_a_skin_saves_searches_while_particles_move_and_cells_change(library, rng):
    batch = random_batch(rng, [20, 3, 45])
    neighbors = NeighborList(4.0, skin=1.0)
    for _ in range(30):
        strains = np.eye(3) + rng.normal(0, 0.004, batch.cell.shape)
        positions = np.einsum("pa,pak->pk", batch.positions, strains[batch.system])
        positions += rng.normal(0, 0.04, positions.shape)
        batch = batch._replace(positions=positions, cell=batch.cell @ strains)
        assert_edges(library.compute(neighbors, "ijS", *batch), edges_of(batch, 4.0))
    assert 1 < neighbors.searches < 15


@pytest.mark.parametrize("change", ["position", "cell", "pbc", "system", "radius", "size"])
def test_a_skin_notices_a_change_in_any_one_system(library, rng, change):
    batch = random_batch(rng, [20, 20, 20], periodic=[True, True, False])
    radii = np.full(60, 2.0)
    neighbors = NeighborList(skin=0.5)
    for _ in range(2):
        library.compute(neighbors, "i", *batch, radii=radii)
    assert neighbors.searches == 1
    if change == "position":
        batch.positions[45] = batch.positions[50] + 0.5
    elif change == "cell":
        batch.cell[2] *= 0.8
    elif change == "pbc":
        batch.pbc[1, 2] = True
    elif change == "system":
        batch.system[35:40] = 2
    elif change == "radius":
        radii[30] = 4.0
    else:
        batch, radii = batch._replace(positions=batch[0][:-1], system=batch[3][:-1]), radii[:-1]
    found = library.compute(neighbors, "ijS", *batch, radii=radii)
    assert_edges(found, edges_of(batch, radii[:, None] + radii))


def test_a_skin_notices_a_new_type(library):
    neighbors = NeighborList({(0, 0): 1.0, (0, 1): 3.0}, skin=0.5)
    positions = [[0.0, 0, 0], [2, 0, 0]]
    assert library.compute(neighbors, "n", positions, types=[0, 0]) == [0]
    assert library.compute(neighbors, "n", positions, types=[0, 1]) == [2]


def test_fills_up_to_a_fixed_number_of_edges(library, rng):
    neighbors = NeighborList(4.0, max_edges=4000)
    for sizes in [[20, 30], [40, 10], [5, 5, 60], [2]]:
        batch = random_batch(rng, sizes)
        *found, vectors, lengths, count = library.compute(neighbors, "ijSDdn", *batch)
        assert len(lengths) == 4000
        assert_edges([array[:count] for array in found], edges_of(batch, 4.0))
        for array, padding in zip([*found, vectors, lengths], [-1, -1, 0, 0, 0], strict=True):
            assert np.all(array[count:] == padding)


def test_an_overflow_shows_in_the_count_or_else_raises(library, rng):
    positions, cell = crystal(rng, 50)
    loose, dense = one_system(positions, cell), one_system(positions / 2, cell / 2)
    fitting, needed = edges_of(loose, 4.0), len(edges_of(dense, 4.0))
    neighbors = NeighborList(4.0, max_edges=len(fitting))
    for _ in range(2):
        lengths, count = library.compute(neighbors, "dn", *dense)
        assert count == needed
        assert np.all(np.isnan(lengths))
        assert_edges(library.compute(neighbors, "ijSn", *loose)[:3], fitting)
        with pytest.raises(RuntimeError, match=f"{needed} edges, but max_edges is {len(fitting)}"):
            library.compute(neighbors, "d", *dense)
        assert_edges(library.compute(neighbors, "ijS", *loose), fitting)


@pytest.mark.parametrize("spoilt", ["positions", "cell", "system"])
def test_bad_values_show_in_the_count_of_a_call_that_does_not_wait(library, rng, spoilt):
    batch = random_batch(rng, [20, 30], periodic=True)
    neighbors = NeighborList(4.0, max_edges=3000)
    library.compute(neighbors, "dn", *batch)
    array = getattr(batch, spoilt).copy()
    array[-1] = -1 if spoilt == "system" else np.nan
    lengths, count = library.compute(neighbors, "dn", *batch._replace(**{spoilt: array}))
    assert count > 3000
    assert np.all(np.isnan(lengths))
    *found, count = library.compute(neighbors, "ijSn", *batch)
    assert_edges([array[:count] for array in found], edges_of(batch, 4.0))


def test_results_outlive_the_next_call_and_the_object(library, rng):
    first, second = random_batch(rng, [50]), random_batch(rng, [50])
    neighbors = NeighborList(4.0)
    found = neighbors.compute("ijS", *map(library.put, first))
    library.compute(neighbors, "ijS", *second)
    del neighbors
    gc.collect()
    library.compute(NeighborList(4.0), "ijS", *second)
    assert_edges([library.get(array) for array in found], edges_of(first, 4.0))


def test_working_memory_is_numpys_and_goes_with_the_object(rng):
    positions, cell = crystal(rng, 5000)
    tracemalloc.start()
    try:
        neighbors = NeighborList(5.0)
        (count,) = neighbors.compute("n", positions, cell)
        held = tracemalloc.get_traced_memory()[0]
        del neighbors
        left = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert held > 4 * count
    assert left < held / 100


def test_can_be_pickled_after_use(rng):
    batch = random_batch(rng, [30])
    neighbors = NeighborList(4.0, sorted=True, skin=0.5)
    neighbors.compute("i", *batch)
    found = pickle.loads(pickle.dumps(neighbors)).compute("ijS", *batch)
    np.testing.assert_array_equal(as_rows(*found), edges_of(batch, 4.0))


@pytest.mark.parametrize("skin", [0.0, 0.5])
def test_shifts_that_are_written_in_place_outlive_later_calls(library, rng, skin):
    neighbors = NeighborList({(0, 0): 5.0}, skin=skin)
    results = []
    for atoms in [300, 295, 298, 420, 410, 60, 400]:
        batch = one_system(*crystal(rng, atoms, outside=0))
        arrays, types = list(map(library.put, batch)), library.put(np.zeros(atoms, int))
        results.append((batch, neighbors.compute("ijSD", *arrays, types=types)))
        neighbors.compute("ij", arrays[0] + 1, *arrays[1:], types=types)
    for batch, found in results:
        i, j, shifts, vectors = map(library.get, found)
        assert_edges([i, j, shifts], edges_of(batch, 5.0))
        np.testing.assert_allclose(vectors, vectors_of(batch, as_rows(i, j, shifts)), atol=1e-10)
    bases = [getattr(found[2], "_base", getattr(found[2], "base", None)) for _, found in results]
    expected = [True, True, True, True, True, False, True]
    if skin > 0 and "cpu" not in str(getattr(results[0][1][2], "device", "cpu")):
        # On a GPU, all arrays of a call with a skin are made before their length is known.
        expected = [True] * 7
    assert [base is not None for base in bases] == expected


@pytest.mark.parametrize("settings", [{}, {"skin": 0.5}, {"max_edges": 2000}], ids=str)
def test_a_type_that_the_cutoffs_leave_out_has_no_edges(library, rng, settings):
    batch = random_batch(rng, [40])
    neighbors = NeighborList({(6, 6): 4.0}, **settings)
    for other in (6, 1, 8, 32767):
        types = rng.choice([6, other], 40)
        *found, count = library.compute(neighbors, "ijSn", *batch, types=types)
        expected = edges_of(batch, 4.0 * np.outer(types == 6, types == 6))
        assert_edges([array[:count] for array in found], expected)


@pytest.mark.parametrize("cutoff", [4.0, {(0, 0): 4.0, (0, 1): 3.0}, None], ids=str)
def test_the_nearest_of_all_particles_always_fit(library, rng, cutoff):
    positions, cell = crystal(rng, 300)
    named = {"types": np.arange(300) % 2} if isinstance(cutoff, dict) else {}
    plain = NeighborList(cutoff, nearest=6, sorted=True)
    padded = NeighborList(cutoff, nearest=6, sorted=True, max_edges=6 * 300)
    for scale in (3, 1, 0.3, 0.01):
        given = (scale * positions, scale * cell)
        lengths, count = library.compute(padded, "dn", *given, **named)
        np.testing.assert_array_equal(lengths[:count], plain.compute("d", *given, **named)[0])


def test_radii_may_grow_as_long_as_the_edges_fit(library, rng):
    batch = random_batch(rng, [40])
    neighbors = NeighborList(max_edges=5000)
    for largest in (0.1, 1, 3):
        radii = rng.uniform(0, largest, 40)
        *found, count = library.compute(neighbors, "ijSn", *batch, radii=radii)
        assert_edges([array[:count] for array in found], edges_of(batch, radii[:, None] + radii))


@pytest.mark.parametrize("skin", [0.0, 0.5])
def test_the_nearest_within_a_long_cutoff_are_those_without_one(library, rng, skin):
    neighbors = NeighborList(1e3, nearest=4, sorted=True, skin=skin)
    positions = rng.random((200_000, 3))
    for _ in range(2):
        positions += rng.normal(0, 0.01, positions.shape)
        (expected,) = NeighborList(nearest=4, sorted=True).compute("j", positions)
        np.testing.assert_array_equal(library.compute(neighbors, "j", positions)[0], expected)


@pytest.mark.parametrize("pbc", [None, True, (False, True), np.array([[True, False]] * 2)], ids=str)
def test_takes_positions_in_a_plane(library, rng, pbc):
    batch = random_batch(rng, [20, 30], periodic=True)
    batch.positions[:, 2] = batch.cell[:, :2, 2] = batch.pbc[:, 2] = 0
    batch.pbc[:, :2] = True if pbc is None else pbc
    positions, cell = map(library.put, (batch.positions[:, :2], batch.cell[:, :2, :2]))
    found = NeighborList(2.0).compute("ijSD", positions, cell, pbc, library.put(batch.system))
    i, j, shifts, vectors = map(library.get, found)
    edges = as_rows(i, j, np.pad(shifts, [(0, 0), (0, 1)]))
    assert_edges((i, j, edges[:, 2:]), edges_of(batch, 2.0))
    np.testing.assert_allclose(vectors, vectors_of(batch, edges)[:, :2], atol=1e-12)


def test_positions_of_16_bits_give_their_own_type(library):
    positions = np.eye(3, dtype=np.float16)
    vectors, lengths = library.compute(NeighborList(2.0), "Dd", positions)
    assert vectors.dtype == lengths.dtype == np.float16
    np.testing.assert_array_equal(lengths, np.full(6, np.sqrt(2), np.float16))


@pytest.mark.parametrize("seed", range(6))
def test_follows_a_random_sequence_of_changes(library, seed):
    rng = np.random.default_rng(seed)
    cutoffs = {(0, 0): 4.0, (0, 1): 3.0, (1, 2): 2.0}
    table = np.array([[4, 3, 0, 0], [3, 0, 2, 0], [0, 2, 0, 0], [0] * 4])
    lists = [NeighborList(cutoffs, skin=0.5), NeighborList(cutoffs, max_edges=3000)]
    batch, types = random_batch(rng, [10, 20]), rng.integers(0, 3, 30)
    for change in rng.choice(["move", "move", "wrap", "strain", "type", "new", "spoil"], 25):
        positions, cell, pbc, system = batch
        if change == "move":
            positions += rng.normal(0, 0.05, positions.shape)
        elif change == "wrap":
            periods = rng.integers(-1, 2, positions.shape) * pbc[system]
            positions += np.einsum("na,nak->nk", periods, cell[system])
        elif change == "strain":
            strain = np.eye(3) + rng.normal(0, 0.02, (3, 3))
            batch = batch._replace(positions=positions @ strain, cell=cell @ strain)
        elif change == "type":
            types[rng.integers(len(types))] = rng.integers(4)
        elif change == "new":
            batch = random_batch(rng, rng.integers(1, 20, rng.integers(1, 4)))
            types = rng.integers(0, 3, len(batch.system))
        for neighbors in lists:
            if change == "spoil":
                with pytest.raises(ValueError, match="NaN"):
                    library.compute(neighbors, "i", positions * np.nan, *batch[1:], types=types)
            *found, count = library.compute(neighbors, "ijSn", *batch, types=types)
            expected = edges_of(batch, table[np.ix_(types, types)])
            assert_edges([array[:count] for array in found], expected)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("settings", [{}, {"half": True}, {"strict": True}], ids=str)
def test_a_small_molecule_has_the_edges_that_the_engine_finds(rng, dtype, settings):
    for atoms, side, is_taken in [(0, 0, 1), (64, 0, 1), (65, 0, 0), (30, 16, 1), (30, 6, 0)]:
        # Some of these lie at exactly the cutoff.
        positions = (rng.integers(0, 10, (atoms, 3)) / 2 - 40).astype(dtype)
        cell = side * np.array([[1, 0, 0], [0.3, 1, 0], [0, -0.2, 1]]) if side else None
        neighbors = NeighborList(2.5, sorted=True, **settings)
        found = neighbors.compute("dSiDj", positions, cell)
        assert (neighbors.searches, neighbors._search.molecules) == (1, is_taken)
        expected = neighbors.compute("dSiDjn", positions, cell)
        assert neighbors._search.molecules == is_taken
        for own, other in zip(found, expected[:-1], strict=True):
            np.testing.assert_array_equal(own, other, strict=True)


def test_lengths_are_the_same_without_shifts(rng, library):
    """Unless they are asked for, the list of a large box has none."""
    cell = np.array([[21.0, 0, 0], [9, 18, 0], [-6, 7.5, 15]])
    positions = library.put(rng.uniform(-3, 3, (1500, 3)) @ cell)
    neighbors = NeighborList(4.0)
    *expected, shifts = map(library.get, neighbors.compute("ijDdS", positions, cell))
    assert np.abs(shifts).max() > 3
    for found, array in zip(neighbors.compute("ijDd", positions, cell), expected, strict=True):
        np.testing.assert_array_equal(library.get(found), array, strict=True)
