"""What the JSON files of one machine's perf suite say."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class Results:
    context: dict[str, Any] = field(default_factory=dict)
    # By name, such as "lj-1m/plesio/csr/open".
    benchmarks: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def on_gpu(self) -> bool:
        return "device" in self.context

    def value(self, name: str, key: str = "real_time") -> float | None:
        """A counter, or else the time in ms. None if it was not measured."""
        found = self.benchmarks.get(name, {}).get(key)
        return None if found is None else float(found)

    def peer_time(self, name: str, peer: str) -> float | None:
        """The time of a peer's best setting on the list of one of Plesio's benchmarks."""
        time, speedup = self.value(name), self.value(name, f"speedup_over_{peer}")
        return None if time is None or speedup is None else time * speedup


def read_results(paths: Iterable[Path]) -> Results:
    """Raises `ValueError` for a file that is malformed, has a failure, or is of another machine."""
    results = Results()
    for path in paths:
        try:
            run = json.loads(path.read_text(encoding="utf-8-sig"))
            context, benchmarks = run["context"], run["benchmarks"]
            machine = (context["execution space"], context["processor"], context.get("device"))
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is not the output of the perf suite: {error}") from error
        known = results.context
        if known and machine != (known["execution space"], known["processor"], known.get("device")):
            raise ValueError(f"{path} is from another machine or build than the files before it")
        results.context = context
        for benchmark in benchmarks:
            name = benchmark["name"].split("/iterations")[0]
            if benchmark.get("error_occurred"):
                raise ValueError(f"{path}: {name} failed: {benchmark['error_message']}")
            results.benchmarks[name] = benchmark
    return results
