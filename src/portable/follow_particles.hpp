#pragma once

// The kernels that keep the points of a compact list where their particles are.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/loops/compact_list.hpp>

#include "geometry/image_table.hpp"
#include "geometry/lattice.hpp"
#include "geometry/strain.hpp"
#include "geometry/wrapping.hpp"
#include "search/compact_rows.hpp"

namespace plesio::detail::portable {

/// What the kernels of one update tell those of the next.
struct UpdateState {
  /// The epoch, if a rebuild is due.
  int due;
  /// See `GraphGuard`.
  int epoch;
};

/// What they tell the host.
struct UpdateNews {
  bool due;
  GraphFailure failure;
  /// With `GraphFailure::bad_position`.
  int particle;
};

/// The arrays that have an element for each point.
template <class Scalar>
struct PointArrays {
  /// Either of the two is null. The indices of the planes are the order.
  compact::Point<Scalar>* points;
  compact::Planes planes;
  int* order;
  Shift* image_flags;
  /// The wrapped positions of the last rebuild.
  Vector* saved;
  /// In double.
  Vector* unwrapped;

  geometry::Wrapping wrapping;
  /// In mixed precision, one over `compact::List::unit`. It is a power of two.
  double per_unit;

  [[nodiscard]] KOKKOS_FUNCTION compact::Point<Scalar> point_at(Vector const& x, int index) const {
    if constexpr (std::is_same_v<Scalar, double>) {
      return {x, index};
    } else {
      return {{units(x[0]), units(x[1]), units(x[2])}, index};
    }
  }

  KOKKOS_FUNCTION void place(std::int64_t p, int i, Vector const& x, Vector const& wrapped,
                             Shift const& flags) const {
    if (points != nullptr) {
      points[p] = point_at(wrapped, i);
    } else {
      planes.xy[p] = {wrapped[0], wrapped[1]};
      planes.z[p] = wrapped[2];
    }
    if (unwrapped != nullptr && flags != Shift{}) unwrapped[p] = x;
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION std::uint32_t units(double length) const {
    double count = length * per_unit;
    if (!(std::fabs(count) < 0x1p62))
      count = std::fabs(count) < 0x1p85 ? std::fmod(count, 0x1p32) : 0;
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(count));
  }
};

/// Takes the order and the image flags from a search's grid, if there is one, and pads the points
/// with a block.
template <class Scalar>
struct StartPoints {
  PointArrays<Scalar> arrays;
  Positions positions;
  search::ImageFlags const* sorted;
  UpdateState* state;
  /// It gets the exponent of a power of two that, times `usual_extent`, no extent exceeds.
  search::CompactTotals* totals;
  double usual_extent;

  KOKKOS_FUNCTION void operator()(std::int64_t p) const {
    double const extent = start(p);
    if (!(extent > usual_extent)) return;
    constexpr double most = 1 << 12;
    auto const exponent = static_cast<int>(min(std::log2(extent / usual_extent) + 1, most));
    if (exponent > totals->extent_exponent)
      spaces::Atomics::max(&totals->extent_exponent, exponent);
  }

  /// Returns the point's extent.
  [[nodiscard]] KOKKOS_FUNCTION double start(std::int64_t p) const {
    if (p == 0) state->due = 0;
    if (p >= positions.size) {
      arrays.order[p] = 0;
      arrays.place(p, 0, {}, {}, {});
      return 0;
    }
    auto const [flags, i] =
        sorted != nullptr ? sorted[p] : search::ImageFlags{{}, static_cast<int>(p)};
    Vector const x = positions(i);
    Vector const wrapped = arrays.wrapping.wrap(x, flags);
    arrays.order[p] = i;
    arrays.image_flags[p] = flags;
    arrays.saved[p] = wrapped;
    arrays.place(p, i, x, wrapped, flags);
    return arrays.wrapping.extent(x, flags);
  }
};

/// The last kernel of a rebuild in a graph. If the list cannot serve, it ends the epoch.
template <class Scalar>
struct RestartPoints {
  StartPoints<Scalar> points;
  search::CompactRows rows;
  double largest_extent;
  UpdateNews* news;

  KOKKOS_FUNCTION void operator()(std::int64_t p) const {
    if (rows.output.report->deferred) return;
    if (rows.is_complete() ? points.start(p) <= largest_extent : p > 0) return;
    *points.state = {};
    rules::FirstError const error = rows.output.report->errors.first();
    news->failure = error.any() ? GraphFailure::bad_position : GraphFailure::outgrown;
    news->particle = error.index;
  }
};

template <class Scalar>
struct PlaceImages {
  PointArrays<Scalar> arrays;
  geometry::ImageTable table;
  compact::Point<Scalar>* images;
  Shift* shifts;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    shifts[n] = table.shift_of(static_cast<int>(n));
    images[n] = arrays.point_at(combine(shifts[n], arrays.wrapping.periods), 0);
  }
};

