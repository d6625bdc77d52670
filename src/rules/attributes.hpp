#pragma once

// `Rules` and `Particles` as kernels see them, for builds that have more than one plain cutoff.

#include <cstdint>

#include <plesio/triple.hpp>

namespace plesio::detail {

/// Keeps a type within 16 bits, and a place in the table of type pairs within an int.
inline constexpr int max_types = 32768;

/// All that the rules ask about one particle, in one memory sector.
struct alignas(16) Facts {
  std::int64_t id;
  std::int64_t molecule;
  std::uint32_t groups;
  /// The groups that it makes no pair with.
  std::uint32_t shunned;
  /// Its radius as a reach: see `ExtraRules`.
  float reach;
  std::uint16_t type;
  std::uint8_t size_class;
  bool active;
};

/// The size class of a particle with a fault, which no set takes.
inline constexpr std::uint8_t no_class = 255;

/// What the native search reads of every candidate.
struct alignas(16) Keys {
  /// What its cutoffs depend on: its type, or the bits of its reach.
  int kind;
  std::uint32_t groups;
  std::uint32_t id_hash;
  std::uint32_t molecule_hash;
};

PLESIO_FUNCTION std::uint32_t hash_of(std::int64_t value) {
  std::uint64_t state = static_cast<std::uint64_t>(value) * 0x9E3779B97F4A7C15U;
  state = (state ^ (state >> 32U)) * 0xD6E8FEB86659FD93U;
  return static_cast<std::uint32_t>(state >> 32U);
}

/// An image of a special partner is far if it is more than a half length away along one of the unit
/// `axes`, which are zero on open axes.
struct FarImages {
  /// Whether the cutoff is long enough to meet one.
  bool any;
  Triple<Vector> axes;
  Vector half_lengths;
};

struct ExtraRules {
  /// If false, the build is plain and nothing else here is used.
  bool any;

  bool strict;
  /// Whether the rows belong to another set of particles, so that no pair is a particle with
  /// itself.
  bool queries;
  bool newton;
  bool has_active;
  /// The index of the first ghost.
  int owned;

  /// The one cutoff, or with `radii` the skin.
  double cutoff;
  bool radii;
  /// The side of the two tables, or 0. They hold 0 and minus infinity for types that make no pair.
  int types;
  double const* type_cutoffs;

  /// A reach is a cutoff or a part of one, as a fraction of the build's largest, for the float
  /// filter. `reach_unit` turns it into the units of the search's grid.
  float const* type_reaches;
  float skin_reach;
  float reach_unit;

  std::uint32_t intra;
  std::uint32_t inter;

  /// Bit n stands for level n of special partners.
  unsigned dropped_levels;
  unsigned flagged_levels;
  FarImages far;

  [[nodiscard]] PLESIO_FUNCTION bool cutoffs_vary() const { return radii || types > 0; }
  [[nodiscard]] PLESIO_FUNCTION unsigned special_levels() const {
    return dropped_levels | flagged_levels;
  }
};

}  // namespace plesio::detail
