#!/usr/bin/env python3
"""Turns the perf suite's JSON files, all of one machine, into the manual's tables and chart.

It rewrites those marked sections of performance.md that the files have figures for.
"""

import argparse
import sys
from pathlib import Path

from chart import Bar, bar_chart
from results import Results, read_results
from tables import (
    LAYOUTS,
    PEERS,
    build_table,
    drift_table,
    grain_step_table,
    loop_table,
    md_table,
    pass_table,
    peer_table,
    rank_table,
    rule_table,
    run_table,
    uneven_table,
)

GPU_PANELS = {
    "melt-1m with ghosts, half list, Newton on": "melt-1m/plesio/{}/ghosts/half/newton",
    "rhodo-512k with ghosts, half list, Newton on": "rhodo-512k/plesio/{}/ghosts/half/newton",
    "lj-1m, full list": "lj-1m/plesio/{}/open",
    "water-500k, full list": "water-500k/plesio/{}/open",
    "lj-32k, full list": "lj-32k/plesio/{}/open",
    "batch-4k, edges with shifts": "batch-4k/plesio/{}/shifts/edges",
}
CPU_PANELS = {
    "melt-1m with ghosts, half list, Newton on": "melt-1m/plesio/{}/ghosts/half/newton",
    "melt-1m with ghosts, full list": "melt-1m/plesio/{}/ghosts",
    "rhodo-32k with ghosts, half list, Newton on": "rhodo-32k/plesio/{}/ghosts/half/newton",
    "lj-1m, full list, periodic": "lj-1m/plesio/{}",
}


def bars(results: Results, pattern: str) -> list[Bar]:
    """None unless a peer ran."""
    times = {
        f"Plesio, {title}": results.value(pattern.format(key)) for key, title in LAYOUTS.items()
    }
    for peer, title in PEERS.items():
        times[title] = results.peer_time(pattern.format("csr"), peer)
    found = [Bar(label, time, "Plesio" in label) for label, time in times.items() if time]
    if all(bar.is_plesio for bar in found):
        return []
    return sorted(found, key=lambda bar: bar.milliseconds)


def hardware(results: Results, on_gpu: bool) -> str:
    context = results.context
    kokkos = int(context["kokkos"])
    words = [context["processor"], f"Kokkos {kokkos // 10000}.{kokkos // 100 % 100}.{kokkos % 100}"]
    if on_gpu:
        cuda = int(context["cuda"])
        words[0:1] = [context["device"], f"CUDA {cuda // 1000}.{cuda % 1000 // 10}"]
    return ", ".join(words)


def run_section(results: Results) -> tuple[str, str]:
    """Where the whole runs go, and what is said of the machine beside its name."""
    if results.on_gpu:
        return "gpu runs", ""
    threads = results.context["concurrency"]
    if threads != "1":
        return "thread runs", f", on {threads} threads"
    # The ratios of one core differ between the two makers.
    maker = "AMD" if "AMD" in results.context["processor"] else "Intel"
    return f"{maker} core runs", ", on one core"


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
        parts = [
            f"{machine}.",
            md_table(results),
            f"![The time of a build, beside each peer's best](speed-{kind}.svg)",
            peer_table(results),
            build_table(results),
        ]
        sections[kind] = "\n\n".join(filter(None, parts))
        if results.on_gpu and rule_table(results):
            sections["rules"] = rule_table(results)
    if loop_table(results) and (results.on_gpu or results.context["concurrency"] == "1"):
        parts = [f"{hardware(results, results.on_gpu)}.", loop_table(results)]
        sections["gpu loops" if results.on_gpu else "cpu loops"] = "\n\n".join(filter(None, parts))
    if run_table(results):
        kind, note = run_section(results)
        tables = [run_table(results), drift_table(results), pass_table(results)]
        parts = [f"{hardware(results, results.on_gpu)}{note}.", *tables]
        sections[kind] = "\n\n".join(filter(None, parts))
    if uneven_table(results) and (results.on_gpu or results.context["concurrency"] == "1"):
        kind = "gpu uneven" if results.on_gpu else "cpu uneven"
        tables = [uneven_table(results), grain_step_table(results)]
        parts = [f"{hardware(results, results.on_gpu)}.", *tables]
        sections[kind] = "\n\n".join(filter(None, parts))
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
            "the files have no figures for runs, for ranks, or for lj-1m on a GPU or one core"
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
