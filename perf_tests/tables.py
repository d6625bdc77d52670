"""The tables of the manual's page on performance."""

import re
from collections.abc import Iterable

from chart import figure
from results import Results

LAYOUTS = {"csr": "CSR", "padded": "padded"}
PEERS = {
    "cabana": "Cabana",
    "arborx": "ArborX",
    "lammps": "LAMMPS",
    "nvalchemiops": "nvalchemi",
    "vesin": "vesin",
    "matscipy": "matscipy",
    "scipy": "SciPy",
}
MD_SYSTEMS = ["melt-32k", "melt-1m", "rhodo-32k", "rhodo-512k"]
FORCE_FIELDS = ["melt", "mixture", "copper", "silicon-sw", "silicon-tersoff"]
PASSES = {
    "A step of `melt-32k`, mixed": "melt-32k/gromacs",
    "A force pass on `water-32k`, mixed": "water-32k/gromacs",
    **{
        f"A force pass on `{system}`, {precision}": f"{system}/charges/{precision}"
        for system in ("rhodo-32k", "rhodo-512k")
        for precision in ("double", "mixed")
    },
}
MD_LISTS = {
    "ghosts, full, padded": "padded/ghosts",
    "ghosts, half, Newton on, padded": "padded/ghosts/half/newton",
    "ghosts, full, CSR": "csr/ghosts",
    "ghosts, half, Newton on, CSR": "csr/ghosts/half/newton",
    "periodic, full, CSR": "csr",
    "… half": "csr/half",
    "… with shifts": "csr/shifts",
    "… with sorted rows": "csr/sorted",
    "… the 12 nearest": "csr/nearest",
    "… with a table of three types": "csr/types",
    "… with exclusions": "csr/exclusions",
    "… with equal radii": "csr/radii",
    "… by one call of `plesio::build`": "csr/once",
}
WORKLOADS = [
    "lj-32k",
    "lj-1m",
    "lj-16m",
    "water-500k",
    "clumps-1m",
    "knot-1m",
    "gas-1m",
    "batch-4k",
]
VARIANTS = {
    "Full, CSR": "csr",
    "Padded": "padded",
    "Half": "csr/half",
    "Half and padded": "padded/half",
    "Float positions": "csr/float",
    "Shuffled": "csr/shuffled",
    "Shuffled and padded": "padded/shuffled",
    "Portable kernels": "csr/portable",
    "Portable and padded": "padded/portable",
    "Sorted rows": "csr/sorted",
    "With shifts": "csr/shifts",
    "With edge arrays too": "csr/shifts/edges",
    "The 12 nearest": "csr/nearest",
    "Fixed capacity": "csr/fixed",
    "Fixed capacity, 20 in a row": "csr/fixed/queued",
    "Fixed capacity, as a CUDA graph": "csr/fixed/graph",
    "Tilted by up to 37 box lengths": "csr/skewed",
    "Open, with one particle 10¹² away": "csr/open/stray",
    "The gas alone": "csr/gas",
    "With a new `Batch` each time": "csr/upload",
}
# Of the first variant, with their scales.
COUNTERS = {
    "… of which binning": ("bin_ms", 1.0),
    "… searching": ("count_ms", 1.0),
    "… filling": ("fill_ms", 1.0),
    "… time over the floor": ("time_over_floor", 1.0),
    "… time a particle over `lj-32k`'s": ("time_over_liquid", 1.0),
    "… 10⁹ pairs a second": ("pairs_per_second", 1e-9),
    "… peak memory in MB": ("peak_bytes", 1e-6),
}
UNEVEN_SYSTEMS = ["grains-100k", "grains-1m", "plummer-100k", "plummer-1m"]
UNEVEN_LISTS = {
    "sizes 1:1.5": "plesio/1.5",
    "sizes 1:100": "plesio/100",
    "sizes 1:10,000": "plesio/10000",
    "with four boulders": "boulders",
    "with ten solutes": "solutes",
    "the 50 nearest": "plesio/nearest",
}
GRAIN_STEPS = {"sizes 1:1.5": "1.5", "sizes 1:100": "100", "with four boulders": "boulders"}
STEP_COUNTERS = {
    "A step, ms": "real_time",
    "Time over even": "time_over_plain",
    "With a rebuild, ms": "rebuild_ms",
    "That time over even": "rebuild_over_plain",
    "Peak bytes a particle": "peak_bytes_per_particle",
}
PAIR_SOURCES = {
    "double": "`VerletList`",
    "mixed": "`VerletList`, mixed",
    "list": "`ListPairs`",
    "cells": "`CellPairs`",
}
LOOP_COUNTERS = {
    "A force pass, ms": "real_time",
    "Time over `VerletList`'s": "time_over_verlet_list",
    "An update": "update_ms",
    "A rebuild": "rebuild_ms",
    "Bytes an entry": "bytes_per_entry",
    "Peak bytes a particle": "peak_bytes_per_particle",
}


