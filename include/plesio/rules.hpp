#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include <plesio/box.hpp>
#include <plesio/combine.hpp>

namespace plesio {

/// What becomes of a pair of special partners.
enum class Special : std::uint8_t {
  keep,  ///< It is an ordinary pair.
  drop,  ///< It is left out.
  flag,  ///< It is kept, with its level in the top two bits of the entry.
};

/// The cutoff between two types, in either order. With 0 they never make a pair.
struct TypeCutoff {
  int a;
  int b;
  double cutoff;
};

/// Stands for the cutoff in a build that finds the `Options::nearest`, however far they are.
inline constexpr double no_cutoff = std::numeric_limits<double>::infinity();

/// Which particles make a pair. A number converts to rules with that one cutoff and nothing else.
/// A pair must pass every rule, and a rule that is left at its default costs nothing.
struct Rules {
  Rules(double one_cutoff = 0) : cutoff(one_cutoff) {}

  /// The cutoff of pairs that `type_cutoffs` does not name. With `add_radii`, the skin.
  double cutoff;

  /// Adds the two radii of a pair, as `combine` says, to its cutoff. It does not go with
  /// `type_cutoffs`.
  bool add_radii = false;

  /// One more than the highest type; needed by the next two. For LAMMPS's types, `ntypes + 1`.
  int types = 0;
  /// If a pair of types is named twice, the last counts.
  std::vector<TypeCutoff> type_cutoffs;
  std::vector<std::array<int, 2>> excluded_types;

  /// Pairs of bit masks. Leaves out a pair with one particle in a group of each.
  std::vector<std::array<std::uint32_t, 2>> excluded_groups;

  /// Bit masks. They leave out a pair whose particles share one of these groups and are in the same
  /// molecule, or in different ones.
  std::uint32_t exclude_intra = 0;
  std::uint32_t exclude_inter = 0;

  /// For 1-2, 1-3 and 1-4 partners.
  std::array<Special, 3> special{};

  /// The whole periodic system, where ghosts stand in for images and the build's own box is open.
  /// An image of a special partner that is more than half this box away is an ordinary neighbor.
  std::optional<Box> global_box;

  Combine combine = Combine::sum;
};

/// The mask of every group.
inline constexpr std::uint32_t all_groups = ~std::uint32_t{0};

}  // namespace plesio
