#pragma once

// Finds which of a rank's particles the spheres of other ranks may meet. A k-d tree divides the
// particles into *patches*, and each foreign sphere marks the patches that it comes near. Node 1 is
// the root, the children of node n are 2n and 2n + 1, and the patches are the last level.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "mpi/comm_buffers.hpp"
#include "mpi/router.hpp"
#include "mpi/routes.hpp"

namespace plesio::detail::mpi {

struct PatchCut {
  int axis;
  double value;
};

/// The box around a node's centers, and its largest radius. All fields merge by maximum.
struct PatchBounds {
  enum : std::uint8_t { high = 0, negated_low = 3, radius = 6, size = 7 };

  double largest[size];

  /// Whether `sphere` may be within `reach` of one of the node's that is no larger.
  [[nodiscard]] KOKKOS_FUNCTION bool is_near(Sphere const& sphere, double reach) const {
    Vector gap{};
    for (int k = 0; k < 3; ++k) {
      double const x = sphere.center[k];
      gap[k] = max(0.0, max(x - largest[high + k], -x - largest[negated_low + k]));
    }
    double const limit =
        (sphere.radius + min(sphere.radius, largest[radius])) * radius_slack + reach;
    return dot(gap, gap) <= limit * limit;
  }
};

/// Cuts each node at the median of its part of the `sample`, across its longest side.
inline std::vector<PatchCut> cut_patches(std::vector<Vector> sample, int patches) {
  std::vector<PatchCut> cuts(patches);
  for (int first = 1; first < patches; first *= 2) {
    auto const length = static_cast<std::int64_t>(sample.size()) / first;
    for (int n = 0; n < first; ++n) {
      auto const begin = sample.begin() + n * length;
      int axis = 0;
      double longest = 0;
      auto const along = [](int k) {
        return [k](Vector const& a, Vector const& b) { return a[k] < b[k]; };
      };
      for (int k = 0; k < 3; ++k) {
        auto const [low, high] = std::minmax_element(begin, begin + length, along(k));
        if (double const side = (*high)[k] - (*low)[k]; side > longest) {
          longest = side;
          axis = k;
        }
      }
      std::nth_element(begin, begin + length / 2, begin + length, along(axis));
      cuts[first + n] = {axis, begin[length / 2][axis]};
    }
  }
  return cuts;
}

struct SampleCenters {
  OwnedSpheres owned;
  std::int64_t size;
  Vector* sample;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    sample[n] = owned.sphere(static_cast<int>(n * owned.positions.size / size)).center;
  }
};

struct ClearPatch {
  PatchBounds* bounds;
  double* marks;
  std::int64_t targets;

  KOKKOS_FUNCTION void operator()(std::int64_t patch) const {
    for (double& value : bounds[patch].largest) value = -HUGE_VAL;
    bounds[patch].largest[PatchBounds::radius] = 0;
    for (std::int64_t t = 0; t < targets; ++t) marks[patch * targets + t] = 0;
  }
};

struct JoinPatch {
  OwnedSpheres owned;
  PatchCut const* cuts;
  int patches;
  PatchBounds* nodes;
  int* patch_of;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    Sphere const sphere = owned.sphere(static_cast<int>(i));
    int n = 1;
    while (n < patches) n = 2 * n + static_cast<int>(sphere.center[cuts[n].axis] >= cuts[n].value);
    patch_of[i] = n - patches;
    double* const largest = nodes[n].largest;
    spaces::Atomics::max(largest + PatchBounds::radius, sphere.radius);
    for (int k = 0; k < 3; ++k) {
      spaces::Atomics::max(largest + PatchBounds::high + k, sphere.center[k]);
      spaces::Atomics::max(largest + PatchBounds::negated_low + k, -sphere.center[k]);
    }
  }
};

/// For the level of nodes that starts at `first`.
struct MergeChildren {
  PatchBounds* nodes;
  int first;

  KOKKOS_FUNCTION void operator()(std::int64_t offset) const {
    std::int64_t const n = first + offset;
    for (int k = 0; k < PatchBounds::size; ++k) {
      nodes[n].largest[k] = max(nodes[2 * n].largest[k], nodes[2 * n + 1].largest[k]);
    }
  }
};

