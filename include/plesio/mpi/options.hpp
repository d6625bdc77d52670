#pragma once

#include <cstdint>

#include <plesio/triple.hpp>

namespace plesio::mpi {

/// What stands for a particle of another sub-domain, or one across a periodic face.
enum class Ghosts : std::uint8_t {
  /// A ghost for each image, at the image's position, as in LAMMPS. Migration wraps positions into
  /// the box. Both round, so a pair within rounding of the cutoff may come or go.
  images,
  /// At most one ghost of each particle, and none of a rank's own. Positions are never changed, so
  /// a list in the whole box has exactly the pairs and shifts of one rank's.
  copies,
};

/// How the buffers of a device reach MPI.
enum class Transport : std::uint8_t {
  /// Direct on the host, and where Open MPI says that it takes CUDA memory, unless Kokkos allocates
  /// that with `cudaMallocAsync`.
  automatic,
  direct,  ///< MPI gets pointers into the execution space's memory, and must be able to use them.
  host,    ///< Through copies in host memory.
};

struct DomainOptions {
  /// The ranks along each box vector. Each 0 is chosen to give the sub-domains the least surface.
  Triple<int> grid{};

  /// The corner of the box. Along an open axis, each `migrate` cuts the particles' range evenly.
  Vector origin{};

  Ghosts ghosts = Ghosts::copies;
  Transport transport = Transport::automatic;

  /// Without checks, a forward or reverse exchange is nothing but its messages between neighbors.
  /// Ranks that make different calls then wait for ever, as in MPI. An error still reaches all
  /// ranks, but may do so in a later call, so make these calls inside `Communicator::together`.
  bool checks_exchanges = true;
};

}  // namespace plesio::mpi
