#pragma once

// The definition of a pair, in double and under all rules. The all-pairs search uses nothing else,
// and a binned search asks it about every candidate that its filter leaves borderline.

#include <cmath>

#include <plesio/detail/definition.hpp>
#include <plesio/detail/list/rows.hpp>
#include <plesio/neighbor.hpp>

#include "geometry/geometry.hpp"
#include "rules/attributes.hpp"

namespace plesio::detail::rules {

PLESIO_FUNCTION int entry_of(int j, unsigned special_level) {
  return static_cast<int>(static_cast<unsigned>(j) | special_level << 30U);
}

/// Whether a particle's row holds its own image with `shift`.
PLESIO_FUNCTION bool holds_own_image(bool half, Shift const& shift) {
  return half ? geometry::direction(shift) > 0 : geometry::direction(shift) != 0;
}

/// Whether Newton's third law gives a pair to the side that owns `id`, rather than to the side that
/// owns `ghost_id`. Ids, unlike coordinates, are the same on both sides, and their parity shares
/// the work out evenly.
PLESIO_FUNCTION bool owns_shared_pair(std::int64_t id, std::int64_t ghost_id) {
  return (id > ghost_id) == ((id & 1) != (ghost_id & 1));
}

/// Picks one of a period `d` and its opposite: by z, then y, then x. A component that could be the
/// rounding error of a zero must not decide, and no simple box has one at the threshold.
PLESIO_FUNCTION bool points_forward(Vector const& d) {
  double const threshold = 0.0137 * (std::fabs(d[0]) + std::fabs(d[1]) + std::fabs(d[2]));
  if (std::fabs(d[2]) > threshold) return d[2] > 0;
  return std::fabs(d[1]) > threshold ? d[1] > 0 : d[0] > 0;
}

/// The special partners of one particle.
class Partners {
 public:
  /// Counts that are wrong are reported elsewhere, and must only not lead out of the view.
  PLESIO_FUNCTION Partners(ParticleSet const& set, int i) : ids_(set.special_partners), i_(i) {
    for (int level = 0; level < 3 && i < set.special_counts.rows; ++level) {
      counts_[level] = static_cast<int>(min<std::int64_t>(
          max<std::int64_t>(set.special_counts(i, level), level > 0 ? counts_[level - 1] : 0),
          ids_.columns));
    }
  }

  [[nodiscard]] PLESIO_FUNCTION int size() const { return counts_[2]; }
  [[nodiscard]] PLESIO_FUNCTION std::int64_t id(int n) const { return ids_(i_, n); }
  [[nodiscard]] PLESIO_FUNCTION unsigned level(int n) const {
    return 1 + static_cast<unsigned>(n >= counts_[0]) + static_cast<unsigned>(n >= counts_[1]);
  }

  /// How many partners have one of `levels`, which has a bit for each.
  [[nodiscard]] PLESIO_FUNCTION int count_at(unsigned levels) const {
    int count = 0;
    for (int level = 0; level < 3; ++level) count += size_at(levels, level);
    return count;
  }

  /// The place of partner `n` of those.
  [[nodiscard]] PLESIO_FUNCTION int place_at(unsigned levels, int n) const {
    int const first = size_at(levels, 0);
    int const second = size_at(levels, 1);
    if (n < first) return n;
    return n < first + second ? counts_[0] + n - first : counts_[1] + n - first - second;
  }

  /// The first place among the first `count` at which `partner` stands, or `count`.
  [[nodiscard]] PLESIO_FUNCTION int find(std::int64_t partner, int count) const {
    return ids_.is_wide ? find_among<std::int64_t>(partner, count)
                        : find_among<std::int32_t>(partner, count);
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION int size_at(unsigned levels, int n) const {
    return (levels >> (n + 1) & 1U) != 0 ? counts_[n] - (n > 0 ? counts_[n - 1] : 0) : 0;
  }

  /// Without an early exit, a GPU has these loads in flight together.
  template <class Id>
  [[nodiscard]] PLESIO_FUNCTION int find_among(std::int64_t partner, int count) const {
    Id const* const own = static_cast<Id const*>(ids_.data) + i_ * ids_.row_stride;
    int place = count;
    for (int n = count - 1; n >= 0; --n) place = own[n * ids_.column_stride] == partner ? n : place;
    return place;
  }

  Integers const& ids_;
  int i_;
  Triple<int> counts_{};
};

/// Decides whether row `i` of one set holds an image of particle `j` of the other.
struct PairTest {
  PairRules rules;
  ParticleSet i_set;
  ParticleSet j_set;
  /// How many of `i_set` have rows. Inactive ones among them keep theirs empty.
  int rows;