def cell(value: float | None, scale: float = 1) -> str:
    return "" if value is None else figure(value * scale)


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    """Leaves out the rows and columns that have no figures."""
    filled = [row for row in rows if any(row[1:])]
    columns = [n for n in range(len(header)) if any(row[n] for row in filled)]
    lines = [header, ["---"] * len(header), *filled]
    return (
        "\n".join(f"| {' | '.join(line[n] for n in columns)} |" for line in lines) if filled else ""
    )


def speedup(value: float | None) -> str:
    """A loss stands out."""
    return f"**{cell(value)}**" if value is not None and value < 1 else cell(value)


def against_peer(results: Results, name: str) -> list[str]:
    """The fastest peer that ran, and the speed-up over it."""
    speedups = {title: results.value(name, f"speedup_over_{peer}") for peer, title in PEERS.items()}
    known = [(ratio, title) for title, ratio in speedups.items() if ratio is not None]
    if not known:
        return ["", ""]
    least, title = min(known)
    return [title, speedup(least)]


def md_table(results: Results) -> str:
    def row(system: str, title: str, name: str) -> list[str]:
        return [
            f"`{system}`, {title}" if title[0] != "…" else title,
            cell(results.value(name)),
            cell(results.value(name, "time_over_plain")),
            cell(results.value(name, "peak_bytes"), 1e-6),
            *against_peer(results, name),
        ]

    rows = []
    for system in MD_SYSTEMS:
        rows += [row(system, title, f"{system}/plesio/{t}") for title, t in MD_LISTS.items()]
        rows.append(row(system, "a `VerletList`'s rebuild", f"{system}/verlet_list"))
        rows.append(row(system, "a `SpatialSort` of the positions", f"{system}/spatial_sort"))
    return table(["List", "ms", "Time over plain", "Peak MB", "Best peer", "Speed-up"], rows)


def peer_table(results: Results) -> str:
    """Every benchmark of a standard workload that a peer ran too."""
    words = {"plesio": "", "forces": "a force pass", **LAYOUTS}

    def title(name: str) -> str:
        workload, *traits = name.split("/")
        return ", ".join(filter(None, [f"`{workload}`", *(words.get(t, t) for t in traits)]))

    names = [
        name
        for workload in WORKLOADS
        for name in results.benchmarks
        if name.startswith(f"{workload}/")
        and any(against_peer(results, name))
        and not {"float", "shuffled"} & set(name.split("/"))
    ]
    return table(
        ["Benchmark", "ms", "Best peer", "Speed-up"],
        ([title(name), cell(results.value(name)), *against_peer(results, name)] for name in names),
    )


def build_table(results: Results) -> str:
    def row(title: str, variant: str, key: str = "real_time", scale: float = 1) -> list[str]:
        with_shifts = re.sub(r"^(\w+)(?!\w|/shifts)", r"\1/shifts", variant)
        names = [f"{w}/plesio/{with_shifts if w == 'batch-4k' else variant}" for w in WORKLOADS]
        return [title, *(cell(results.value(name, key), scale) for name in names)]

    rows = [row(title, variant) for title, variant in VARIANTS.items()]
    rows[1:1] = [row(title, "csr", key, scale) for title, (key, scale) in COUNTERS.items()]
    for layout, title in LAYOUTS.items():
        passes = (results.value(f"{w}/forces/{layout}") for w in WORKLOADS)
        rows.append([f"A force pass, {title}", *map(cell, passes)])
    return table(["ms", *(f"`{w}`" for w in WORKLOADS)], rows)


