#include "core/plan.hpp"

#include <algorithm>

#include <plesio/error.hpp>

#include "core/check_input.hpp"
#include "core/lattice.hpp"
#include "core/message.hpp"

namespace plesio::detail {
namespace {

/// A grid is no finer than this fraction of the largest cutoff, so that reaches fit a float.
constexpr double least_reach = 1e-30;

/// LAMMPS measures a far image along x, y and z of a box whose a lies along x and whose b lies in
/// the xy plane. These are the same axes for a box in any orientation.
void set_far_images(ExtraRules& extra, Box const& box, double cutoff) {
  Triple<Vector> axes{};
  for (int a = 0; a < 3; ++a) {
    Vector rest = box.vector(a);
    for (int b = 0; b < a; ++b) {
      double const along = dot(rest, axes[b]);
      for (int k = 0; k < 3; ++k) rest[k] -= along * axes[b][k];
    }
    double const side = length(rest);
    if (side <= 1e-14 * length(box.vector(a))) continue;
    for (int k = 0; k < 3; ++k) axes[a][k] = rest[k] / side;
    if (!box.is_periodic(a)) continue;
    extra.box_axes[a] = axes[a];
    extra.half_lengths[a] = side / 2;
    extra.far_images = extra.far_images || cutoff * (1 + 1e-6) > side / 2;
  }
}

class Planner {
 public:
  Planner(Plan& plan, Input const& input, Cutoffs const& cutoffs)
      : plan_(plan), input_(input), cutoffs_(cutoffs) {}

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
    grid_ = search_grid(input_.box, std::max(cutoff, least_reach * cutoffs_.largest()),
                        input_.particles.positions.size,
                        input_.rules.add_radii || cutoffs_.types() > 0);
    return true;
  }

  int add_set(bool queries, int first, int last) {
    plan_.sets.push_back({queries, first, last, grid_});
    return static_cast<int>(plan_.sets.size()) - 1;
  }

  Plan& plan_;
  Input const& input_;
  Cutoffs const& cutoffs_;
  Grid grid_{};
};

}  // namespace

void check_input(Input const& input, Options const& options) {
  check_rules(input.rules);
  check_columns(input.particles, input.rules, options, input.queries == nullptr);
  if (input.queries == nullptr) return;
  if (options.half) throw InvalidInput("queries and particles are two sets, so no list is half");
  try {
    check_columns(*input.queries, input.rules, options, true);
  } catch (InvalidInput const& error) {
    throw InvalidInput(message("the queries: ", error.what()));
  }
}

void check_shifts(Box const& box, double cutoff, Options const& options) {
  if (options.shifts || !box.needs_shifts(cutoff)) return;
  throw InvalidInput(message("cutoff ", cutoff, " is at least half the box's shortest period (",
                             shortest_period(box),
                             "), so a pair can have two images: ask for shifts"));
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
  if (extra.special_levels() != 0) {
    set_far_images(extra, rules.global_box.value_or(input.box), largest);
  }
  extra.any = extra.queries || extra.newton || extra.has_active || extra.cutoffs_vary() ||
              !rules.excluded_groups.empty() ||
              (extra.intra | extra.inter | extra.special_levels()) != 0;
  return extra;
}

Scope scope_of(Input const& input, Options const& options, ExtraRules const& extra) {
  return {input.rows(options), input.particles.positions.size, input.particles.owned, extra.queries,
          extra.has_active,    extra.flagged_levels != 0};
}

Rules cutoffs_of(Rules const& rules) {
  Rules cutoffs(rules.cutoff);
  cutoffs.add_radii = rules.add_radii;
  cutoffs.types = rules.types;
  cutoffs.type_cutoffs = rules.type_cutoffs;
  return cutoffs;
}

void plan_searches(Plan& plan, Input const& input, Cutoffs const& cutoffs, Algorithm algorithm) {
  plan.sets.clear();
  plan.searches.clear();
  Planner planner(plan, input, cutoffs);
  int const last = cutoffs.classes() - 1;
  if (algorithm == Algorithm::all_pairs) {
    planner.within(0, last, cutoffs.largest());
    return;
  }
  for (int size_class = 0; size_class <= last; ++size_class) {
    planner.within(size_class, size_class, cutoffs.between(size_class, size_class, size_class));
    if (size_class < last) planner.across(size_class, last);
  }
}

}  // namespace plesio::detail
