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

class Planner {
 public:
  Planner(Plan& plan, Input const& input, rules::SizeClasses const& classes, bool shifts)
      : plan_(plan),
        input_(input),
        classes_(classes),
        search_{0, classes.largest_cutoff(), shifts, input.rules.special != Rules().special} {}

  /// Plans the pairs of the classes `first` to `last` among themselves.
  void within(int first, int last, double cutoff) {
    if (!choose_grid(cutoff)) return;
    int const particles = add_grid(false, first, last);
    plan_.searches.push_back({has_queries() ? add_grid(true, first, last) : particles, particles});
  }

  /// Plans the pairs of class `large` with the smaller ones, up to `last`.
  void across(int large, int last) {
    if (!choose_grid(classes_.between(large, large + 1, last))) return;
    int const larger = add_grid(false, large, large);
    int const smaller = add_grid(false, large + 1, last);
    plan_.searches.push_back({has_queries() ? add_grid(true, large, large) : larger, smaller});
    plan_.searches.push_back({has_queries() ? add_grid(true, large + 1, last) : smaller, larger});
  }

 private:
  [[nodiscard]] bool has_queries() const { return input_.queries != nullptr; }

  bool choose_grid(double cutoff) {
    if (cutoff == 0) return false;
    search_.cutoff = std::max(cutoff, least_fraction * search_.largest_cutoff);
    geometry_ = checked_geometry(input_.box, input_.particles.positions.size, search_);
    if (search_.special && input_.rules.global_box) {
      geometry_.far = geometry::far_images(*input_.rules.global_box, search_.largest_cutoff);
    }
    return true;
  }

  int add_grid(bool queries, int first, int last) {
    plan_.grids.push_back({queries, first, last, search_, geometry_});
    return static_cast<int>(plan_.grids.size()) - 1;
  }

  Plan& plan_;
  Input const& input_;
  rules::SizeClasses const& classes_;
  geometry::Search search_;
  geometry::Geometry geometry_{};
};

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
  rules::check_rules(input.rules);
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
  rules.queries = input.queries != nullptr;
  rules.owned = input.particles.owned;
  rules.newton = options.half && options.newton && rules.owned < input.particles.positions.size;
  rules.has_active = input.i_columns().active.given();
  rules.cutoff = given.cutoff;
  rules.radii = given.add_radii;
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
          rules::named_cutoff(input.rules),
          rules.radii};
}

Plan plan_searches(Input const& input, rules::SizeClasses const& classes, Options const& options,
                   bool one_grid) {
  Plan plan;
  Planner planner(plan, input, classes, options.shifts);
  int const last = classes.size() - 1;
  if (one_grid || options.algorithm == Algorithm::all_pairs) {
    planner.within(0, last, classes.largest_cutoff());
  } else {
    for (int size_class = 0; size_class <= last; ++size_class) {
      planner.within(size_class, size_class, classes.between(size_class, size_class, size_class));
      if (size_class < last) planner.across(size_class, last);
    }
  }
  // The box has been checked all the same.
  if (input.particles.positions.size == 0 || input.rows(options) == 0) return {};
  return plan;
}

}  // namespace plesio::detail::search
