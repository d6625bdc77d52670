#pragma once

#include <Kokkos_Core.hpp>
#include <vector>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/input/columns.hpp>

#include "mpi/balance.hpp"
#include "spaces/views.hpp"

namespace plesio::detail::mpi {

struct WeighParticle {
  Positions positions;
  Reals weights;
  WeightedPosition* weighed;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    weighed[i] = {positions(static_cast<int>(i)), weights.given() ? weights(i) : 1};
  }
};

/// Brings the particles to the host. Without `weights`, each weighs 1.
template <class ExecutionSpace>
std::vector<WeightedPosition> weigh(ExecutionSpace const& exec, Positions const& positions,
                                    Reals const& weights) {
  std::vector<WeightedPosition> host(positions.size);
  if (host.empty()) return host;
  Kokkos::View<WeightedPosition*, typename ExecutionSpace::memory_space> weighed;
  spaces::reallocate(exec, weighed, "plesio::mpi::weights", host.size());
  spaces::for_each("plesio::mpi::weigh", exec, positions.size,
                   WeighParticle{positions, weights, weighed.data()});
  spaces::SpaceStream<ExecutionSpace>(exec).copy_to_host(host.data(), weighed.data(),
                                                         host.size() * sizeof host.front());
  return host;
}

}  // namespace plesio::detail::mpi
