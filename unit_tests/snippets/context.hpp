#pragma once

// What the manual's blocks take as given. They are compiled, but not linked.

#include <Kokkos_Core.hpp>
#include <iostream>
#include <vector>

#include <plesio/plesio.hpp>

namespace manual {

using Vectors = Kokkos::View<double* [3]>;

extern Kokkos::DefaultExecutionSpace exec;
extern Vectors x, v, vectors;
extern Kokkos::View<int*> type, tag;
extern Kokkos::View<double*> radius, charge;
extern Kokkos::View<int**> nspecial, special, edge_index;
extern int nlocal, ntypes;
extern double cutoff, skin, width, cell_size;
extern std::vector<int> sizes;
extern std::vector<plesio::Box> boxes;
extern plesio::Box box;
extern plesio::Batch<> batch;
extern plesio::Builder<> builder;
extern plesio::Particles<> particles;
extern plesio::Rules rules;

KOKKOS_INLINE_FUNCTION int body(int i) { return i; }
KOKKOS_INLINE_FUNCTION double weight(int i, int j) { return i + j; }
KOKKOS_INLINE_FUNCTION void interact(int /*i*/, int /*j*/) {}
void add_forces(plesio::Part part);

// A block has included MPI, if this build has it.
#ifdef MPI_VERSION
extern plesio::mpi::Communicator ranks;
extern plesio::mpi::Domain<> domain;
void simulate();
#endif

}  // namespace manual
