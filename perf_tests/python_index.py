"""Times calls on points of several shapes beside their peers, all on one core.

    python_index.py [SHAPE...] [POINTS...]              an `Index`, beside SciPy
    python_index.py stand-ins [SHAPE...] [POINTS...]    each stand-in, beside what it stands in for
    python_index.py gpu [SHAPE...]    the nearest of a million points in CuPy, beside jz-tree

A shape is uniform, clustered, flat or line. By default it takes all four, with 10 to a million
points. Each cell is Plesio's time in ms, and how many times as fast as the peer that is.
"""

import dataclasses
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

import plesio

SHAPES = ("uniform", "clustered", "flat", "line")
Call = Callable[[], object]
# A name, Plesio's call, and the peer's with each of its settings.
Race = tuple[str, Call, list[Call]]


def points_of(shape: str, count: int, seed: int = 1) -> np.ndarray:
    """In the unit cube, and in random order."""
    random = np.random.default_rng(seed)
    points = random.random((count, 3))
    if shape == "clustered":
        # Plummer's sphere, without its farthest hundredth.
        radii = (random.uniform(1e-12, 0.99, (count, 1)) ** (-2 / 3) - 1) ** -0.5
        directions = random.normal(size=(count, 3))
        return np.array(0.5 + radii / 25 * directions / np.linalg.norm(directions, axis=1)[:, None])
    points[:, {"uniform": 3, "flat": 2, "line": 1}[shape] :] = 0.5
    return points


