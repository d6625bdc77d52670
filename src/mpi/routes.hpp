#pragma once

// A *route* calls `send(target)` for each target that gets a row of particle `i`.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/input/erased.hpp>

#include "mpi/cut_tree.hpp"
#include "mpi/decomposition.hpp"

namespace plesio::detail::mpi {

/// Sends each particle to the rank whose sub-domain holds it.
struct ToOwner {
  Positions positions;
  Decomposition decomposition;
  Window window;
  /// For each sub-domain of the window.
  int const* targets;

  template <class Send>
  KOKKOS_FUNCTION void operator()(int i, Send const& send) const {
    Vector const place = decomposition.place(positions(i));
    int n = 0;
    for (int a = 2; a >= 0; --a) {
      n = n * window.size[a] +
          decomposition.within_grid(a, decomposition.cell(a, place[a]) - window.first[a]);
    }
    send(targets[n]);
  }
};

/// The same under cuts that may lie anywhere. Its targets are `rank`, and then all others.
struct ToBalancedOwner {
  Positions positions;
  Decomposition decomposition;
  CutTree tree;
  int rank;

  template <class Send>
  KOKKOS_FUNCTION void operator()(int i, Send const& send) const {
    int const owner = tree.owner(tree.keys(decomposition, positions(i)));
    send(owner == rank ? 0 : owner + static_cast<int>(owner < rank));
  }
};

struct Sphere {
  Vector center;
  double radius;
};

/// A rank's particles, at the images that the shifts of its targets start from.
struct OwnedSpheres {
  Positions positions;
  Reals radii;
  Decomposition decomposition;
  bool folds;

  [[nodiscard]] KOKKOS_FUNCTION double radius(int i) const { return radii.given() ? radii(i) : 0; }

  [[nodiscard]] KOKKOS_FUNCTION Vector place(int i) const {
    Vector const given = decomposition.place(positions(i));
    return folds ? decomposition.fold(given) : given;
  }

  [[nodiscard]] KOKKOS_FUNCTION Sphere sphere(int i) const {
    Vector const x = positions(i);
    if (!folds) return {x, radius(i)};
    Vector const given = decomposition.place(x);
    return {x + combine(decomposition.fold(given) - given, decomposition.vectors), radius(i)};
  }
};

/// What is known of the other ranks' spheres that are larger than a particle and may meet it.
struct LargerSpheres {
  /// Per particle, or null if nothing is known.
  int const* patch_of = nullptr;
  /// Per patch and target: the largest radius of that rank's that may meet the patch.
  double const* radii = nullptr;
  std::int64_t targets = 0;

  [[nodiscard]] KOKKOS_FUNCTION double radius(int i, int target) const {
    return patch_of != nullptr ? radii[patch_of[i] * targets + target] : 0;
  }
};

/// Sends each particle to all who need it as a ghost.
struct ToNeighbors {
  OwnedSpheres owned;
  bool once_a_rank;
  Bounds interior;
  Target const* targets;
  int count;
  /// A *narrow* halo counts on the target's spheres being no larger than the particle, but for
  /// those that are known to be. Otherwise it is all that meets the box around them.
  bool is_narrow = false;
  LargerSpheres larger{};

  template <class Send>
  KOKKOS_FUNCTION void operator()(int i, Send const& send) const {
    Vector const place = owned.place(i);
    double const radius = owned.radius(i);
    Bounds const own = owned.decomposition.around(place, radius);
    if (interior.holds(own)) return;
    int served = -1;
    for (int t = 0; t < count; ++t) {
      if (!targets[t].places.meets(own) || targets[t].rank == served) continue;
      if (is_narrow) {
        double const both = radius + max(radius, larger.radius(i, t));
        if (!targets[t].centers.meets(owned.decomposition.around(place, both))) continue;
      }
      if (once_a_rank) served = targets[t].rank;
      send(t);
    }
  }
};

}  // namespace plesio::detail::mpi
