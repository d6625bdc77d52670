"""report.py, run as a user runs it, on made-up figures."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

PAGE = "".join(
    f"before {name}\n<!-- report: {name} -->\nold {name}\n<!-- end of report -->\n"
    for name in ("gpu", "cpu", "gpu ranks", "gpu loops", "gpu runs", "thread runs", "AMD core runs")
)
GPU = {
    "execution space": "Cuda",
    "processor": "Some CPU",
    "device": "Some GPU",
    "cuda": "13010",
    "kokkos": "50002",
}
BUILDS = {
    "lj-1m/plesio/csr": {"real_time": 0.5},
    "lj-1m/plesio/csr/shuffled": {"real_time": 0.8},
    "lj-1m/plesio/csr/open": {
        "real_time": 0.5,
        "speedup_over_cabana": 20,
        "speedup_over_arborx": 8,
    },
    "lj-1m/plesio/padded/open": {"real_time": 0.6, "speedup_over_cabana": 20},
    "lj-1m/forces/csr": {"real_time": 0.3, "speedup_over_cabana": 0.9},
    "melt-1m/plesio/padded/ghosts": {"real_time": 0.7, "time_over_plain": 1.1},
}


class Report(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.page = self.folder / "performance.md"
        self.page.write_text(PAGE)

    def write(self, file, context, builds):
        benchmarks = [{"name": f"{name}/iterations:21", **rest} for name, rest in builds.items()]
        (self.folder / file).write_text(json.dumps({"context": context, "benchmarks": benchmarks}))

    def report(self):
        script = Path(__file__).with_name("report.py")
        files = sorted(self.folder.glob("*.json"))
        command = [sys.executable, "-B", script, "--docs", self.folder, *files]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    def expect_refusal(self, words):
        outcome = self.report()
        self.assertEqual(outcome.returncode, 1)
        self.assertIn(words, outcome.stderr)
        self.assertNotIn("Traceback", outcome.stderr)
        self.assertEqual(self.page.read_text(), PAGE)

    def test_tells_wins_from_losses_and_from_what_did_not_run(self):
        self.write("a.json", GPU, BUILDS)
        self.assertEqual(self.report().returncode, 0)
        page = self.page.read_text(encoding="utf-8")
        for line in (
            "Some GPU, CUDA 13.1, Kokkos 5.0.2",
            "| `lj-1m`, CSR, open | 0.500 | ArborX | 8.00 |",
            "| `lj-1m`, padded, open | 0.600 | Cabana | 20.0 |",
            "| `lj-1m`, a force pass, CSR | 0.300 | Cabana | **0.900** |",
            "| List | ms | Time over plain |\n",
            "| `melt-1m`, ghosts, full, padded | 0.700 | 1.10 |\n",
            "| Shuffled | 0.800 |",
            "before cpu\n<!-- report: cpu -->\nold cpu\n",
        ):
            self.assertIn(line, page)
        self.assertNotIn("old gpu\n", page)

    def test_shows_weak_scaling(self):
        run = {"atom_steps_per_second": 3e6, "speedup_over_lammps": 0.9, "speed_over_serial": 0.8}
        self.write("a.json", GPU, {"melt-1m/ranks/4": run})
        self.report()
        self.assertIn("| 4 of `melt-1m` | 3.00 | **0.900** | 0.800 |", self.page.read_text("utf-8"))

    def test_shows_loops_and_steps(self):
        runs = {
            "lj-1m/pairs/mixed": {"real_time": 0.2, "bytes_per_entry": 2.3},
            "melt-32k/md": {"atom_steps_per_second": 3e8, "speedup_over_lammps": 0.5},
            "melt-32k/drift": {"drift_mixed": -2e-5, "drift_lammps": 4e-6},
        }
        self.write("a.json", GPU, runs)
        self.report()
        page = self.page.read_text("utf-8")
        self.assertIn("| `lj-1m`, `VerletList`, mixed | 0.200 | 2.30 |", page)
        self.assertIn("| `melt-32k` | 300 | **0.500** |", page)
        self.assertIn("| `melt-32k` | -20.0 | 4.00 |", page)

    def test_keeps_the_runs_of_one_core_and_of_threads_apart(self):
        runs = {
            "copper-32k/md": {"atom_steps_per_second": 3e6, "mixed_over_double": 1.2},
            "water-32k/gromacs": {"real_time": 12, "speedup_over_gromacs": 1.1},
        }
        cpu = {"execution space": "OpenMP", "processor": "AMD X", "kokkos": "50002"}
        for threads, section, other in (("1", "AMD core", "thread"), ("16", "thread", "AMD core")):
            self.page.write_text(PAGE)
            self.write("a.json", {**cpu, "concurrency": threads}, runs)
            self.report()
            page = self.page.read_text("utf-8")
            self.assertNotIn(f"old {section} runs", page)
            self.assertIn(f"old {other} runs", page)
            self.assertIn("| `copper-32k` | 3.00 | 1.20 |", page)
            self.assertIn("| A force pass on `water-32k`, mixed | 12.0 | 1.10 |", page)

    def test_draws_bars_to_scale(self):
        self.write("a.json", GPU, BUILDS)
        self.report()
        chart = ElementTree.parse(self.folder / "speed-gpu.svg")
        widths = [float(bar.get("width")) for bar in chart.findall("{*}rect")[1:]]
        self.assertEqual([round(10 * w / widths[-1], 2) for w in widths], [0.5, 0.6, 4, 10])

    def test_refuses_a_failed_benchmark(self):
        failure = {"error_occurred": True, "error_message": "found 3 pairs"}
        self.write("a.json", GPU, {**BUILDS, "lj-1m/vesin": failure})
        self.expect_refusal("lj-1m/vesin failed: found 3 pairs")

    def test_refuses_to_mix_machines(self):
        self.write("a.json", GPU, BUILDS)
        self.write("b.json", {**GPU, "device": "Another GPU"}, BUILDS)
        self.expect_refusal("b.json is from another machine")

    def test_refuses_a_file_that_is_cut_short(self):
        (self.folder / "a.json").write_text('{"context": {')
        self.expect_refusal("a.json is not the output of the perf suite")


if __name__ == "__main__":
    unittest.main()