def seconds_of(calls: list[Call], budget: float = 0.4) -> list[float]:
    """The medians of calls that take turns, after a first call that meets untouched memory.

    A short call is repeated within its turn. One of more than five seconds is timed only once.
    """

    def once(call: Call, repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        return (time.perf_counter() - start) / repeats

    first = [once(call, 1) for call in calls]
    repeats = {n: max(1, int(1e-3 / seconds)) for n, seconds in enumerate(first) if seconds < 5}
    turns = max(3, int(budget / max(sum(first), 1e-3 * len(calls))))
    times = [{n: once(calls[n], count) for n, count in repeats.items()} for _ in range(turns)]
    return [statistics.median(turn.get(n, own) for turn in times) for n, own in enumerate(first)]


def own_nearest(points: np.ndarray, k: int, leaf_size: int) -> object:
    """SciPy is fastest with midpoint splits, and with the queries in its tree's order."""
    tree = cKDTree(points, leaf_size, balanced_tree=False)
    return tree.query(points[tree.indices], k + 1)


def index_races(shape: str, count: int) -> Iterator[Race]:
    points, others = points_of(shape, count), points_of(shape, count, 2)
    for k in (1, 16):
        peers: list[Call] = [partial(own_nearest, points, k, size) for size in (16, 32)]
        ours = partial(lambda k: plesio.Index(points).nearest(k=k), k)
        yield f"Own {k} nearest, with the build", ours, peers
    index, tree = plesio.Index(points), cKDTree(points, balanced_tree=False)
    # Each ball holds about ten points.
    radii = index.nearest(others, min(10, count))[1][:, -1].copy()
    for name, size in [("1 query", 1), ("A hundredth", count // 100 + 1), ("As many", count)]:
        queries, own = others[:size], radii[:size]
        yield f"{name}: nearest", partial(index.nearest, queries), [partial(tree.query, queries)]
        peer = partial(tree.query_ball_point, queries, own, return_sorted=False)
        yield f"{name}: within", partial(index.within, queries, own, "ij"), [peer]
    peer = partial(tree.query_ball_point, others, radii, return_length=True)
    yield "As many: count", partial(index.count, others, radii), [peer]
    radius = float(np.quantile(radii, 0.2))
    peer = partial(tree.query_pairs, radius, output_type="ndarray")
    yield "All pairs", partial(index.pairs, radius, "ij"), [peer]


def stand_in_races(shape: str, count: int) -> Iterator[Race]:
    """Each side gets the same arguments, and builds what it needs in each call."""
    import torch
    import torch_cluster
    import vesin
    from MDAnalysis.lib import distances

    import plesio.mdanalysis
    import plesio.scipy
    import plesio.torch_geometric
    import plesio.vesin

    def race(name: str, ours: Any, peer: Any, call: Callable[[Any], object]) -> Race:
        return name, partial(call, ours), [partial(call, peer)]

    torch.set_num_threads(1)
    points, others = 100 * points_of(shape, count), 100 * points_of(shape, count, 2)
    index = plesio.Index(points)
    radius = min(float(np.quantile(index.nearest(others, min(10, count))[1][:, -1], 0.2)), 30)

    trees = plesio.scipy.cKDTree, partial(cKDTree, balanced_tree=False)
    yield race("`query`", *trees, lambda tree: tree(points).query(others))
    yield race(
        "`query_ball_point`", *trees, lambda tree: tree(points).query_ball_point(others, radius)
    )
    yield race("`query_pairs`", *trees, lambda tree: tree(points).query_pairs(radius))

    atoms, box = points.astype(np.float32), np.array([100] * 3 + [90] * 3)
    selection = atoms[index.nearest(others[0], min(count // 100 + 1, 1000))[0][0]]
    modules = plesio.mdanalysis, distances
    yield race(
        "`capped_distance` of a selection",
        *modules,
        lambda module: module.capped_distance(selection, atoms, radius, box=box),
    )
    yield race(
        "`self_capped_distance`",
        *modules,
        lambda module: module.self_capped_distance(atoms, radius, box=box),
    )

    x, graphs = torch.from_numpy(atoms), (plesio.torch_geometric, torch_cluster)
    yield race("`radius_graph`", *graphs, lambda module: module.radius_graph(x, radius))
    yield race("`knn_graph`", *graphs, lambda module: module.knn_graph(x, 16))

    ours, peer = [
        module.NeighborList(cutoff=radius, full_list=True, n_threads=1).compute
        for module in (plesio.vesin, vesin)
    ]
    cell = 100.0 * np.eye(3)
    yield race("vesin's `compute`", ours, peer, lambda call: call(points, cell, True, "ijS", False))


def print_on_gpu(shapes: list[str]) -> None:
    """Both get floats, and build their trees. The peer counts each point among its own nearest."""
    import cupy
    import jax
    from jztree.config import KNNConfig
    from jztree.knn import knn

    # Its default has too little room for some of these.
    config = KNNConfig(alloc_fac_ilist=400.0)
    config = dataclasses.replace(config, tree=dataclasses.replace(config.tree, alloc_fac_nodes=2.0))

    def ours(points: object, k: int) -> None:
        plesio.Index(points).nearest(k=k)

    def theirs(points: object, k: int) -> None:
        for array in knn.jit(points, k, cfg=config):
            array.block_until_ready()

    print("| Points | k | Plesio, ms | jz-tree, ms | Times as fast |\n|---|--:|--:|--:|--:|")
    for shape, k in itertools.product(shapes, (8, 16, 50)):
        points = points_of(shape, 10**6).astype(np.float32)
        calls: list[Call] = [
            partial(ours, cupy.asarray(points), k),
            partial(theirs, jax.device_put(points), k),
        ]
        for call in calls:
            call()
        own, peer = seconds_of(calls)
        print(
            f"| {shape} | {k} | {1e3 * own:.2f} | {1e3 * peer:.2f} | {peer / own:.1f} |", flush=True
        )


def main(arguments: list[str]) -> None:
    if arguments[:1] == ["gpu"] and set(arguments[1:]) <= set(SHAPES):
        return print_on_gpu(arguments[1:] or list(SHAPES))
    races = index_races
    if arguments[:1] == ["stand-ins"]:
        races, arguments = stand_in_races, arguments[1:]
    if not all(word in SHAPES or word.isdigit() for word in arguments):
        sys.exit(__doc__)
    plesio.set_num_threads(1)
    counts = [int(word) for word in arguments if word.isdigit()] or [10**n for n in range(1, 7)]
    for shape in [word for word in arguments if word in SHAPES] or SHAPES:
        rows: dict[str, list[str]] = {}
        for count in counts:
            for name, ours, peers in races(shape, count):
                own, *theirs = seconds_of([ours, *peers])
                rows.setdefault(name, []).append(f"{1e3 * own:.3g} ({min(theirs) / own:.1f})")
        print(f"\n| {shape} |", *[f"{count:,} points |" for count in counts])
        print("|---" + "|--:" * len(counts) + "|")
        for name, cells in rows.items():
            print(f"| {name} |", *[f"{cell} |" for cell in cells], flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
