#pragma once

// What makes a pair under extra rules.

#include "search/cell_grid.hpp"

namespace plesio::detail {

/// How far the square of a pair's `reach` is below the grid's squared cutoff: what it adds to the
/// filter's excess. Infinite for types that make no pair.
PLESIO_FUNCTION float shortfall(Job const& job, float reach) {
  float const cutoff = reach * job.extra.reach_unit;
  return job.grid.cutoff_squared - cutoff * std::fabs(cutoff);
}

PLESIO_FUNCTION float shortfall(Job const& job, Facts const& a, Facts const& b) {
  ExtraRules const& extra = job.extra;
  if (extra.radii) return shortfall(job, a.reach + b.reach + extra.skin_reach);
  return extra.types > 0 ? shortfall(job, extra.type_reaches[a.type * extra.types + b.type]) : 0;
}

/// The definition of a neighbor, for a pair's own `cutoff`.
PLESIO_FUNCTION bool within(ExtraRules const& extra, double cutoff, Vector const& d) {
  double const limit = multiply(cutoff, cutoff);
  double const squared = dot(d, d);
  return (cutoff > 0) & (extra.strict ? squared < limit : squared <= limit);
}

PLESIO_FUNCTION double cutoff_of(Job const& job, int i, Facts const& a, int j, Facts const& b) {
  ExtraRules const& extra = job.extra;
  if (extra.radii) return add(add(job.own.radii(i), job.other.radii(j)), extra.cutoff);
  return extra.types > 0 ? extra.type_cutoffs[a.type * extra.types + b.type] : extra.cutoff;
}

/// Whether Newton's third law makes the pair of an owned particle and `j` the job of one side.
PLESIO_FUNCTION bool is_shared(ExtraRules const& extra, int j, Facts const& b) {
  return extra.newton && j >= extra.owned && b.active;
}

/// The rules that need no geometry, but for special partners. A particle passes with its own
/// images.
PLESIO_FUNCTION bool admits(Job const& job, int i, Facts const& a, int j, Facts const& b) {
  ExtraRules const& extra = job.extra;
  if ((a.shunned & b.groups) != 0) return false;
  if ((a.groups & b.groups & (a.molecule == b.molecule ? extra.intra : extra.inter)) != 0) {
    return false;
  }
  if (extra.radii && extra.types > 0 && extra.type_cutoffs[a.type * extra.types + b.type] == 0) {
    return false;
  }
  if (!job.rules.half || !b.active) return true;
  if (!is_shared(extra, j, b)) return j >= i;
  // Ids, unlike coordinates, are the same on both sides. Their parity shares the work out evenly.
  return a.id == b.id || (a.id > b.id) == ((a.id & 1) != (b.id & 1));
}

/// Picks one of a period `d` and its opposite: by z, then y, then x. A component that could be the
/// rounding error of a zero must not decide, and no simple box has one at the threshold.
PLESIO_FUNCTION bool points_forward(Vector const& d) {
  double const threshold = 0.0137 * (std::fabs(d[0]) + std::fabs(d[1]) + std::fabs(d[2]));
  if (std::fabs(d[2]) > threshold) return d[2] > 0;
  return std::fabs(d[1]) > threshold ? d[1] > 0 : d[0] > 0;
}

/// The partners of `i` at levels up to `level`, from 1 to 3. Bad counts are reported elsewhere.
PLESIO_FUNCTION int special_count(Side const& side, int i, int level) {
  if (i >= side.special_counts.rows) return 0;
  return min(static_cast<int>(side.special_counts(i, level - 1)), side.special_partners.columns);
}

/// The level at which `id` is a partner of `i`, or 0.
PLESIO_FUNCTION unsigned special_level(Side const& side, int i, std::int64_t id) {
  // Without an early exit, a GPU has all of these loads in flight together.
  Triple<int> const counts{special_count(side, i, 1), special_count(side, i, 2),
                           special_count(side, i, 3)};
  int place = counts[2];
  for (int n = counts[2] - 1; n >= 0; --n) place = side.special_partners(i, n) == id ? n : place;
  if (place == counts[2]) return 0;
  return 1 + static_cast<unsigned>(place >= counts[0]) + static_cast<unsigned>(place >= counts[1]);
}

PLESIO_FUNCTION bool is_far_image(FarImages const& images, Vector const& d) {
  bool far = false;
  for (int a = 0; a < 3; ++a) far |= std::fabs(dot(d, images.axes[a])) > images.half_lengths[a];
  return far;
}

/// Row `i`'s entry for one image of `j`, or `no_neighbor`. `excess` is the float filter's at the
/// grid's cutoff, and is wrong by at most `band`. `shift()` gives the pair's shift.
template <class GetShift>
PLESIO_FUNCTION int judge(Job const& job, int i, int j, float excess, float band, GetShift shift) {
  ExtraRules const& extra = job.extra;
  Facts const a = job.own.facts[i];
  Facts const b = job.other.facts[j];
  excess += shortfall(job, a, b);
  if (excess > band || !admits(job, i, a, j, b)) return no_neighbor;
  if (j == i && !extra.queries && !row_holds(job.rules.half, i, j, direction(shift()))) {
    return no_neighbor;
  }

  unsigned level = extra.special_levels() != 0 ? special_level(job.own, i, b.id) : 0;
  if ((extra.special_levels() >> level & 1U) == 0) level = 0;
  bool const own_ghost = a.id == b.id && is_shared(extra, j, b);
  if (excess >= -band || own_ghost || (level != 0 && extra.far.any)) {
    Vector const d = displacement(job.rules, job.own.positions(i), job.other.positions(j), shift());
    if (!within(extra, cutoff_of(job, i, a, j, b), d)) return no_neighbor;
    if (own_ghost && !points_forward(d)) return no_neighbor;
    if (extra.far.any && is_far_image(extra.far, d)) level = 0;
  }
  if ((extra.dropped_levels >> level & 1U) != 0) return no_neighbor;
  return static_cast<int>(static_cast<unsigned>(j) | level << 30U);
}

}  // namespace plesio::detail
