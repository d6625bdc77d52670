#pragma once

// What md.cpp and md_mpi.cpp share: the arguments, the atoms and the output.

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

#include <plesio/io/snapshot.hpp>
#include <plesio/options.hpp>

using Space = Kokkos::DefaultExecutionSpace;
using Vectors = Kokkos::View<double* [3]>;
using Scalars = Kokkos::View<double*>;

struct Arguments {
  std::string file;
  std::string potential;
  int steps;
  bool mixed;
  plesio::Kernels kernels;
};

/// `words` are the program, FILE, and optionally POTENTIAL, STEPS, double or mixed, and portable.
Arguments parse_arguments(std::vector<std::string> const& words);

struct Units {
  double time_step;
  double skin;
  /// What turns a mass times a squared velocity into an energy, and an energy over a volume into a
  /// pressure.
  double energy;
  double pressure;
};

inline constexpr Units reduced_units{0.005, 0.3, 1, 1};
/// Å, ps, eV, g/mol and bar, with the constants of LAMMPS.
inline constexpr Units metal_units{0.001, 1, 1.0364269e-4, 1.6021765e6};

/// An atom's share of these, or the sum over some atoms.
struct Thermo {
  double atoms = 0;
  double potential = 0;
  double kinetic = 0;
  double virial = 0;
};

struct Atoms {
  plesio::Box box;
  Vectors x, v;
  /// Masses are times `Units::energy`.
  Scalars mass;
  Kokkos::View<int*> type;
  /// Of the last step that was measured.
  Kokkos::View<Thermo*> thermo;
};

/// Throws unless the box is periodic. Atoms have type 1 and mass 1 unless the snapshot has others.
Atoms load(plesio::io::Snapshot const& snapshot, Units const& units);

/// The sum of the first `count` of `Atoms::thermo`.
Thermo measure(Atoms const& atoms, int count);

/// Prints a row of the table. Step 0 brings its header.
void report(int step, Thermo const& sums, plesio::Box const& box, Units const& units);
