"""Times calls for edges from Python. The arguments are "cpu" or "gpu", and perhaps a job.

edges      by default: i, j and S beside a peer's, and with a skin beside calls that search
gradients  the distances and their gradient in PyTorch, on a CPU beside vesin-torch's
cores      the edges and the nearest of a million points on all cores, beside one

On a CPU the calls take turns, so that a drift of the machine's speed meets all of them alike. On
a GPU each is repeated in a loop of its own, as in the perf suite.
"""

import statistics
import sys
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import plesio
from peers import Setting, Workload, nvalchemiops_gpu, time_once, vesin_lists

CALLS = 101
FCC = np.array([[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1]]) / 2


def lattice(basis: np.ndarray, spacing: float, side: int) -> tuple[np.ndarray, np.ndarray]:
    """The cell and the sites of a cube with `side` unit cells along each axis."""
    corners = np.indices((side,) * 3).reshape(3, -1).T
    return side * spacing * np.eye(3), (corners[:, None] + basis).reshape(-1, 3) * spacing


def silicon(side: int) -> Workload:
    cell, sites = lattice(np.concatenate([FCC, FCC + 0.25]), 5.43, side)
    positions = (sites + np.random.default_rng(1).normal(0, 0.05, sites.shape)) % cell[0, 0]
    return Workload(5.0, np.array([len(sites)]), cell[None], positions)


def molecule() -> Workload:
    """Twelve atoms in a ring like benzene's, in a box that holds no other within reach."""
    angles = np.pi / 3 * np.arange(6)
    ring = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(6)])
    positions = np.concatenate([1.4 * ring, 2.5 * ring]) + 10
    return Workload(5.0, np.array([12]), 20 * np.eye(3)[None], positions)


def liquid(side: int) -> Workload:
    cell, sites = lattice(FCC, np.cbrt(4 / 0.8442), side)
    positions = sites + np.random.default_rng(1).uniform(-0.3, 0.3, sites.shape)
    return Workload(2.5, np.array([len(sites)]), cell[None], positions)


def crystals(count: int) -> Workload:
    random = np.random.default_rng(1)
    sizes = random.integers(8, 201, count)
    cells = np.eye(3) + np.tril(random.uniform(-0.3, 0.3, (count, 3, 3)), -1)
    cells *= np.cbrt(sizes / 0.08)[:, None, None]
    positions = [random.random((size, 3)) @ cell for size, cell in zip(sizes, cells, strict=True)]
    return Workload(6.0, sizes, cells, np.concatenate(positions))


def plesio_setting(cutoff: float, *arrays: object, skin: float = 0) -> Setting:
    neighbors = plesio.NeighborList(cutoff, strict=True, skin=skin)

    def build() -> Callable[[], int]:
        return partial(int, len(neighbors.compute("ijS", *arrays)[0]))

    return Setting("plesio", build)


def on_cpu(workload: Workload) -> Iterator[Setting]:
    from vesin import NeighborList

    system = (workload.positions, workload.cells[0], True)
    yield plesio_setting(workload.cutoff, *system)
    calculator = NeighborList(cutoff=workload.cutoff, full_list=True, n_threads=1)
    yield Setting("vesin", partial(vesin_lists, calculator, [system], "ijS"))


def on_gpu(workload: Workload) -> Iterator[Setting]:
    import torch

    positions, cells, sizes = [
        torch.tensor(array, device="cuda")
        for array in (workload.positions, workload.cells, workload.sizes)
    ]
    yield plesio_setting(workload.cutoff, positions, cells, True, torch.repeat_interleave(sizes))
    yield from (setting for setting in nvalchemiops_gpu(workload) if setting.kind == "edges")


def print_row(workload: Workload, device: str) -> None:
    settings = list(on_cpu(workload) if device == "cpu" else on_gpu(workload))
    edges = {time_once(setting, device)[1] for setting in settings}
    if len(edges) > 1:
        sys.exit(f"the numbers of edges differ: {edges}")
    times: list[list[float]] = [[] for _ in settings]
    order = list(range(len(settings))) * CALLS
    for n in order if device == "cpu" else sorted(order):
        times[n].append(time_once(settings[n], device)[0])
    ours, *theirs = [1e6 * statistics.median(own) for own in times]
    counts = (len(workload.sizes), len(workload.positions), *edges, ours, min(theirs))
    print("|", *[f"{count:,.0f} |" for count in counts], f"{min(theirs) / ours:.1f} |", flush=True)


