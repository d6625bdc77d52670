#include "mpi/decomposition.hpp"

#include <algorithm>
#include <cfloat>

#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail::mpi {
namespace {

constexpr double most_targets = 1e6;

/// Every grid of so many `ranks` that agrees with the numbers that `wanted` has.
std::vector<Triple<int>> grids_like(Triple<int> const& wanted, int ranks) {
  std::vector<int> divisors;
  for (int n = 1; n <= ranks; ++n) {
    if (ranks % n == 0) divisors.push_back(n);
  }
  auto const allows = [&](int a, int n) { return wanted[a] == 0 || wanted[a] == n; };
  std::vector<Triple<int>> grids;
  for (int const x : divisors) {
    for (int const y : divisors) {
      int const z = ranks / x / y;
      if (ranks / x % y == 0 && allows(0, x) && allows(1, y) && allows(2, z)) {
        grids.push_back({x, y, z});
      }
    }
  }
  return grids;
}

/// The area of the cuts, over the volume.
double cut_area(Decomposition const& d, Triple<int> const& grid) {
  double area = 0;
  for (int a = 0; a < 3; ++a) {
    double const width =
        d.periodic[a] ? 1 / geometry::length(d.duals[a]) : d.range.high[a] - d.range.low[a];
    area += (grid[a] - 1) / max(width, geometry::smallest_length);
  }
  return area;
}

Bounds widened(Decomposition const& d, Bounds bounds, double distance) {
  for (int a = 0; a < 3; ++a) {
    double const margin = distance * geometry::length(d.duals[a]);
    bounds.low[a] -= margin;
    bounds.high[a] += margin;
  }
  return bounds;
}

/// The shifts that take a part of `own` into `wanted`, in `Bounds` of whole numbers.
Bounds shifts_into(Decomposition const& d, Bounds const& own, Bounds const& wanted) {
  Bounds shifts{};
  for (int a = 0; a < 3; ++a) {
    shifts.low[a] = std::ceil(wanted.low[a] - own.high[a]);
    shifts.high[a] = std::floor(wanted.high[a] - own.low[a]);
    if (d.periodic[a]) continue;
    shifts.low[a] = max(shifts.low[a], 0.0);
    shifts.high[a] = min(shifts.high[a], 0.0);
  }
  return shifts;
}

/// Where all of a period is `wanted`, the image of a copy makes no difference. Nor does it matter
/// to send a few too many, where the spheres of the `own` particles span many periods.
void drop_covered_shifts(Decomposition const& d, Bounds const& own, Bounds& wanted,
                         Bounds& shifts) {
  constexpr double many = 8;
  for (int a = 0; a < 3; ++a) {
    bool const is_covered = wanted.high[a] - wanted.low[a] >= 1 || own.high[a] - own.low[a] > many;
    if (!d.periodic[a] || !is_covered) continue;
    wanted.low[a] = -HUGE_VAL;
    wanted.high[a] = HUGE_VAL;
    shifts.low[a] = shifts.high[a] = 0;
  }
}

void add_targets(std::vector<Target>& targets, Target const& unshifted, Bounds const& shifts,
                 double reach) {
  Vector sizes{};
  for (int a = 0; a < 3; ++a) sizes[a] = shifts.high[a] - shifts.low[a] + 1;
  double const count = sizes[0] * sizes[1] * sizes[2];
  if (static_cast<double>(targets.size()) + count > most_targets) {
    throw InvalidInput(message("a reach of ", reach, " spans more than a million images of the ",
                               "sub-domains: check it and its unit"));
  }
  for (int n = 0; n < static_cast<int>(count); ++n) {
    Target target = unshifted;
    for (int a = 0, rest = n; a < 3; rest /= static_cast<int>(sizes[a++])) {
      target.shift[a] = static_cast<int>(shifts.low[a]) + rest % static_cast<int>(sizes[a]);
      for (Bounds* const bounds : {&target.places, &target.centers}) {
        bounds->low[a] -= target.shift[a];
        bounds->high[a] -= target.shift[a];
      }
    }
    targets.push_back(target);
  }
}

}  // namespace

void check_grid(Triple<int> const& grid, int ranks) {
  if (!grids_like(grid, ranks).empty()) return;
  throw InvalidInput(message("a grid of ", grid[0], " by ", grid[1], " by ", grid[2],
                             " does not fit ", ranks, " ranks; each 0 is chosen to fit"));
}

Decomposition whole_box(Box const& box, Vector const& origin, int ranks) {
  if (!std::isfinite(origin[0] + origin[1] + origin[2])) {
    throw InvalidInput(message("the origin ", origin, " is not finite"));
  }
  geometry::Lattice const lattice = geometry::given_lattice(box);
  return {periodic_vectors(box), lattice.duals, lattice.periodic, origin, {1, 1, 1}, {}, {}, {},
          0x1p30 / ranks};
}

void cut(Decomposition& decomposition, Triple<int> const& grid, int rank, int ranks) {
  auto const grids = grids_like(grid, ranks);
  decomposition.grid = *std::min_element(grids.begin(), grids.end(), [&](auto& a, auto& b) {
    return cut_area(decomposition, a) < cut_area(decomposition, b);
  });
  for (int a = 0; a < 3; rank /= decomposition.grid[a++]) {
    decomposition.home[a] = rank % decomposition.grid[a];
    decomposition.center[a] = (decomposition.home[a] + 0.5) / decomposition.grid[a];
  }
}

