#pragma once

// What md.cpp and md_mpi.cpp share: the atoms, the integrator and the output.

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

#include <plesio/io/snapshot.hpp>

using Space = Kokkos::DefaultExecutionSpace;
using Vectors = Kokkos::View<double* [3]>;
using Scalars = Kokkos::View<double*>;

inline constexpr double time_step = 0.005;
inline constexpr double skin_width = 0.3;

struct Arguments {
  std::string file;
  bool morse;
  int steps;
};

/// `words` are the program, FILE, and optionally lj or morse and STEPS.
Arguments parse_arguments(std::vector<std::string> const& words);

struct Atoms {
  plesio::Box box;
  Vectors x, v, f;
  Scalars mass, energy, virial;
};

/// One atom's share of its pairs.
struct Share {
  plesio::Vector force{};
  double energy = 0;
  double virial = 0;

  KOKKOS_FUNCTION Share& operator+=(Share const& more) {
    for (int k = 0; k < 3; ++k) force[k] += more.force[k];
    energy += more.energy;
    virial += more.virial;
    return *this;
  }
};

/// Throws unless the box is periodic.
Atoms load(plesio::io::Snapshot const& snapshot);

/// Half a step of the first `count` velocities, and then `drift` of the positions.
void kick(Atoms const& atoms, int count, double drift);

/// Sums over atoms.
struct Thermo {
  double atoms = 0;
  double potential = 0;
  double kinetic = 0;
  double virial = 0;
};

Thermo measure(Atoms const& atoms, int count);

/// Prints a row of the table. Step 0 brings its header.
void report(int step, Thermo const& sums, plesio::Box const& box);