def print_skin_row(name: str, workload: Workload, skin: float, device: str) -> None:
    arrays = [workload.positions, workload.cells[0]]
    if device == "gpu":
        import torch

        arrays = [torch.tensor(array, device="cuda") for array in arrays]
    settings = [plesio_setting(workload.cutoff, *arrays, True, skin=own) for own in (0, skin)]
    edges = {time_once(setting, device)[1] for setting in settings}
    if len(edges) > 1:
        sys.exit(f"the numbers of edges differ: {edges}")
    turns = [[time_once(setting, device)[0] for setting in settings] for _ in range(21)]
    searching, within = 1e6 * np.median(turns, axis=0)
    counts = (len(workload.positions), *edges, searching, within)
    print(f"| {name} |", *[f"{count:,.0f} |" for count in counts], f"{within / searching:.2f} |")


def gradient_of(find: Callable[[Any], Any], positions: Any) -> Callable[[], int]:
    """Of the sum of all distances."""
    (lengths,) = find(positions)
    sys.modules["torch"].autograd.grad(lengths.sum(), positions)
    return partial(int, len(lengths))


def print_gradients(device: str) -> None:
    import torch

    torch.set_num_threads(1)
    print(
        "| Atoms | Edges | Plesio, µs |" + " vesin-torch, µs | Times as fast |" * (device == "cpu")
    )
    print("|--:" * (5 if device == "cpu" else 3) + "|")
    for side in (2, 5, 8, 16) if device == "cpu" else (8, 50):
        workload, place = silicon(side), "cuda" if device == "gpu" else device
        positions = torch.tensor(workload.positions, device=place, requires_grad=True)
        cell = torch.tensor(workload.cells[0], device=place)
        finds = [partial(plesio.NeighborList(5.0).compute, "d", cell=cell)]
        if device == "cpu":
            from vesin_torch import NeighborList

            peer = NeighborList(cutoff=5.0, full_list=True, n_threads=1)
            finds.append(partial(peer.compute, box=cell, periodic=True, quantities="d"))
        settings = [Setting("", partial(gradient_of, find, positions)) for find in finds]
        (edges,) = {time_once(setting, device)[1] for setting in settings}
        turns = [[time_once(setting, device)[0] for setting in settings] for _ in range(41)]
        ours, *theirs = 1e6 * np.median(turns, axis=0)
        cells = [f"{count:,.0f} |" for count in (len(positions), edges, ours, *theirs)]
        print("|", *cells, *[f"{peer / ours:.1f} |" for peer in theirs], flush=True)


def print_cores() -> None:
    crystal, points = silicon(50), np.random.default_rng(1).random((10**6, 3))
    neighbors = plesio.NeighborList(5.0)
    jobs: dict[str, Callable[[], object]] = {
        "Edges of silicon": lambda: neighbors.compute("ijS", crystal.positions, crystal.cells[0]),
        "The 16 nearest, with the build": lambda: plesio.Index(points).nearest(k=16),
    }

    def seconds(job: Callable[[], object], threads: int | None) -> float:
        plesio.set_num_threads(threads)
        return timeit.timeit(job, number=1)

    plesio.set_num_threads(None)
    print(f"| A million points | One thread, ms | {plesio.get_num_threads()}, ms | Times as fast |")
    print("|---|--:|--:|--:|")
    for name, job in jobs.items():
        one, many = 1e3 * np.median([[seconds(job, 1), seconds(job, None)] for _ in range(7)], 0)
        print(f"| {name} | {one:.0f} | {many:.0f} | {one / many:.1f} |", flush=True)


def print_edges(device: str) -> None:
    if device == "cpu":
        workloads = [molecule(), *[silicon(side) for side in (2, 5, 8, 16)]]
    else:
        workloads = [crystals(32), crystals(4096)]
    print("| Systems | Atoms | Edges | Plesio, µs | Peer, µs | Times as fast |")
    print("|--:" * 6 + "|")
    for workload in workloads:
        print_row(workload, device)
    print("\n| System | Atoms | Edges | A search, µs | A call within the skin, µs | Ratio |")
    print("|---" + "|--:" * 5 + "|")
    for side in (16, 50):
        print_skin_row("silicon", silicon(side), 0.5, device)
    print_skin_row("liquid", liquid(64), 0.3, device)


def main(arguments: list[str]) -> None:
    jobs = {"edges": print_edges, "gradients": print_gradients}
    plesio.set_num_threads(1)
    device, job, *rest = [*arguments, *["edges"] * (2 - len(arguments))]
    if arguments == ["cpu", "cores"]:
        print_cores()
    elif job in jobs and device in ("cpu", "gpu") and not rest:
        jobs[job](device)
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
