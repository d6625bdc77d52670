#pragma once

// Finds the `Extent` and the weights of a rank's particles, and checks them on the way.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <vector>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/input/erased.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"
#include "mpi/balance.hpp"
#include "mpi/routes.hpp"
#include "spaces/views.hpp"

namespace plesio::detail::mpi {

/// An `Extent` whose fields all merge by maximum.
struct Extremes {
  enum : std::uint8_t {
    /// Each of these two has the high corner, and then the negated low one.
    places = 0,
    centers = 6,
    magnitude = 12,
    largest_radius = 13,
    negated_smallest_radius = 14,
    negated_bad_index = 15,
    negated_bad_radius = 16,
    size = 17
  };

  [[nodiscard]] Bounds bounds(int first) const {
    double const* const high = largest + first;
    return {{-high[3], -high[4], -high[5]}, {high[0], high[1], high[2]}};
  }

  KOKKOS_FUNCTION Extremes() {
    for (double& value : largest) value = -HUGE_VAL;
  }

  KOKKOS_FUNCTION Extremes& operator+=(Extremes const& more) {
    for (int n = 0; n < size; ++n) largest[n] = max(largest[n], more.largest[n]);
    return *this;
  }

  double largest[size];
};

struct MeasureExtent : spaces::SumOf<Extremes> {
  OwnedSpheres owned;

  KOKKOS_FUNCTION void operator()(std::int64_t i, Extremes& all) const {
    auto const raise = [&](int n, double value) { all.largest[n] = max(all.largest[n], value); };
    Decomposition const& decomposition = owned.decomposition;
    Vector const x = owned.positions(static_cast<int>(i));
    Vector place = decomposition.place(x);
    for (int a = 0; a < 3; ++a) {
      double const limit =
          decomposition.periodic[a] ? decomposition.farthest : geometry::largest_length;
      if (std::fabs(place[a]) < limit) continue;
      raise(Extremes::negated_bad_index, -static_cast<double>(i));
      return;
    }
    if (owned.folds) place = decomposition.fold(place);
    double const radius = owned.radius(static_cast<int>(i));
    if (!(radius >= 0)) raise(Extremes::negated_bad_radius, -static_cast<double>(i));
    raise(Extremes::largest_radius, radius);
    raise(Extremes::negated_smallest_radius, -radius);
    Bounds const own = decomposition.around(place, radius);
    for (int a = 0; a < 3; ++a) {
      raise(Extremes::places + a, own.high[a]);
      raise(Extremes::places + 3 + a, -own.low[a]);
      raise(Extremes::centers + a, place[a]);
      raise(Extremes::centers + 3 + a, -place[a]);
      raise(Extremes::magnitude, std::fabs(x[a]));
    }
  }
};

/// Waits. Throws `InvalidInput` for a position that has no place, or a bad radius.
template <class ExecutionSpace>
Extent measure_extent(ExecutionSpace const& exec, OwnedSpheres const& owned) {
  Extremes const all =
      spaces::reduce("plesio::mpi::measure", exec, owned.positions.size, MeasureExtent{{}, owned});
  if (double const bad_index = -all.largest[Extremes::negated_bad_index]; bad_index < HUGE_VAL) {
    throw InvalidInput(message("the position of particle ", static_cast<int>(bad_index),
                               " is not finite, or lies too far outside the box"));
  }
  if (double const bad_index = -all.largest[Extremes::negated_bad_radius]; bad_index < HUGE_VAL) {
    throw InvalidInput(
        message("the radius of particle ", static_cast<int>(bad_index), " is negative or NaN"));
  }
  return {all.bounds(Extremes::places), all.bounds(Extremes::centers),
          all.largest[Extremes::magnitude], -all.largest[Extremes::negated_smallest_radius],
          all.largest[Extremes::largest_radius]};
}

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
