"""The speeds that Plesio aims for, and how a run compares."""

from collections.abc import Iterator
from dataclasses import dataclass

from results import Results

LAYOUTS = {"csr": "CSR", "padded": "padded"}


@dataclass
class Target:
    subject: str
    measure: str
    value: float | None
    # "≥" or "≤"
    relation: str
    limit: float

    @property
    def verdict(self) -> str:
        if self.value is None:
            return "not measured"
        met = self.value >= self.limit if self.relation == "≥" else self.value <= self.limit
        return "met" if met else "**missed**"


def memory_share(results: Results, name: str) -> float | None:
    """The peak, over the list plus 30% plus 100 bytes a particle."""
    peak, size, particles = (
        results.value(name, key) for key in ("peak_bytes", "list_bytes", "particles")
    )
    if peak is None or size is None or particles is None:
        return None
    return peak / (1.3 * size + 100 * particles)


def force_targets(results: Results, workloads: list[str]) -> Iterator[Target]:
    for workload in workloads:
        for layout, title in LAYOUTS.items():
            speedup = results.speedup(f"{workload}/forces/{layout}", "cabana")
            subject = f"`{workload}`, force pass, {title}"
            yield Target(subject, "Speed-up over Cabana's best list", speedup, "≥", 1)


def gpu_targets(results: Results) -> Iterator[Target]:
    for workload, speedup, floors in (("lj-1m", 7, 5), ("water-500k", 8, 3)):
        for layout, title in LAYOUTS.items():
            name, subject = f"{workload}/plesio/{layout}/open", f"`{workload}`, {title}"
            over_peers = results.speedup(name, "cabana", "arborx")
            yield Target(subject, "Speed-up over Cabana and ArborX", over_peers, "≥", speedup)
            over_floor = results.value(name, "time_over_floor")
            yield Target(subject, "Time over the floor", over_floor, "≤", floors)
            share = memory_share(results, name)
            yield Target(subject, "Peak memory over its allowance", share, "≤", 1)
    for layout, title in LAYOUTS.items():
        name = f"lj-1m/plesio/{layout}"
        shuffled = results.ratio(f"{name}/shuffled", name)
        yield Target(f"`lj-1m`, {title}, shuffled", "Time over spatial order", shuffled, "≤", 1.5)
    ways = {"": "waited for", "/queued": "20 in a row", "/graph": "as a CUDA graph"}
    for layout, title in LAYOUTS.items():
        for way, words in ways.items():
            time = results.value(f"lj-32k/plesio/{layout}/fixed{way}")
            subject = f"`lj-32k`, {title}, fixed capacity"
            yield Target(subject, f"µs, {words}", time and 1e3 * time, "≤", 60)
    edges = results.speedup("batch-4k/plesio/csr/shifts/edges", "nvalchemiops", "vesin")
    yield Target(
        "`batch-4k`, edges with shifts", "Speed-up over nvalchemi and vesin", edges, "≥", 2
    )
    for layout, title in LAYOUTS.items():
        portable = results.speedup(f"lj-1m/plesio/{layout}/open/portable", "cabana")
        yield Target(f"`lj-1m`, {title}, portable", "Speed-up over Cabana", portable, "≥", 1)
    yield from force_targets(results, ["lj-1m", "water-500k"])


def cpu_targets(results: Results) -> Iterator[Target]:
    for kind, half in (("full", ""), ("half", "/half")):
        periodic, open_box = f"lj-1m/plesio/csr{half}", f"lj-1m/plesio/csr/open{half}"
        # matscipy has no half list.
        packages = ("vesin",) if half else ("vesin", "matscipy")
        for peers, speedup in (
            ("LAMMPS", results.speedup(periodic, "lammps")),
            ("Cabana", results.speedup(open_box, "cabana")),
            (" and ".join(packages), results.speedup(periodic, *packages)),
        ):
            yield Target(f"`lj-1m`, {kind}, CSR", f"Speed-up over {peers}", speedup, "≥", 3)
    yield from force_targets(results, ["lj-1m"])


def thread_targets(results: Results) -> Iterator[Target]:
    efficiency = results.value("lj-1m/threads/8", "parallel_efficiency")
    yield Target("`lj-1m`, full, CSR", "Parallel efficiency on 8 cores", efficiency, "≥", 0.75)
