"""Measures how the time and the memory of calls from Python grow from N particles to 10 N.

It fails if either grows more than 15-fold, unless the result grows as much.
"""

import sys
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import plesio
import plesio.ase

PARTICLES = 100_000
SHAPES = ["uniform", "clustered", "flat", "coincident", "giant"]


def scene(shape: str, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions in spatial order and their radii, with about 14 neighbors each."""
    random = np.random.default_rng(1)
    side = np.sqrt(count / 2) if shape == "flat" else np.cbrt(count)
    positions, radii = side * random.random((count, 3)), np.full(count, 0.75)
    if shape == "clustered":
        sizes = random.uniform(2, 8, count // 100).repeat(100)[:, None]
        positions = 100 * positions[::100].repeat(100, 0) + sizes * positions / side
    if shape == "flat":
        positions[:, 2] = 0
    if shape == "coincident":
        positions[::2], radii[::2] = -2, 0
    if shape == "giant":
        radii[0] = side / 5
    order = np.lexsort((positions // 1.5).T)
    return positions[order], radii[order]


def compute(positions: np.ndarray, radii: np.ndarray | None, **settings: Any) -> int:
    return len(plesio.NeighborList(**settings).compute("ijd", positions, radii=radii)[0])


CALLS: dict[str, Callable[[np.ndarray, np.ndarray], int]] = {
    "edges": compute,
    "half, sorted": partial(compute, half=True, sorted=True),
    "max_edges": lambda x, radii: compute(x, radii, max_edges=20 * len(x)),
    "nearest": lambda x, _: compute(x, None, nearest=8),
    "nearest, long cutoff": lambda x, _: compute(x, None, cutoff=1e4, nearest=8),
    "nearest, skin": lambda x, _: compute(x, None, cutoff=1.5, nearest=8, skin=0.3),
    "ASE's call": lambda x, radii: len(
        plesio.ase.primitive_neighbor_list("i", False, np.eye(3), x, radii)
    ),
}


def cost(call: Callable[[], int]) -> np.ndarray:
    """Its seconds, its peak bytes, and the length of its result."""
    tracemalloc.start()
    edges = call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([min(timeit.repeat(call, number=1, repeat=3)), peak, edges])


def main() -> None:
    failed = False
    for shape in SHAPES:
        scenes = [scene(shape, count) for count in (PARTICLES, 10 * PARTICLES)]
        for name, call in CALLS.items():
            small, large = [cost(partial(call, *own)) for own in scenes]
            time, memory, result = large / small
            failed = failed or max(time, memory) > 1.5 * max(result, 10)
            print(f"{shape}, {name}: time {time:.1f}, memory {memory:.1f}, result {result:.1f}")
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