/// For the spheres of one target, which start at row `first` of `shown`.
struct MarkPatches {
  BufferColumn shown;
  std::int64_t first;
  /// The target's shift as a vector.
  Vector move;
  double reach;
  PatchBounds const* nodes;
  int patches;
  /// The first patch's mark for this target.
  double* marks;
  std::int64_t targets;

  KOKKOS_FUNCTION void operator()(std::int64_t offset) const {
    Sphere sphere = *shown.row<Sphere>(first + offset);
    sphere.center -= move;
    for (int n = 1; n > 0;) {
      if (nodes[n].is_near(sphere, reach)) {
        if (n < patches) {
          n *= 2;
          continue;
        }
        spaces::Atomics::max(marks + (n - patches) * targets, sphere.radius);
      }
      while (n % 2 == 1) n /= 2;
      if (n > 0) ++n;
    }
  }
};

template <class ExecutionSpace>
class Patches {
 public:
  explicit Patches(ExecutionSpace const& exec) : exec_(exec) {}

  /// `shown` has the spheres of each rank in turn, as `in` counts them. `rank` is this one. The
  /// result lasts until the next call.
  LargerSpheres mark(OwnedSpheres const& owned, std::vector<Target> const& targets,
                     BufferColumn const& shown, RowCounts const& in, int rank, double reach) {
    if (targets.empty()) return {};
    auto const columns = static_cast<std::int64_t>(targets.size());
    int const patches = divide(owned, columns);
    for (std::int64_t t = 0; t < columns; ++t) {
      auto const [first, end] = in.rows_of(targets[t].rank, rank);
      spaces::for_each(
          "plesio::mpi::mark_patches", exec_, end - first,
          MarkPatches{shown, first, combine(targets[t].shift, owned.decomposition.vectors), reach,
                      nodes_.data(), patches, marks_.data() + t, columns});
    }
    return {patch_of_.data(), marks_.data(), columns};
  }

 private:
  template <class T>
  using Array = Kokkos::View<T*, typename ExecutionSpace::memory_space>;

  /// Makes unmarked patches, and returns their number. That is near the root of the particles', so
  /// that both the host's work and a patch are small beside them.
  int divide(OwnedSpheres const& owned, std::int64_t targets) {
    int const particles = owned.positions.size;
    int patches = 1;
    while (patches < 2 * std::sqrt(particles)) patches *= 2;

    std::vector<Vector> sample(std::size_t{2} * patches);
    auto const size = static_cast<std::int64_t>(sample.size());
    auto* const centers = spaces::reserve(exec_, sample_, "plesio::mpi::sample", size);
    spaces::for_each("plesio::mpi::sample", exec_, size, SampleCenters{owned, size, centers});
    spaces::SpaceStream<ExecutionSpace>(exec_).copy_to_host(sample.data(), centers,
                                                            size * sizeof(Vector));
    auto const* const cuts = upload(exec_, cuts_, cut_patches(std::move(sample), patches));

    auto* const nodes = spaces::reserve(exec_, nodes_, "plesio::mpi::patches", 2 * patches);
    auto* const marks = spaces::reserve(exec_, marks_, "plesio::mpi::marks", patches * targets);
    auto* const patch_of = spaces::reserve(exec_, patch_of_, "plesio::mpi::patch_of", particles);
    spaces::for_each("plesio::mpi::clear_patches", exec_, patches,
                     ClearPatch{nodes + patches, marks, targets});
    spaces::for_each("plesio::mpi::join_patches", exec_, particles,
                     JoinPatch{owned, cuts, patches, nodes, patch_of});
    for (int first = patches / 2; first > 0; first /= 2) {
      spaces::for_each("plesio::mpi::merge_patches", exec_, first, MergeChildren{nodes, first});
    }
    return patches;
  }

  ExecutionSpace exec_;
  Array<Vector> sample_;
  Array<PatchCut> cuts_;
  Array<PatchBounds> nodes_;
  Array<double> marks_;
  Array<int> patch_of_;
};

}  // namespace plesio::detail::mpi
