#pragma once

// The whole runs of examples/md, which docs/performance.md describes.

#include <optional>
#include <string>
#include <vector>

#include <plesio/io/snapshot.hpp>

#include "program.hpp"

namespace plesio::perf {

struct MdWorkload {
  std::string name;
  /// lj, mixture, or the name of one of LAMMPS's files.
  std::string potential;
  /// The same for LAMMPS, in whose commands `${file}` is that file.
  std::string commands;
  bool is_diamond;
  double cell;
  double mass;
  double temperature;

  [[nodiscard]] bool has_file() const { return potential.find('.') != std::string::npos; }
  /// The example's argument.
  [[nodiscard]] std::string argument() const;

  /// So many `copies` of 32,000 atoms, or if that is 0, about a million.
  [[nodiscard]] io::Snapshot atoms(int copies) const;
};

/// Without LAMMPS's potential files, only those that need none.
std::vector<MdWorkload> md_workloads();

struct MdRun {
  double atom_steps_per_second;
  /// Per atom, at every 50th step.
  std::vector<double> energies;
};

/// Runs the example, or its twin if it is given `ranks`, on the folder's atoms.data. The `settings`
/// are its last arguments.
MdRun run_example(TemporaryFolder const& folder, MdWorkload const& workload, int steps,
                  std::string const& settings, int ranks = 0);

/// What starts a program on so many ranks.
std::string on_ranks(int ranks);

}  // namespace plesio::perf
