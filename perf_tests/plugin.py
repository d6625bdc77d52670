"""Times the inputs of LAMMPS's `bench` folder with the plug-in, in turns with the same LAMMPS.

Both count with their best settings. The time is LAMMPS's own, of a run after the input's.
"""

import argparse
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

INPUTS = {
    "lj": "in.lj",
    "eam": "in.eam",
    "sw": "POTENTIALS/in.sw",
    "tersoff": "POTENTIALS/in.tersoff",
    "rhodo": "in.rhodo",
    "chain": "in.chain",
}
SKIPPED = 77


class Run(NamedTuple):
    """The seconds of a whole run and of its pairs and neighbors, and its total energy at first."""

    seconds: float
    pairs: float
    energy: float
    command: str


def script_of(path: Path, copies: list[int], steps: int) -> str:
    """The input for so many copies of its atoms. Its own run is cut short, and only warms up."""
    text = path.read_text()
    if copies != [1, 1, 1]:
        text = re.sub(
            r"^(create_atoms|read_data).*\n",
            lambda line: f"{line[0]}replicate {' '.join(map(str, copies))}\n",
            text,
            flags=re.MULTILINE,
        )
    # With the KOKKOS package of 2 April 2025, `in.rhodo` blows up after a second set-up.
    ending = f'run 10\nprint "energy $(etotal)"\nrun {steps} pre no\n'
    return re.sub(r"^run\s.*\n", ending, text, flags=re.MULTILINE)


def run(command: str, script: str, folder: Path) -> Run:
    """Runs LAMMPS in the folder that has the input's files."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(script)
        file.flush()
        words = [*shlex.split(command), "-log", "none", "-in", file.name]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{command} has failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    if "Plesio leaves" in done.stdout or ("Plesio" in done.stdout) != ("plesio" in words):
        sys.exit(f"{command} has not run the styles that it should:\n{done.stdout}")

    def last(pattern: str) -> float:
        return float(re.findall(pattern, done.stdout, flags=re.MULTILINE)[-1])

    pairs = sum(last(rf"^{part} +\|[^|]*\| *(\S+)") for part in ("Pair", "Neigh"))
    return Run(last(r"^Loop time of (\S+)"), pairs, last(r"^energy (\S+)"), command)


def commands(given: argparse.Namespace, name: str) -> tuple[list[str], list[str]]:
    """Those without the plug-in, and those with it."""
    if not given.gpu:
        return [f"{given.lammps} -sf opt"], [f"{given.plugin} -sf plesio"]
    own = ["half newton on", "half newton on neigh/transpose on"]
    served = ["half newton on"]
    if name not in ("sw", "tersoff"):
        # CHARMM's dihedrals refuse full lists.
        rows = "half" if name == "rhodo" else "full"
        own += [f"{rows} newton off", f"{rows} newton off neigh/transpose on"]
        served.append("half newton off")
    return (
        [f"{given.lammps} -k on g 1 -sf kk -pk kokkos neigh {each}" for each in own],
        [
            f"{given.plugin} -k on g 1 -sf hybrid plesio kk -pk kokkos neigh {each}"
            for each in served
        ],
    )


def compare(given: argparse.Namespace, name: str) -> str:
    """A row of the table."""
    path = Path(given.bench) / INPUTS[name]
    script = script_of(path, given.copies, given.steps)
    rounds = [
        [min(run(each, script, path.parent) for each in side) for side in commands(given, name)]
        for _ in range(given.rounds)
    ]
    for own, served in rounds:
        # The thermostat of the chains draws its numbers in the order of the atoms.
        if abs(served.energy - own.energy) > 1e-3 * abs(own.energy):
            sys.exit(f"{name}: the energy is {served.energy}, but LAMMPS has {own.energy}")
    whole = statistics.median(own.seconds / served.seconds for own, served in rounds)
    best = [min(side) for side in zip(*rounds, strict=True)]
    # LAMMPS's timers do not wait for a kernel.
    waiting = [
        run(f"env CUDA_LAUNCH_BLOCKING=1 {each.command}", script, path.parent)
        if given.gpu
        else each
        for each in best
    ]
    seconds = [each.seconds for each in best] + [each.pairs for each in waiting]
    steps = " | ".join(f"{1e3 * each / given.steps:.3g}" for each in seconds)
    return f"| `{INPUTS[name]}` | {whole:.2f} | {steps} |"


def main() -> int:
    """Prints a table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bench", default=os.environ.get("PLESIO_LAMMPS_BENCH"))
    parser.add_argument("--lammps", default="lmp", help="its command, with any mpirun")
    parser.add_argument("--plugin", default="lmp_plesio", help="the same with the plug-in")
    parser.add_argument("--gpu", action="store_true", help="against the KOKKOS package")
    parser.add_argument("--copies", type=int, nargs=3, default=[1, 1, 1])
    parser.add_argument("--steps", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    given = parser.parse_args()
    if not given.bench:
        print("skipped: PLESIO_LAMMPS_BENCH must name the bench folder of LAMMPS's sources")
        return SKIPPED
    print("| Input | Speed-up | A step, ms | With the plug-in | Pairs and neighbors | With it |")
    print("|---|---|---|---|---|---|")
    for name in given.inputs:
        print(compare(given, name), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main())
