#include "search/plan.hpp"

#include <algorithm>

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "geometry/plan_geometry.hpp"
#include "rules/check_input.hpp"

namespace plesio::detail {
namespace {

/// A grid is no finer than this fraction of the largest cutoff, so that reaches fit a float.
constexpr double least_reach = 1e-30;

class Planner {
 public:
  Planner(Plan& plan, Input const& input, Cutoffs const& cutoffs, bool shifts)
      : plan_(plan),
        input_(input),
        cutoffs_(cutoffs),
        reach_{0, cutoffs.largest(), input.rules.add_radii || cutoffs.types() > 0, shifts,
               input.rules.special != Rules().special} {}

  /// Plans the pairs of the classes `first` to `last` among themselves.
  void within(int first, int last, double cutoff) {
    if (!choose_grid(cutoff)) return;
    int const particles = add_set(false, first, last);
    plan_.searches.push_back({has_queries() ? add_set(true, first, last) : particles, particles});
  }

  /// Plans the pairs of class `large` with the smaller ones, up to `last`.
  void across(int large, int last) {
    if (!choose_grid(cutoffs_.between(large, large + 1, last))) return;
    int const larger = add_set(false, large, large);
    int const smaller = add_set(false, large + 1, last);
    plan_.searches.push_back({has_queries() ? add_set(true, large, large) : larger, smaller});
    plan_.searches.push_back({has_queries() ? add_set(true, large + 1, last) : smaller, larger});
  }

 private:
  [[nodiscard]] bool has_queries() const { return input_.queries != nullptr; }

  bool choose_grid(double cutoff) {
    if (cutoff == 0) return false;
    reach_.cutoff = std::max(cutoff, least_reach * reach_.largest_cutoff);
    geometry_ = checked_geometry(input_.box, input_.particles.positions.size, reach_);
    if (reach_.special && input_.rules.global_box) {
      geometry_.far = far_images(*input_.rules.global_box, reach_.largest_cutoff);
    }
    return true;
  }

  int add_set(bool queries, int first, int last) {
    plan_.sets.push_back({queries, first, last, reach_, geometry_});
    return static_cast<int>(plan_.sets.size()) - 1;
  }

  Plan& plan_;
  Input const& input_;
  Cutoffs const& cutoffs_;
  Reach reach_;
  Geometry geometry_{};
};

void check_batch(Input const& input) {
  check_batch_size(input.systems, input.particles.positions.size);
  if (input.particles.owned != input.particles.positions.size || input.rules.global_box) {
    throw InvalidInput("a batch cannot have ghosts or a global box");
  }
}

}  // namespace

std::size_t Plan::widest_set() const {
  auto const narrower = [](PlannedSet const& a, PlannedSet const& b) {
    return a.reach.cutoff < b.reach.cutoff;
  };
  return std::max_element(sets.begin(), sets.end(), narrower) - sets.begin();
}

void check_input(Input const& input, Options const& options) {
  check_rules(input.rules);
  check_columns(input.particles, input.rules, options, input.queries == nullptr);
  if (input.systems.given()) check_batch(input);
  if (input.queries == nullptr) return;
  if (options.half) throw InvalidInput("queries and particles are two sets, so no list is half");
  try {
    check_columns(*input.queries, input.rules, options, true);
  } catch (InvalidInput const& error) {
    throw InvalidInput(message("the queries: ", error.what()));
  }
}

ExtraRules extra_rules(Input const& input, Options const& options, Cutoffs const& cutoffs) {
  Rules const& rules = input.rules;
  double const largest = cutoffs.largest();
  ExtraRules extra{};
  extra.strict = options.strict;
  extra.queries = input.queries != nullptr;
  extra.owned = input.particles.owned;
  extra.newton = options.half && options.newton && extra.owned < input.particles.positions.size;
  extra.has_active = input.own().active.given();
  extra.cutoff = rules.cutoff;
  extra.radii = rules.add_radii;
  extra.types = cutoffs.types();
  extra.skin_reach =
      rules.add_radii && largest > 0 ? static_cast<float>(rules.cutoff / largest) : 0;
  extra.intra = rules.exclude_intra;
  extra.inter = rules.exclude_inter;
  for (unsigned level = 1; level <= 3; ++level) {
    if (rules.special.at(level - 1) == Special::drop) extra.dropped_levels |= 1U << level;
    if (rules.special.at(level - 1) == Special::flag) extra.flagged_levels |= 1U << level;
  }
  extra.any = extra.queries || extra.newton || extra.has_active || extra.cutoffs_vary() ||
              !rules.excluded_groups.empty() ||
              (extra.intra | extra.inter | extra.special_levels()) != 0;
  return extra;
}

Scope scope_of(Input const& input, Options const& options, ExtraRules const& extra) {
  return {input.rows(options), input.particles.positions.size, input.particles.owned, extra.queries,
          extra.has_active,    extra.flagged_levels != 0,      input.systems.given()};
}

Rules cutoffs_of(Rules const& rules) {
  Rules cutoffs(rules.cutoff);
  cutoffs.add_radii = rules.add_radii;
  cutoffs.types = rules.types;
  cutoffs.type_cutoffs = rules.type_cutoffs;
  return cutoffs;
}

void plan_searches(Plan& plan, Input const& input, Cutoffs const& cutoffs, Options const& options) {
  plan.sets.clear();
  plan.searches.clear();
  Planner planner(plan, input, cutoffs, options.shifts);
  int const last = cutoffs.classes() - 1;
  if (options.algorithm == Algorithm::all_pairs) {
    planner.within(0, last, cutoffs.largest());
    return;
  }
  for (int size_class = 0; size_class <= last; ++size_class) {
    planner.within(size_class, size_class, cutoffs.between(size_class, size_class, size_class));
    if (size_class < last) planner.across(size_class, last);
  }
}

}  // namespace plesio::detail