def run_table(results: Results) -> str:
    def row(system: str) -> list[str]:
        name = f"{system}/md"
        return [
            f"`{system}`",
            cell(results.value(name, "atom_steps_per_second"), 1e-6),
            speedup(results.value(name, "speedup_over_lammps")),
            cell(results.value(name, "mixed_over_double")),
            speedup(results.value(name, "portable_over_lammps")),
        ]

    return table(
        [
            "Run",
            "10⁶ atom-steps a second",
            "Speed-up over LAMMPS",
            "Mixed over double",
            "Portable kernels over LAMMPS",
        ],
        (row(f"{field}-{size}") for size in ("1m", "32k") for field in FORCE_FIELDS),
    )


def drift_table(results: Results) -> str:
    def drift(field: str, program: str) -> str:
        keys = (f"drift_{program}", f"drift_error_{program}")
        figures = (cell(results.value(f"{field}-32k/drift", key), 1e6) for key in keys)
        return " ± ".join(filter(None, figures))

    return table(
        ["Drift, 10⁻⁶", "Double", "Mixed", "LAMMPS"],
        (
            [f"`{field}-32k`", *(drift(field, each) for each in ("double", "mixed", "lammps"))]
            for field in FORCE_FIELDS
        ),
    )


def pass_table(results: Results) -> str:
    return table(
        ["Work", "ms", "Speed-up over GROMACS"],
        (
            [title, cell(results.value(name)), speedup(results.value(name, "speedup_over_gromacs"))]
            for title, name in PASSES.items()
        ),
    )


def loop_table(results: Results) -> str:
    def row(workload: str, source: str) -> list[str]:
        name = f"{workload}/pairs/{source}"
        figures = (cell(results.value(name, key)) for key in LOOP_COUNTERS.values())
        return [f"`{workload}`, {PAIR_SOURCES[source]}", *figures]

    return table(
        ["Pairs", *LOOP_COUNTERS],
        (row(workload, source) for workload in WORKLOADS for source in PAIR_SOURCES),
    )


def rule_table(results: Results) -> str:
    names = [name for name in results.benchmarks if "/rules/" in name]
    return table(
        ["Benchmark", "ms", "Time over the plain build's"],
        (
            [f"`{n}`", cell(results.value(n)), cell(results.value(n, "time_over_plain"))]
            for n in names
        ),
    )


def uneven_table(results: Results) -> str:
    def row(system: str, title: str) -> list[str]:
        name = f"{system}/{UNEVEN_LISTS[title]}"
        figures = (cell(results.value(name, k)) for k in ("real_time", "growth", "time_over_plain"))
        return [f"`{system}`, {title}", *figures, *against_peer(results, name)]

    return table(
        ["List", "ms", "Growth", "Time over even", "Best peer", "Speed-up"],
        (row(system, title) for system in UNEVEN_SYSTEMS for title in UNEVEN_LISTS),
    )


def grain_step_table(results: Results) -> str:
    def row(system: str, title: str) -> list[str]:
        name = f"{system}/steps/{GRAIN_STEPS[title]}"
        figures = (cell(results.value(name, key)) for key in STEP_COUNTERS.values())
        return [f"`{system}`, {title}", *figures]

    return table(
        ["`VerletList`", *STEP_COUNTERS],
        (row(system, title) for system in UNEVEN_SYSTEMS for title in GRAIN_STEPS),
    )


def rank_table(results: Results) -> str:
    def row(name: str) -> list[str]:
        workload, _, ranks = name.split("/")
        return [
            f"{ranks} of `{workload}`",
            cell(results.value(name, "atom_steps_per_second"), 1e-6),
            speedup(results.value(name, "speedup_over_lammps")),
            cell(results.value(name, "speed_over_serial")),
        ]

    return table(
        ["Ranks", "10⁶ atom-steps a second", "Speed-up over LAMMPS", "Speed over no MPI"],
        (row(name) for name in results.benchmarks if "/ranks/" in name),
    )
