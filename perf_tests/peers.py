"""The peers that are Python packages, on the positions that Plesio gets.

    peers.py                   prints each peer that can be imported, its device and its job
    peers.py PEER DEVICE FILE  prints a line for each setting: name, list, seconds and pairs

FILE is what python_peers.cpp writes. A list is "full", "half", "edges" or "nearest". On a CPU a
peer has one thread and gives i and j. On a GPU it gives the shifts as well. For the nearest, the
file has their number in place of the cutoff.
"""

import importlib.util
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

REPEATS = 21


@dataclass
class Workload:
    cutoff: float
    sizes: Any
    cells: Any
    positions: Any


@dataclass
class Setting:
    name: str
    # Builds a list, and returns a function that counts its pairs.
    build: Callable[[], Callable[[], int]]
    kind: str = "full"


def read_workload(path: str) -> Workload:
    import numpy as np

    numbers = np.fromfile(path, dtype=np.float64)
    systems = int(numbers[1])
    sizes, cells, positions = np.split(numbers[2:], [systems, 10 * systems])
    return Workload(
        float(numbers[0]), sizes.astype(int), cells.reshape(-1, 3, 3), positions.reshape(-1, 3)
    )


def matscipy_cpu(workload: Workload) -> Iterator[Setting]:
    from matscipy.neighbours import neighbour_list

    def build() -> Callable[[], int]:
        i, _ = neighbour_list(
            "ij",
            positions=workload.positions,
            cell=workload.cells[0],
            pbc=[True] * 3,
            cutoff=workload.cutoff,
        )
        return partial(int, len(i))

    yield Setting("default", build)


def vesin_lists(calculator: Any, systems: Any, quantities: str) -> Callable[[], int]:
    """It takes one system at a time. Joining their lists is left out of its time."""
    pairs = sum(len(calculator.compute(*system, quantities, copy=False)[0]) for system in systems)
    return lambda: pairs


def vesin_cpu(workload: Workload) -> Iterator[Setting]:
    from vesin import NeighborList

    systems = [(workload.positions, workload.cells[0], True)]
    for kind in ("full", "half"):
        calculator = NeighborList(cutoff=workload.cutoff, full_list=kind == "full", n_threads=1)
        yield Setting("auto", partial(vesin_lists, calculator, systems, "P"), kind)


def scipy_cpu(workload: Workload) -> Iterator[Setting]:
    from scipy.spatial import cKDTree

    def build(leaf_size: int, balanced: bool) -> Callable[[], int]:
        tree = cKDTree(workload.positions, leafsize=leaf_size, balanced_tree=balanced)
        # Queries are fastest in the tree's own order. Each point finds itself too.
        _, found = tree.query(workload.positions[tree.indices], k=int(workload.cutoff) + 1)
        return partial(int, found.size - len(found))

    for leaf_size in (16, 32, 64):
        for split in ("median", "midpoint"):
            run = partial(build, leaf_size, split == "median")
            yield Setting(f"{split}/{leaf_size}", run, "nearest")


def vesin_gpu(workload: Workload) -> Iterator[Setting]:
    import torch
    from vesin import NeighborList

    positions = torch.split(
        torch.tensor(workload.positions, device="cuda"), workload.sizes.tolist()
    )
    cells = torch.tensor(workload.cells, device="cuda")
    periodic = torch.ones(3, dtype=torch.bool, device="cuda")
    systems = [(x, cell, periodic) for x, cell in zip(positions, cells, strict=True)]
    # Its other algorithm refuses a cutoff of more than half a cell.
    calculator = NeighborList(cutoff=workload.cutoff, full_list=True, algorithm="cell_list")
    yield Setting("cell_list", partial(vesin_lists, calculator, systems, "PS"), "edges")


def nvalchemiops_gpu(workload: Workload) -> Iterator[Setting]:
    import torch
    from nvalchemiops.torch.neighbors import neighbor_list, prepare_neighbor_list

    positions = torch.tensor(workload.positions, device="cuda")
    sizes = torch.tensor(workload.sizes, device="cuda")
    batch = {
        "cutoff": workload.cutoff,
        "cell": torch.tensor(workload.cells, device="cuda"),
        "pbc": torch.ones((len(sizes), 3), dtype=torch.bool, device="cuda"),
        "batch_idx": torch.repeat_interleave(sizes).int(),
        "batch_ptr": torch.nn.functional.pad(sizes.cumsum(0), (1, 0)).int(),
    }
    # It is told the longest row, and prepares all that it can beforehand.
    longest = int(neighbor_list(positions, **batch, method="batch_naive")[1].max())

    def build(state: Any, edges: bool) -> Callable[[], int]:
        result = neighbor_list(positions, cell=batch["cell"], state=state)
        return lambda: int(result[1][-1] if edges else result[1].sum())

    methods = {"naive": ("scalar", "tile"), "cell_list": ("atom_centric", "pair_centric")}
    for form in ("edges", "full"):
        for method, strategies in methods.items():
            for strategy in strategies:
                state = prepare_neighbor_list(
                    positions,
                    **batch,
                    method=f"batch_{method}",
                    strategy=strategy,
                    return_neighbor_list=form == "edges",
                    max_neighbors=longest,
                    fixed_cell=True,
                )
                yield Setting(f"{method}/{strategy}", partial(build, state, form == "edges"), form)


PEERS = {
    ("matscipy", "cpu"): matscipy_cpu,
    ("scipy", "cpu"): scipy_cpu,
    ("vesin", "cpu"): vesin_cpu,
    ("vesin", "gpu"): vesin_gpu,
    ("nvalchemiops", "gpu"): nvalchemiops_gpu,
}


def time_once(setting: Setting, device: str) -> tuple[float, int]:
    start = time.perf_counter()
    count_pairs = setting.build()
    if device == "gpu":
        sys.modules["torch"].cuda.synchronize()
    return time.perf_counter() - start, count_pairs()


def time_settings(peer: str, device: str, path: str) -> None:
    for setting in PEERS[peer, device](read_workload(path)):
        _, pairs = time_once(setting, device)
        times = [time_once(setting, device)[0]]
        # A build of more than half a second is steady enough, and is timed three times.
        times += [
            time_once(setting, device)[0] for _ in range(2 if times[0] > 0.5 else REPEATS - 1)
        ]
        print("result", setting.name, setting.kind, statistics.median(times), pairs, flush=True)


def main(arguments: list[str]) -> None:
    if len(arguments) == 3 and (arguments[0], arguments[1]) in PEERS:
        time_settings(*arguments)
    elif arguments:
        sys.exit(__doc__)
    else:
        for peer, device in PEERS:
            needs = [peer, "torch"] if device == "gpu" else [peer]
            if all(importlib.util.find_spec(package) for package in needs):
                print(peer, device, "nearest" if peer == "scipy" else "pairs")


if __name__ == "__main__":
    main(sys.argv[1:])
