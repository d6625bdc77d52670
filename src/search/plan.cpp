#include "search/plan.hpp"

#include <algorithm>

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "geometry/plan_geometry.hpp"
#include "rules/check_input.hpp"

namespace plesio::detail::search {
namespace {

/// A grid is no finer than this fraction of the largest cutoff, so that their ratio fits a float.
constexpr double least_fraction = 1e-30;

/// Adds a grid of the particles like `grid`, and one of the queries if there are any.
PlannedSearch add_grids(Plan& plan, Input const& input, PlannedGrid grid) {
  grid.geometry = checked_geometry(input.box, input.particles.positions.size, grid.search);
  if (grid.search.special && input.rules.global_box) {
    grid.geometry.far = geometry::far_images(*input.rules.global_box, grid.search.largest_cutoff);
  }
  auto const particles = static_cast<int>(plan.grids.size());
  plan.grids.push_back(grid);
  if (input.queries == nullptr) return {particles, particles};
  grid.queries = true;
  plan.grids.push_back(grid);
  return {particles + 1, particles};
}

/// `all` is a grid of all size classes.
void add_tiers(Plan& plan, Input const& input, std::vector<rules::Tier> const& tiers,
               PlannedGrid const& all) {
  auto const add = [&](int first, int end, double cutoff) {
    // With bad sizes too, binning need not look at classes. Such a build fails anyway.
    int const last = first == 0 && end > all.last_class ? rules::no_size_class : end - 1;
    PlannedGrid grid{false, true, first, last, all.search, {}};
    grid.search.cutoff = std::max(cutoff, least_fraction * all.search.cutoff);
    return add_grids(plan, input, grid);
  };
  int first = 0;
  for (auto const& [end, cutoff, across] : tiers) {
    plan.cells.push_back(add(first, end, cutoff));
    if (across > 0) {
      PlannedSearch const own = add(first, end, across);
      PlannedSearch const later = add(end, tiers.back().end_class, across);
      plan.cells.insert(plan.cells.end(), {{own.i_grid, later.j_grid}, {later.i_grid, own.j_grid}});
    }
    first = end;
  }
}

void check_batch(Input const& input) {
  rules::check_batch_size(input.systems, input.particles.positions.size);
  if (input.particles.owned != input.particles.positions.size || input.rules.global_box) {
    throw InvalidInput("a batch cannot have ghosts or a global box");
  }
}

}  // namespace

std::size_t Plan::widest_grid() const {
  auto const narrower = [](PlannedGrid const& a, PlannedGrid const& b) {
    return a.search.cutoff < b.search.cutoff;
  };
  return std::max_element(grids.begin(), grids.end(), narrower) - grids.begin();
}

void check_input(Input const& input, Options const& options) {
  rules::check_rules(input.rules, options.nearest > 0);
  rules::check_symmetry(input.rules, options.half);
  geometry::check_plane(input.particles.positions, input.box);
  rules::check_columns(input.particles, input.rules, options, input.queries == nullptr);
  if (input.systems.given()) check_batch(input);
  if (input.queries == nullptr) return;
  if (options.half) throw InvalidInput("queries and particles are two sets, so no list is half");
  try {
    rules::check_columns(*input.queries, input.rules, options, true);
  } catch (InvalidInput const& error) {
    throw InvalidInput(message("the queries: ", error.what()));
  }
}

rules::PairRules pair_rules(Input const& input, Options const& options, int kinds) {
  Rules const& given = input.rules;
  rules::PairRules rules{};
  rules.half = options.half;
  rules.strict = options.strict;
  rules.compares_roots = input.compares_roots;
  rules.queries = input.queries != nullptr;
  rules.owned = input.particles.owned;
  rules.newton = (options.half || input.is_one_sided) && options.newton &&
                 rules.owned < input.particles.positions.size;
  rules.has_active = input.i_columns().active.given();
  rules.cutoff = given.cutoff;
  rules.radii = given.add_radii;
  rules.combine = given.combine;
  rules.kinds = kinds;
  rules.excludes_groups = !given.excluded_groups.empty();
  rules.intra = given.exclude_intra;
  rules.inter = given.exclude_inter;
  for (unsigned level = 1; level <= 3; ++level) {
    if (given.special.at(level - 1) == Special::drop) rules.dropped_levels |= 1U << level;
    if (given.special.at(level - 1) == Special::flag) rules.flagged_levels |= 1U << level;
  }
  return rules;
}

ListShape shape_of(Input const& input, Options const& options, rules::PairRules const& rules) {
  return {input.rows(options),
          input.particles.positions.size,
          input.particles.owned,
          rules.queries,
          rules.has_active,
          rules.flagged_levels != 0,
          input.systems.given(),
          input.rules.cutoff == no_cutoff,
          options.shifts && input.needs_anchors &&
              (input.systems.given() || periodic_vectors(input.box) != Basis{})};
}

Plan plan_searches(Input const& input, rules::Division const& division, Options const& options) {
  Plan plan;
  double const largest = division.largest_cutoff;
  if (largest == 0) return plan;
  if (input.rules.cutoff != no_cutoff) geometry::check_length("cutoff", largest);
  PlannedGrid const all{false,
                        false,
                        0,
                        division.classes.count - 1,
                        {seeks_nearest(input, options) ? no_cutoff : largest, largest,
                         options.shifts, input.rules.special != Rules().special},
                        {}};
  if (options.algorithm == Algorithm::all_pairs) {
    plan.all_pairs = add_grids(plan, input, all);
  } else {
    add_tiers(plan, input, division.tiers, all);
  }
  if (division.needs_tree) plan.tree = add_grids(plan, input, all);
  // The box has been checked all the same.
  // Without a cutoff, even a row that has nothing to find gets a distance.
  bool const has_nothing = input.particles.positions.size == 0 && input.rules.cutoff != no_cutoff;
  if (has_nothing || input.rows(options) == 0) return {};
  return plan;
}

}  // namespace plesio::detail::search
