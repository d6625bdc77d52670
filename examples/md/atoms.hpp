#pragma once

// What md.cpp and md_mpi.cpp share: the atoms, the arguments and the output.

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

#include <plesio/io/snapshot.hpp>

using Space = Kokkos::DefaultExecutionSpace;
using Vectors = Kokkos::View<double* [3]>;
using Scalars = Kokkos::View<double*>;

inline constexpr double time_step = 0.005;
inline constexpr double cutoff = 2.5;
inline constexpr double skin_width = 0.3;

struct Arguments {
  std::string file;
  bool morse;
  int steps;
  bool mixed;
};

/// `words` are the program, FILE, and optionally lj or morse, STEPS, and double or mixed.
Arguments parse_arguments(std::vector<std::string> const& words);

struct Atoms {
  plesio::Box box;
  Vectors x, v;
  Scalars mass, kinetic;
};

/// Throws unless the box is periodic.
Atoms load(plesio::io::Snapshot const& snapshot);

/// Sums over atoms.
struct Thermo {
  double atoms = 0;
  double potential = 0;
  double kinetic = 0;
  double virial = 0;

  KOKKOS_FUNCTION Thermo& operator+=(Thermo const& more) {
    atoms += more.atoms;
    potential += more.potential;
    kinetic += more.kinetic;
    virial += more.virial;
    return *this;
  }
};

/// The sum of the first `count` of `Atoms::kinetic`.
double kinetic_energy(Atoms const& atoms, int count);

/// Prints a row of the table. Step 0 brings its header.
void report(int step, Thermo const& sums, plesio::Box const& box);
