"""Stand-ins for `capped_distance` and `self_capped_distance` of `MDAnalysis.lib.distances`.

Like those, they round the coordinates to 32 bits. `method` and `backend` are ignored.
"""

from typing import Any

import numpy as np

from ._frameworks import Array
from ._index import Tree


def _coordinates(name: str, given: Array) -> Array:
    """`given` may be an `AtomGroup`, or one position."""
    array = np.asarray(getattr(given, "positions", given), dtype=np.float32)
    if array.ndim not in (1, 2) or array.shape[-1] != 3:
        raise ValueError(f"{name} must have the shape (3,) or (n, 3), but has {array.shape}")
    return array.reshape(-1, 3)


def _tree(points: Array, box: Array) -> Tree:
    if box is not None and np.shape(box) != (6,):
        raise ValueError("box must be [lx, ly, lz, alpha, beta, gamma]")
    # Points of 64 bits give distances of 64.
    return Tree(points.astype(float), None if box is None else np.asarray(box, dtype=np.float32))


def _pairs(
    tree: Tree,
    queries: Array,
    max_cutoff: float,
    min_cutoff: float | None,
    return_distances: bool,
    swaps: bool = False,
) -> Any:
    quantities = "Pd" if return_distances or min_cutoff is not None else "P"
    found = tree.within(quantities, queries, float(max_cutoff), half=queries is None)
    if min_cutoff is not None:
        is_far = found[1] > min_cutoff
        found = (found[0][is_far], found[1][is_far])
    pairs = found[0][:, ::-1].copy() if swaps else found[0]
    return (pairs, found[1]) if return_distances else pairs


def capped_distance(
    reference: Array,
    configuration: Array,
    max_cutoff: float,
    min_cutoff: float | None = None,
    box: Array = None,
    method: str | None = None,
    return_distances: bool = True,
    backend: str = "serial",
) -> Any:
    """The pairs of a `reference` and a `configuration` atom between the cutoffs, and distances."""
    first = _coordinates("reference", reference)
    second = _coordinates("configuration", configuration)
    # Passing over the atoms that are far from a small set takes less time than indexing them.
    swaps = len(first) < len(second)
    points, queries = (first, second) if swaps else (second, first)
    return _pairs(_tree(points, box), queries, max_cutoff, min_cutoff, return_distances, swaps)


def self_capped_distance(
    reference: Array,
    max_cutoff: float,
    min_cutoff: float | None = None,
    box: Array = None,
    method: str | None = None,
    return_distances: bool = True,
    backend: str = "serial",
) -> Any:
    """The same within one set, with each pair once."""
    tree = _tree(_coordinates("reference", reference), box)
    return _pairs(tree, None, max_cutoff, min_cutoff, return_distances)
