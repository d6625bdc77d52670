"""An index against brute force."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from plesio import Index

# Each is reduced, so brute force needs only a few images.
BOXES = {
    "open": (np.diag([7.0, 6, 5]), [False] * 3),
    "rectangular": (np.diag([7.0, 6, 5]), [True] * 3),
    "slab": (np.diag([7.0, 6, 5]), [True, False, True]),
    "rod": (np.diag([0.3, 0.4, 90]), [True] * 3),
    "triclinic": (np.array([[7, 0, 0], [3, 6, 0], [-2, 2.5, 5]]), [True] * 3),
    "dodecahedron": (np.array([[6, 0, 0], [0, 6, 0], [3, 3, 18**0.5]]), [True] * 3),
    "hexagonal plane": (np.array([[9, 0], [4.5, 7.8]]), [True] * 2),
    "open plane": (np.diag([9.0, 8]), [False] * 2),
}


def nearest_images(queries, points, cell, pbc):
    """The vector from each query to each point."""
    vectors = points[None] - queries[:, None]
    vectors = vectors - (np.rint(vectors @ np.linalg.inv(cell)) * pbc) @ cell
    best = vectors.copy()
    for shift in itertools.product(*[[-1, 0, 1] if periodic else [0] for periodic in pbc]):
        image = vectors + np.array(shift) @ cell
        is_nearer = (image**2).sum(-1) < (best**2).sum(-1)
        best[is_nearer] = image[is_nearer]
    return best


@pytest.fixture(params=itertools.product(BOXES, ["inside", "outside"]), ids=" ".join)
def case(request, rng, library):
    name, where = request.param
    cell, pbc = BOXES[name]
    low, high = (0, 1) if where == "inside" else (-1.5, 2.5)
    points, queries = [rng.uniform(low, high, (n, len(cell))) @ cell for n in (150, 70)]
    return Index(library.put(points), cell, pbc), points, queries, cell, pbc


def lengths_of(queries, points, cell, pbc):
    """With None as the queries, a point is infinitely far from itself."""
    vectors = nearest_images(points if queries is None else queries, points, cell, pbc)
    lengths = np.linalg.norm(vectors, axis=-1)
    if queries is None:
        np.fill_diagonal(lengths, np.inf)
    return vectors, lengths


@pytest.mark.parametrize("has_queries", [True, False])
def test_finds_the_nearest(case, library, has_queries):
    index, points, queries, cell, pbc = case
    queries = queries if has_queries else None
    _, lengths = lengths_of(queries, points, cell, pbc)
    for k, cutoff in itertools.product([1, 3, 16, 100, 160], [np.inf, 1.3]):
        padded = np.pad(lengths, [(0, 0), (0, 10)], constant_values=np.inf)
        padded[padded > cutoff] = np.inf
        order = np.argsort(padded, axis=1, kind="stable")[:, :k]
        expected = np.take_along_axis(padded, order, 1)
        j, d = map(library.get, index.nearest(queries, k, cutoff))
        np.testing.assert_array_equal(j, np.where(expected < np.inf, order, -1))
        np.testing.assert_allclose(d, expected, rtol=1e-11)


@pytest.mark.parametrize("has_queries", [True, False])
def test_finds_and_counts_those_within_a_radius(case, library, rng, has_queries):
    index, points, queries, cell, pbc = case
    queries = queries if has_queries else None
    vectors, lengths = lengths_of(queries, points, cell, pbc)
    for radius in (0, 1.2, 4.0, np.inf, rng.uniform(0, 5, len(lengths))):
        is_near = (lengths <= np.reshape(radius, (-1, 1))) & (lengths < np.inf)
        i, j, found, d = map(library.get, index.within(queries, radius, "ijDd"))
        assert np.all(np.diff(i) >= 0)
        order = np.lexsort([j, i])
        np.testing.assert_array_equal([i[order], j[order]], is_near.nonzero())
        np.testing.assert_allclose(found, vectors[i, j], atol=1e-11)
        np.testing.assert_allclose(d, lengths[i, j], rtol=1e-11)
        np.testing.assert_array_equal(library.get(index.count(queries, radius)), is_near.sum(1))


@pytest.mark.parametrize("real", ["float64", "float32"])
@pytest.mark.parametrize("axes", [2, 3])
def test_a_few_queries_skip_python_and_get_what_many_do(rng, real, axes):
    points, queries = rng.random((2, 1100, axes)).astype(real)
    index = Index(points, [1] * axes)
    for radius in (0.1, 1, np.full(1100, 0.1)):
        few = radius if np.isscalar(radius) else radius[:10:2]
        assert index._tree.native.within_few("i", queries, radius, False, False) is None
        assert index._tree.native.within_few("i", queries[:10:2], few, False, False) is not None
        many = index.within(queries, radius, "ijDd")
        is_wanted = (many[0] < 10) & (many[0] % 2 == 0)
        expected = [array[is_wanted] for array in (many[0] // 2, *many[1:])]
        found = index.within(queries[:10:2], few, "ijDd")
        for own, other in zip(found, expected, strict=True):
            own, other = own[np.lexsort(found[1::-1])], other[np.lexsort(expected[1::-1])]
            np.testing.assert_array_equal(own, other, strict=True)


def test_a_few_queries_may_lie_in_memory_in_any_way(rng):
    index, queries = Index(rng.random((200, 3))), rng.random((5, 3))
    packed = np.zeros(5, [("flag", "u1"), ("x", "f8", 3)])
    packed["x"] = queries
    expected = index.within(queries, 0.3)
    assert len(expected[0]) > 20
    for same in (
        np.asfortranarray(queries),
        queries[::-1, ::-1].copy()[::-1, ::-1],
        queries.astype(">f8"),
        queries.astype(np.longdouble),
        packed["x"],
        np.ma.array(queries),
        queries.tolist(),
    ):
        for radius in (0.3, np.broadcast_to(0.3, 5), np.array(0.3), [0.3] * 5):
            np.testing.assert_array_equal(index.within(same, radius), expected)


def test_finds_each_pair_once(case, library):
    index, points, _, cell, pbc = case
    vectors, lengths = lengths_of(None, points, cell, pbc)
    for radius in (1.2, 50):
        i, j, found = map(library.get, index.pairs(radius, "ijD"))
        order = np.lexsort([j, i])
        np.testing.assert_array_equal([i[order], j[order]], np.triu(lengths <= radius).nonzero())
        np.testing.assert_allclose(found, vectors[i, j], atol=1e-11)


@pytest.mark.parametrize("name", ["rectangular", "triclinic", "dodecahedron"])
def test_counts_a_point_once_where_its_images_are_equally_near(library, name):
    cell, _ = BOXES[name]
    points = np.indices((4, 4, 4)).reshape(3, -1).T / 4 @ cell
    index = Index(library.put(points), cell)
    assert library.get(index.count(points, 100)).tolist() == [64] * 64
    j, _ = map(library.get, index.nearest(points, 64))
    np.testing.assert_array_equal(np.sort(j), np.tile(np.arange(64), (64, 1)))


def test_orders_equally_near_points_by_index_and_keeps_those_at_the_radius(library):
    points = np.indices((5, 5, 5)).reshape(3, -1).T[::-1] * 1.0
    index = Index(library.put(points))
    j, d = map(library.get, index.nearest([2, 2, 2], 4))
    assert (j.tolist(), d.tolist()) == ([[62, 37, 57, 61]], [[0, 1, 1, 1]])
    assert library.get(index.count([2, 2, 2], 1)).tolist() == [7]


def test_many_queries_in_any_order_among_clustered_points(library, rng):
    scipy = pytest.importorskip("scipy.spatial")
    points, queries = [rng.standard_cauchy((n, 3)) for n in (40000, 9000)]
    index, peer = Index(library.put(points)), scipy.cKDTree(points)
    for k in (1, 2, 8, 20, 50):
        j, d = map(library.get, index.nearest(queries, k))
        lengths, indices = peer.query(queries, range(1, k + 1))
        np.testing.assert_array_equal(j, indices)
        np.testing.assert_allclose(d, lengths, rtol=1e-14)
        own = library.get(index.nearest(None, k)[0])
        np.testing.assert_array_equal(own, peer.query(points, range(2, k + 2))[1])
    i, j = map(library.get, index.within(queries, 0.3, "ij"))
    rows = peer.query_ball_point(queries, 0.3)
    assert sorted(zip(i, j, strict=True)) == [(n, m) for n, row in enumerate(rows) for m in row]


@pytest.mark.timeout(60)
@pytest.mark.parametrize("name", ["rectangular", "slab", "triclinic"])
@pytest.mark.parametrize("corner", [0.02, -0.02])
def test_queries_far_from_a_cluster_in_a_periodic_box_take_no_longer(library, rng, name, corner):
    cell, pbc = BOXES[name]
    points, queries = (
        (corner + 0.04 * rng.random((200000, 3))) @ cell,
        rng.random((20000, 3)) @ cell,
    )
    j, _ = map(library.get, Index(library.put(points), cell, pbc).nearest(queries, 2))
    _, lengths = lengths_of(queries[:4], points, cell, pbc)
    np.testing.assert_array_equal(j[:4], lengths.argsort()[:, :2])


def test_takes_a_box_in_each_form(rng):
    points = rng.uniform(0, 9, (50, 3))
    hexagonal = [[4, 0, 0], [-2, 12**0.5, 0], [0, 0, 6]]
    for axes, short, matrix in [
        (3, [4, 5, 6], np.diag([4, 5, 6])),
        (3, [4, 4, 6, 90, 90, 120], hexagonal),
        (3, [2**0.5 * 3] * 3 + [60] * 3, np.linalg.cholesky(9 * (np.eye(3) + 1))),
        (2, [4, 5], np.diag([4, 5])),
        (2, [4, 4, 120], np.array(hexagonal)[:2, :2]),
    ]:
        found, expected = [Index(points[:, :axes], box).nearest(k=5) for box in (short, matrix)]
        np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_keeps_its_own_points_and_their_type(library, rng):
    points = rng.random((40, 2), np.float32)
    given = library.put(points)
    index = Index(given, [1, 1], [True, False])
    before = [library.get(array) for array in index.nearest(points, 3)]
    given[:] = 0
    for kept in (index, pickle.loads(pickle.dumps(index))):
        j, d = map(library.get, kept.nearest(points, 3))
        assert len(kept) == 40 and d.dtype == np.float32
        np.testing.assert_array_equal([j, d], before)


def test_may_be_empty_and_so_may_the_queries(library):
    none, one = library.put(np.zeros((0, 3))), library.put(np.zeros((1, 3)))
    assert [library.get(x).tolist() for x in Index(none).nearest(one)] == [[[-1]], [[np.inf]]]
    assert library.get(Index(none, [2, 2, 2]).count(one, 9)).tolist() == [0]
    assert Index(one).nearest(none, 2)[0].shape == (0, 2)
    assert len(Index(one).within(none, 1)[0]) == len(Index(none).pairs(1)[0]) == 0


def test_threads_may_ask_at_once(library, rng):
    index = Index(library.put(rng.random((20000, 3))), [1, 1, 1])
    batches = [rng.random((n, 3)) for n in (1, 300, 5000, 40)]

    def ask(queries):
        return [library.get(x) for x in (*index.nearest(queries, 4), *index.within(queries, 0.04))]

    expected = [ask(queries) for queries in batches]
    with ThreadPoolExecutor(4) as pool:
        for found, alone in zip(pool.map(ask, batches * 10), expected * 10, strict=True):
            assert all(map(np.array_equal, found, alone))


POINTS = np.arange(12.0).reshape(4, 3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda x: Index(x[:, :1]), r"points must have the shape \(N, 3\) or \(N, 2\)"),
        (lambda x: Index(x * np.nan), "particle 0 is NaN"),
        (lambda x: Index(x, [1, 2]), "box must have the shape"),
        (lambda x: Index(x, [1, 2, 0]), "vector c is zero"),
        (lambda x: Index(x, [1, 1, 1, 20, 20, 90]), "no box has the angles"),
        (lambda x: Index(x, None, True), "there is no box"),
        (lambda x: Index(x).nearest(x[:, :2]), "the queries have 2"),
        (lambda x: Index(x).nearest([[0, 0, 0], [0, np.inf, 0]]), "query 1 is NaN or infinite"),
        (lambda x: Index(x, [1, 1, 1]).count([1e30, 0, 0], 1), "query 0 .* too far out"),
        (lambda x: Index(x).nearest(x, 0), "k must be"),
        (lambda x: Index(x).nearest(x, 1, -1), "the cutoff must be"),
        (lambda x: Index(x * 1e200).nearest(), "use another unit"),
        (lambda x: Index(x).count(x, np.nan), "the radius must be"),
        (lambda x: Index(x).count(x, [1, 1, -2, 1]), "radius of query 2 .* is -2"),
        (lambda x: Index(x).within(x, [1, 1]), r"radius must have the shape \(4,\)"),
        (lambda x: Index(x).within(x, 1, "S"), "'S' is none of"),
    ],
)
def test_names_what_is_wrong(library, call, cause):
    with pytest.raises(ValueError, match=cause):
        call(library.put(POINTS))


@pytest.mark.timeout(60)
def test_refuses_a_radius_in_the_wrong_unit_at_once(rng):
    index = Index(rng.random((2_000_000, 3)))
    with pytest.raises(MemoryError, match="check the cutoff and its unit"):
        index.pairs(10)


def test_never_drops_a_gradient_in_silence(tensors):
    points = tensors.put(POINTS).requires_grad_()
    with pytest.raises(ValueError, match="no gradients"):
        Index(points).nearest()
    assert len(Index(points).pairs(6, "ij")[0]) == 3