Bounds hull(std::vector<Extent> const& extents) {
  Bounds all = extents.front().places;
  for (auto const& extent : extents) {
    for (int a = 0; a < 3; ++a) {
      all.low[a] = min(all.low[a], extent.places.low[a]);
      all.high[a] = max(all.high[a], extent.places.high[a]);
    }
  }
  return all;
}

Window window_around(Decomposition const& decomposition, Bounds const& folded) {
  Window window{decomposition.home, {1, 1, 1}};
  for (int a = 0; a < 3 && !folded.is_empty(); ++a) {
    // Folding rounds, so a particle on a face could be in the sub-domain beyond it.
    double const slack = decomposition.periodic[a] ? 0.01 / decomposition.grid[a] : 0;
    window.first[a] = decomposition.cell(a, folded.low[a] - slack);
    window.size[a] = min(decomposition.cell(a, folded.high[a] + slack) - window.first[a] + 1,
                         decomposition.grid[a]);
  }
  return window;
}

std::vector<int> ranks_in(Decomposition const& decomposition, Window const& window) {
  std::vector<int> ranks;
  for (int n = 0; n < window.size[0] * window.size[1] * window.size[2]; ++n) {
    int rank = 0;
    for (int a = 0, rest = n, stride = 1; a < 3; ++a) {
      rank += stride * decomposition.within_grid(a, window.first[a] + rest % window.size[a]);
      rest /= window.size[a];
      stride *= decomposition.grid[a];
    }
    ranks.push_back(rank);
  }
  return ranks;
}

double safe_reach(Decomposition const& decomposition, std::vector<Extent> const& extents,
                  double reach) {
  double scale = geometry::length(decomposition.origin);
  double skew = 1;
  for (int a = 0; a < 3; ++a) {
    double const period = geometry::length(decomposition.vectors[a]);
    scale += period;
    skew = max(skew, period * geometry::length(decomposition.duals[a]));
  }
  double magnitude = 0;
  for (auto const& extent : extents) magnitude = max(magnitude, extent.magnitude);
  return reach + 256 * DBL_EPSILON * skew * skew * (scale + magnitude + reach);
}

bool may_narrow_halos(Decomposition const& decomposition, std::vector<Extent> const& extents,
                      double reach) {
  constexpr double most_periods = 3;
  double smallest = HUGE_VAL;
  double largest = 0;
  for (auto const& extent : extents) {
    smallest = min(smallest, extent.smallest_radius);
    largest = max(largest, extent.largest_radius);
    Bounds const wanted = widened(decomposition, extent.places, reach);
    for (int a = 0; a < 3; ++a) {
      if (decomposition.periodic[a] && wanted.high[a] - wanted.low[a] > most_periods) return false;
    }
  }
  // A halo of one box is then over 1.5 times as deep as the smallest particles need.
  return largest + smallest + reach > 1.5 * (2 * smallest + reach);
}

std::vector<Target> ghost_targets(Decomposition const& decomposition,
                                  std::vector<Extent> const& extents, int rank, double reach,
                                  plesio::mpi::Ghosts ghosts) {
  bool const copies = ghosts == plesio::mpi::Ghosts::copies;
  Bounds const& own = extents[rank].places;
  bool const merges_shifts = copies && !may_narrow_halos(decomposition, extents, reach);
  double const distance = safe_reach(decomposition, extents, reach);
  std::vector<Target> targets;
  for (int other = 0; other < static_cast<int>(extents.size()) && !own.is_empty(); ++other) {
    Extent const& extent = extents[other];
    if (extent.places.is_empty() || (copies && other == rank)) continue;
    Bounds wanted = widened(decomposition, extent.places, distance);
    Bounds shifts = shifts_into(decomposition, own, wanted);
    if (shifts.is_empty()) continue;
    if (merges_shifts) drop_covered_shifts(decomposition, own, wanted, shifts);
    add_targets(targets, {other, {}, wanted, widened(decomposition, extent.centers, distance)},
                shifts, reach);
  }
  auto const is_own = [&](Target const& target) { return target.rank == rank; };
  auto const is_identity = [&](Target const& t) { return is_own(t) && t.shift == Shift{}; };
  targets.erase(std::remove_if(targets.begin(), targets.end(), is_identity), targets.end());
  std::stable_partition(targets.begin(), targets.end(), is_own);
  return targets;
}

Bounds interior(Bounds places, std::vector<Target> const& targets) {
  for (auto const& target : targets) {
    // Of the six parts of `places` beside the target, keep the largest.
    Bounds best{{1, 1, 1}, {}};
    double largest = 0;
    for (int side = 0; side < 6; ++side) {
      int const a = side / 2;
      Bounds part = places;
      if (side % 2 == 0) {
        part.high[a] = min(part.high[a], std::nextafter(target.places.low[a], -HUGE_VAL));
      } else {
        part.low[a] = max(part.low[a], std::nextafter(target.places.high[a], HUGE_VAL));
      }
      double const share = (part.high[a] - part.low[a]) / (places.high[a] - places.low[a]);
      if (!part.is_empty() && share > largest) {
        best = part;
        largest = share;
      }
    }
    places = best;
  }
  return places;
}

}  // namespace plesio::detail::mpi
