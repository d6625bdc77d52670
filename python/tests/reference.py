"""Random structures, and their edges by brute force in NumPy."""

import itertools
from typing import NamedTuple

import numpy as np


class Batch(NamedTuple):
    positions: np.ndarray
    cell: np.ndarray
    pbc: np.ndarray
    system: np.ndarray


def crystal(rng, atoms, density=0.08, outside=1.0):
    """Positions and a triclinic cell. The positions reach `outside` cells beyond it."""
    cell = np.eye(3) + rng.uniform(-0.25, 0.25, (3, 3))
    cell *= np.cbrt(max(atoms, 1) / density / abs(np.linalg.det(cell)))
    return rng.uniform(-outside, 1 + outside, (atoms, 3)) @ cell, cell


def random_batch(rng, sizes, periodic=None):
    crystals = [crystal(rng, atoms, outside=rng.choice([0, 0.5])) for atoms in sizes]
    pbc = rng.random((len(sizes), 3)) < 0.7 if periodic is None else periodic
    return Batch(
        np.concatenate([positions for positions, _ in crystals]),
        np.array([cell for _, cell in crystals]),
        np.broadcast_to(pbc, (len(sizes), 3)).copy(),
        np.repeat(np.arange(len(sizes)), sizes),
    )


def one_system(positions, cell, pbc=True):
    flags = np.broadcast_to(pbc, (1, 3)).copy()
    return Batch(positions, np.array([cell]), flags, np.zeros(len(positions), int))


def vectors_of(batch, edges):
    """`edges` has a row (i, j, S) for each edge."""
    i, j, shifts = edges[:, 0], edges[:, 1], edges[:, 2:]
    offsets = np.einsum("ea,eak->ek", shifts, batch.cell[batch.system[i]].astype(float))
    return batch.positions[j].astype(float) - batch.positions[i] + offsets


def in_order(edges):
    return edges[np.lexsort(edges.T[::-1])]


def edges_of(batch, cutoff):
    """A row (i, j, S) for each edge, in order. `cutoff` is a number, or one for each i and j."""
    cutoffs = np.broadcast_to(cutoff, (len(batch.positions),) * 2)
    found = [np.empty((0, 5), int)]
    for system in np.unique(batch.system):
        own = np.flatnonzero(batch.system == system)
        points, cell = batch.positions[own].astype(float), batch.cell[system].astype(float)
        limits = cutoffs[np.ix_(own, own)]
        inverse = np.linalg.pinv(cell)
        reach = np.ptp(points @ inverse, axis=0) + limits.max() * np.linalg.norm(inverse, axis=0)
        images = [range(-n, n + 1) for n in np.ceil(reach).astype(int) * batch.pbc[system]]
        differences = points[None] - points[:, None]
        for shift in itertools.product(*images):
            near = np.linalg.norm(differences + shift @ cell, axis=2) < limits
            if not any(shift):
                np.fill_diagonal(near, False)
            i, j = near.nonzero()
            found.append(np.column_stack([own[i], own[j], np.tile(shift, (len(i), 1))]))
    return in_order(np.concatenate(found))


def as_rows(i, j, shifts):
    return np.column_stack([i, j, shifts]).astype(int)


def assert_edges(found, expected):
    """`found` is i, j and S, ordered by i."""
    assert np.all(np.diff(found[0]) >= 0)
    np.testing.assert_array_equal(in_order(as_rows(*found)), expected)
