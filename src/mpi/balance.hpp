#pragma once

// Chooses cuts that give each rank the same weight, on the host.

#include <cstdint>
#include <vector>

#include "mpi/cut_tree.hpp"
#include "mpi/ranks.hpp"

namespace plesio::detail::mpi {

struct WeightedPosition {
  Vector x;
  double weight;
};

/// A `CutTree` that owns its cuts.
struct Cuts {
  Triple<int> grid{};
  Vector scales{};
  std::vector<double> values;

  [[nodiscard]] CutTree tree() const { return {grid, scales, values.data()}; }

  /// The middle of a rank's sub-domain along the periodic axes, in places.
  [[nodiscard]] Vector center(int rank) const;
};

class Balancer {
 public:
  /// Takes all the memory that it needs. Throws `InvalidInput` for a bad weight.
  Balancer(Decomposition const& box, std::vector<WeightedPosition> const& particles, int ranks);

  /// Follows a check. Zeros in `grid` are chosen for the region that the particles fill.
  Cuts run(Ranks const& ranks, Triple<int> const& grid);

 private:
  struct Item {
    Vector keys;
    double weight;
    /// On the present level.
    int node;
    /// The weight of the items before it, in whole numbers, whose sums are alike on all ranks.
    std::int64_t before;
  };

  [[nodiscard]] Triple<int> choose_grid(Ranks const& ranks, Triple<int> const& wanted) const;
  void sort_items(int axis, double heaviest);
  [[nodiscard]] std::int64_t weight_below(int axis, int node, double key) const;
  void find_cuts(Ranks const& ranks, int axis, int nodes);

  Decomposition box_;
  Cuts cuts_;
  /// A last one follows those of the particles.
  std::vector<Item> items_;
  /// Per cut of a level: the weight that it needs below it and that it has, and where it may lie.
  std::vector<std::int64_t> wanted_;
  std::vector<std::int64_t> found_;
  std::vector<std::uint64_t> bits_;
};

}  // namespace plesio::detail::mpi
