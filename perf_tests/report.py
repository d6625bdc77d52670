#!/usr/bin/env python3
"""Turns the perf suite's JSON files, all of one machine, into the manual's tables and chart.

It rewrites those marked sections of performance.md that the files have figures for.
"""

import argparse
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from chart import Bar, bar_chart, figure
from results import Results, read_results
from targets import LAYOUTS, Target, cpu_targets, gpu_targets, thread_targets

PEERS = {
    "cabana": "Cabana",
    "arborx": "ArborX",
    "lammps": "LAMMPS",
    "nvalchemiops": "nvalchemi",
    "vesin": "vesin",
    "matscipy": "matscipy",
}
GPU_PANELS = {
    "lj-1m": "lj-1m/plesio/{}/open",
    "water-500k": "water-500k/plesio/{}/open",
    "lj-32k": "lj-32k/plesio/{}/open",
    "batch-4k, edges with shifts": "batch-4k/plesio/{}/shifts/edges",
}
CPU_PANELS = {
    "lj-1m, full list, periodic": "lj-1m/plesio/{}",
    "lj-1m, half list, periodic": "lj-1m/plesio/{}/half",
    "lj-1m, full list, open": "lj-1m/plesio/{}/open",
}
WORKLOADS = ["lj-32k", "lj-1m", "lj-16m", "water-500k", "clumps-1m", "knot-1m", "batch-4k"]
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
    "The 12 nearest": "csr/nearest",
    "Tilted by up to 37 box lengths": "csr/skewed",
    "Open, with one particle 10¹² away": "csr/open/stray",
    "The gas alone": "csr/gas",
    "With a new `Batch` each time": "csr/upload",
}
# Of the first variant, with their scales.
COUNTERS = {
    "… of which binning": ("bin_ms", 1.0),
    "… counting": ("count_ms", 1.0),
    "… filling": ("fill_ms", 1.0),
    "… time over the floor": ("time_over_floor", 1.0),
    "… 10⁹ pairs a second": ("pairs_per_second", 1e-9),
    "… peak memory in MB": ("peak_bytes", 1e-6),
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


def target_table(targets: Iterable[Target]) -> str:
    return table(
        ["Build", "Measure", "Target", "Measured", ""],
        (
            [t.subject, t.measure, f"{t.relation} {t.limit:g}", cell(t.value), t.verdict]
            for t in targets
        ),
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
    speeds = (results.value(f"{w}/md", "atom_steps_per_second") for w in WORKLOADS)
    rows.append(["`examples/md`, 10⁶ atom-steps a second", *(cell(s, 1e-6) for s in speeds)])
    return table(["ms", *(f"`{w}`" for w in WORKLOADS)], rows)


def rule_table(results: Results) -> str:
    names = [name for name in results.benchmarks if "/rules/" in name]
    return table(
        ["Benchmark", "ms", "Time over the plain build's"],
        (
            [f"`{n}`", cell(results.value(n)), cell(results.value(n, "time_over_plain"))]
            for n in names
        ),
    )


def rank_table(results: Results) -> str:
    def row(name: str) -> list[str]:
        workload, _, ranks = name.split("/")
        return [
            f"{ranks} of `{workload}`",
            cell(results.value(name, "atom_steps_per_second"), 1e-6),
            cell(results.value(name, "weak_efficiency"), 100),
            cell(results.value(name, "communication_share"), 100),
        ]

    return table(
        ["Ranks", "10⁶ atom-steps a second", "Efficiency, %", "Time in communication, %"],
        (row(name) for name in results.benchmarks if "/ranks/" in name),
    )


def bars(results: Results, pattern: str) -> list[Bar]:
    times = {
        f"Plesio, {title}": results.value(pattern.format(key)) for key, title in LAYOUTS.items()
    }
    for peer, title in PEERS.items():
        times[title] = results.peer_time(pattern.format("csr"), peer)
    found = [Bar(label, time, "Plesio" in label) for label, time in times.items() if time]
    return sorted(found, key=lambda bar: bar.milliseconds)


def hardware(results: Results, on_gpu: bool) -> str:
    context = results.context
    kokkos = int(context["kokkos"])
    words = [context["processor"], f"Kokkos {kokkos // 10000}.{kokkos // 100 % 100}.{kokkos % 100}"]
    if on_gpu:
        cuda = int(context["cuda"])
        words[0:1] = [context["device"], f"CUDA {cuda // 1000}.{cuda % 1000 // 10}"]
    return ", ".join(words)


def sections_and_charts(results: Results) -> tuple[dict[str, str], dict[str, str]]:
    sections, charts = {}, {}
    if "lj-1m/plesio/csr" in results.benchmarks and (
        results.on_gpu or results.context["concurrency"] == "1"
    ):
        kind, panels = ("gpu", GPU_PANELS) if results.on_gpu else ("cpu", CPU_PANELS)
        machine = hardware(results, results.on_gpu)
        charts[f"speed-{kind}.svg"] = bar_chart(
            f"Time of a build: {machine}", {title: bars(results, p) for title, p in panels.items()}
        )
        targets = gpu_targets(results) if results.on_gpu else cpu_targets(results)
        sections[kind] = "\n\n".join(
            [
                f"{machine}.",
                f"![The time of a build, beside each peer's best](speed-{kind}.svg)",
                target_table(targets),
                build_table(results),
            ]
        )
        if results.on_gpu and rule_table(results):
            sections["rules"] = rule_table(results)
    if "lj-1m/threads/8" in results.benchmarks:
        one = cell(results.value("lj-1m/threads/8", "one_thread_ms"))
        eight = cell(results.value("lj-1m/threads/8"))
        machine = hardware(results, on_gpu=False)
        times = f"{machine}: {one} ms on one thread, and {eight} ms on eight."
        sections["threads"] = f"{times}\n\n{target_table(thread_targets(results))}"
    if rank_table(results):
        kind = "gpu ranks" if results.on_gpu else "ranks"
        sections[kind] = f"{hardware(results, results.on_gpu)}.\n\n{rank_table(results)}"
    return sections, charts


def write_whole(path: Path, contents: str) -> None:
    partial = path.with_name(path.name + ".partial")
    partial.write_text(contents, encoding="utf-8")
    partial.replace(path)


def report(paths: list[Path], docs: Path) -> None:
    sections, files = sections_and_charts(read_results(paths))
    if not sections:
        raise ValueError(
            "the files have no figures for ranks, or for lj-1m on a GPU or 1 or 8 cores"
        )
    page = (docs / "performance.md").read_text(encoding="utf-8")
    for name, contents in sections.items():
        before, opening, rest = page.partition(f"<!-- report: {name} -->\n")
        _, closing, after = rest.partition("<!-- end of report -->")
        if not closing:
            raise ValueError(f"performance.md has no section marked '{name}'")
        page = f"{before}{opening}{contents}\n{closing}{after}"
    for name, contents in {**files, "performance.md": page}.items():
        write_whole(docs / name, contents)
        print(f"wrote {docs / name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("json", nargs="+", type=Path, help="such as build/perf_tests/*.json")
    parser.add_argument("--docs", type=Path, default=Path(__file__).resolve().parents[1] / "docs")
    arguments = parser.parse_args()
    try:
        report(arguments.json, arguments.docs)
    except (OSError, ValueError) as error:
        sys.exit(f"report.py: {error}")


if __name__ == "__main__":
    main()