/// Moves each point to its particle, and says that a rebuild is due if one has moved too far.
template <class Scalar>
struct FollowParticles {
  PointArrays<Scalar> arrays;
  Positions positions;
  /// The reduced one of the present box.
  geometry::Lattice lattice;
  /// From the last rebuild. What all particles have moved together, their `drift`, does not count.
  geometry::Strain strain;
  bool is_strained;
  Vector drift;
  double squared_limit;
  double largest_extent;
  GraphGuard guard;
  UpdateState* state;
  /// Null in a graph.
  UpdateNews* news;

  /// How far the wrapped position is from where the strain would have taken point `p`.
  [[nodiscard]] KOKKOS_FUNCTION Vector displacement(std::int64_t p, Vector const& wrapped) const {
    return wrapped - (is_strained ? strain(arrays.saved[p]) + drift : arrays.saved[p]);
  }

  [[nodiscard]] KOKKOS_FUNCTION Vector displacement(std::int64_t p) const {
    return displacement(p, arrays.wrapping.wrap(positions(arrays.order[p]), arrays.image_flags[p]));
  }

  /// The shift that is nearest to `d`, in doubles, which cannot overflow.
  [[nodiscard]] KOKKOS_FUNCTION Vector whole_shift(Vector const& d) const {
    Vector shift{};
    for (int a = 0; a < 3; ++a) {
      if (!lattice.periodic[a]) continue;
      shift += std::rint(dot(d, lattice.duals[a])) * triple_cast<double>(lattice.shifts[a]);
    }
    return shift;
  }

  PLESIO_FLATTEN KOKKOS_FUNCTION void operator()(std::int64_t p) const {
    if (!guard.admits(p == 0)) return;
    int const i = arrays.order[p];
    Vector const x = positions(i);
    Shift flags = arrays.image_flags[p];
    Vector wrapped = arrays.wrapping.wrap(x, flags);
    Vector moved = displacement(p, wrapped);
    if (!(dot(moved, moved) <= squared_limit)) {
      // The caller may have wrapped the particle.
      Vector const wider = triple_cast<double>(flags) + whole_shift(moved);
      if (dot(wider, wider) < 0x1p58) flags = arrays.image_flags[p] = triple_cast<int>(wider);
      wrapped = arrays.wrapping.wrap(x, flags);
      moved = displacement(p, wrapped);
    }
    if (dot(moved, moved) <= squared_limit && arrays.wrapping.extent(x, flags) <= largest_extent) {
      arrays.place(p, i, x, wrapped, flags);
    } else {
      ask_for_rebuild();
    }
  }

  KOKKOS_FUNCTION void ask_for_rebuild() const {
    if (state->due == guard.epoch) return;
    // The host's memory is far away, so only one thread writes there.
    bool const is_first = Kokkos::atomic_exchange(&state->due, guard.epoch) != guard.epoch;
    if (is_first && news != nullptr) news->due = true;
  }
};

struct CopyRadius {
  double const* source;
  double* target;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const { target[i] = source[i]; }
};

/// Runs after `follow`, and takes the present radii. What one has grown counts as a move.
template <class Scalar>
struct FollowRadii {
  FollowParticles<Scalar> follow;
  Reals given;
  /// Per particle: the radius that the list was built for, and the one that loops use.
  double const* listed;
  double* present;
  /// For the sum of the two, and for the growth alone.
  double limit;
  double most_growth;
  UpdateNews* news;

  KOKKOS_FUNCTION void operator()(std::int64_t p) const {
    if (!follow.guard.admits(false)) return;
    int const i = follow.arrays.order[p];
    double const radius = present[i] = given(i);
    double const growth = radius - listed[i];
    if (radius >= 0 && growth <= 0) return;
    bool const is_covered = radius >= 0 && growth <= most_growth;
    if (is_covered && norm(follow.displacement(p)) + growth <= limit) return;
    if (!is_covered && follow.news == nullptr) {
      // A rebuild in a graph keeps the listed radii, so it would not help.
      follow.state->epoch = 0;
      news->failure = GraphFailure::outgrown;
    } else {
      follow.ask_for_rebuild();
    }
  }
};

/// The mean displacement of some `samples` of the points. Any drift would be safe to leave out.
template <class Scalar>
struct MeasureDrift : spaces::SumOf<Vector> {
  FollowParticles<Scalar> follow;
  int samples;

  KOKKOS_FUNCTION void operator()(std::int64_t n, Vector& mean) const {
    Vector const moved = follow.displacement(n * follow.positions.size / samples);
    Vector const jump = follow.whole_shift(moved - follow.displacement(0));
    mean += (moved - combine(jump, follow.arrays.wrapping.periods)) / samples;
  }
};

}  // namespace plesio::detail::portable
