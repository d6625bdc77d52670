#pragma once

// `Rules` and `Particles` as kernels see them.

#include <cstdint>

#include <plesio/combine.hpp>
#include <plesio/detail/input/erased.hpp>

namespace plesio::detail::rules {

/// The size class of a particle with a bad type or radius, which no search takes.
inline constexpr std::uint8_t no_size_class = 255;

/// What the exclusions ask about one particle.
struct alignas(16) ExclusionKey {
  std::int64_t molecule;
  std::uint32_t groups;
  /// Types that all rules treat alike have one kind.
  std::uint16_t kind;
  std::uint8_t size_class;
  bool active;
};

/// What the rules ask about one particle, in one memory sector.
struct alignas(16) Attributes {
  ExclusionKey key;
  /// The groups that it makes no pair with.
  std::uint32_t excluded_groups;
  /// Its radius plus its share of the skin, as a fraction of the build's largest cutoff.
  float relative_radius;
};

/// The particles that have rows, or those that rows hold. Only queries make the two differ.
struct ParticleSet {
  Positions positions;
  /// Null unless `PairRules::needs_attributes`.
  Attributes const* attributes;
  Reals radii;
  Integers special_counts;
  Integers special_partners;
  Integers ids;

  [[nodiscard]] PLESIO_FUNCTION std::int64_t id(int i) const { return ids.given() ? ids(i) : i; }
};

struct PairRules {
  bool half;
  bool strict;
  /// Whether the rows belong to queries, so that no pair is a particle with itself.
  bool queries;
  /// Whether the list shares out its pairs with ghosts.
  bool newton;
  bool has_active;
  /// See `search::Input`.
  bool compares_roots;
  /// The index of the first ghost.
  int owned;

  /// The one cutoff, or with `radii` the skin.
  double cutoff;
  bool radii;
  Combine combine;
  /// The side of the two tables; 0 if no rule is about types.
  int kinds;
  /// Each pair of kinds' cutoff, or 0 if they make no pair. With `radii`, only the 0 counts.
  double const* kind_cutoffs;
  /// The same as fractions of the largest cutoff, and negative for no pair.
  float const* relative_cutoffs;

  bool excludes_groups;
  std::uint32_t intra;
  std::uint32_t inter;

  /// Bit n stands for level n of special partners.
  unsigned dropped_levels;
  unsigned flagged_levels;

  [[nodiscard]] PLESIO_FUNCTION bool cutoffs_vary() const { return radii || kinds > 1; }
  [[nodiscard]] PLESIO_FUNCTION unsigned special_levels() const {
    return dropped_levels | flagged_levels;
  }

  /// Whether each row holds no lower index than its own.
  [[nodiscard]] PLESIO_FUNCTION bool halves_by_index() const { return half && !has_active; }

  /// Whether a search must look at each candidate's `ExclusionKey`.
  [[nodiscard]] PLESIO_FUNCTION bool has_exclusions() const {
    return excludes_groups || (intra | inter) != 0 || (radii && kinds > 0) || (half && has_active);
  }

  /// Whether a row may take only one of two particles that lie at the same place.
  [[nodiscard]] PLESIO_FUNCTION bool tells_apart() const {
    return has_exclusions() || radii || kinds > 0 || dropped_levels != 0;
  }

  [[nodiscard]] PLESIO_FUNCTION bool needs_attributes() const {
    return has_active || radii || kinds > 0 || has_exclusions();
  }

  /// Whether a build begins by checking and gathering more of a particle than its position.
  [[nodiscard]] PLESIO_FUNCTION bool gathers() const {
    return needs_attributes() || special_levels() != 0;
  }
};

}  // namespace plesio::detail::rules