  [[nodiscard]] PLESIO_FUNCTION bool has_row(int i) const {
    return i < rows && (!rules.has_active || i_set.attributes[i].key.active);
  }

  [[nodiscard]] PLESIO_FUNCTION Vector displacement(geometry::Geometry const& geometry, int i,
                                                    int j, Shift const& shift) const {
    return base::displacement(geometry.vectors, i_set.positions(i), j_set.positions(j), shift);
  }

  /// Whether `d` is within the cutoff of `i` and `j`.
  [[nodiscard]] PLESIO_FUNCTION bool is_near(int i, int j, Vector const& d) const {
    double cutoff = rules.cutoff;
    if (rules.radii) {
      cutoff = cutoff_of_radii(rules.combine, i_set.radii(i), j_set.radii(j), rules.cutoff);
    } else if (rules.kinds > 0) {
      cutoff = kind_cutoff(i_set.attributes[i].key.kind, j_set.attributes[j].key.kind);
    }
    double const squared = dot(d, d);
#ifndef PLESIO_ON_DEVICE
    if (rules.compares_roots) return std::sqrt(squared) < cutoff;
#endif
    return is_within(squared, cutoff, rules.strict);
  }

  /// Applies every rule but those for special partners. `d` is the pair's displacement.
  [[nodiscard]] PLESIO_FUNCTION bool is_pair(int i, int j, Shift const& shift,
                                             Vector const& d) const {
    if (!is_near(i, j, d)) return false;
    if (j == i && !rules.queries && !holds_own_image(rules.half, shift)) return false;
    Verdict const verdict = admits(i, j);
    return verdict == Verdict::by_direction ? points_forward(d) : verdict == Verdict::yes;
  }

  enum class Verdict : std::uint8_t {
    no,
    yes,
    /// Under Newton's third law, `j` is a ghost of `i` itself.
    by_direction,
  };

  /// Applies the rules that need no geometry: the exclusions, and which row of a half list holds
  /// the pair.
  [[nodiscard]] PLESIO_FUNCTION Verdict admits(int i, int j) const {
    if (rules.has_exclusions()) {
      ExclusionKey const other = j_set.attributes[j].key;
      if (is_excluded(i_set.attributes[i], other)) return Verdict::no;
      if (!other.active) return Verdict::yes;
    }
    if (!rules.newton || j < rules.owned) return !rules.half || j >= i ? Verdict::yes : Verdict::no;
    if (i_set.id(i) == j_set.id(j)) return Verdict::by_direction;
    return owns_shared_pair(i_set.id(i), j_set.id(j)) ? Verdict::yes : Verdict::no;
  }

  /// The entry of a pair that has passed `is_pair`: `j` with its flag, or `no_neighbor` if it is a
  /// special partner that is dropped.
  [[nodiscard]] PLESIO_FUNCTION int special_entry(geometry::Geometry const& geometry, int i, int j,
                                                  Shift const& shift) const {
    if (rules.special_levels() == 0) return j;
    Partners const partners(i_set, i);
    int const place = partners.find(j_set.id(j), partners.size());
    if (place >= partners.size()) return j;
    unsigned const level = partners.level(place);
    if ((rules.special_levels() >> level & 1U) == 0) return j;
    if (geometry.far.any && geometry.far.is_far(displacement(geometry, i, j, shift))) return j;
    return (rules.dropped_levels >> level & 1U) != 0 ? no_neighbor : entry_of(j, level);
  }

  /// Row `i`'s entry for one image of `j`, or `no_neighbor`.
  [[nodiscard]] PLESIO_FUNCTION int entry(geometry::Geometry const& geometry, int i, int j,
                                          Shift const& shift) const {
    return is_pair(i, j, shift, displacement(geometry, i, j, shift))
               ? special_entry(geometry, i, j, shift)
               : no_neighbor;
  }

  [[nodiscard]] PLESIO_FUNCTION double kind_cutoff(int a, int b) const {
    return rules.kind_cutoffs[a * rules.kinds + b];
  }

 private:
  [[nodiscard]] PLESIO_FUNCTION bool is_excluded(Attributes const& a, ExclusionKey const& b) const {
    std::uint32_t const forbidden = a.key.molecule == b.molecule ? rules.intra : rules.inter;
    return ((a.excluded_groups | (a.key.groups & forbidden)) & b.groups) != 0 ||
           (rules.radii && rules.kinds > 0 && kind_cutoff(a.key.kind, b.kind) == 0);
  }
};

}  // namespace plesio::detail::rules
