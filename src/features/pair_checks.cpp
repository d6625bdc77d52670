#include "features/pair_checks.hpp"

#include <cmath>

#include <plesio/detail/loops/describe_cutoffs.hpp>
#include <plesio/detail/loops/graph_guard.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"
#include "rules/check_input.hpp"
#include "rules/cutoffs.hpp"

namespace plesio::detail {

Rules distance_rules(Rules const& rules) {
  Rules cutoffs(rules.cutoff);
  cutoffs.add_radii = rules.add_radii;
  cutoffs.combine = rules.combine;
  cutoffs.types = rules.types;
  cutoffs.type_cutoffs = rules.type_cutoffs;
  return cutoffs;
}

void check_listed(ListShape const& shape, Columns const* queries, Columns const& particles,
                  Systems const& systems) {
  if (shape.has_queries != (queries != nullptr)) {
    throw InvalidInput(shape.has_queries ? "the list is of queries, so its pairs need them"
                                         : "the list is not of queries");
  }
  rules::check_sources(shape, queries != nullptr ? queries->positions : particles.positions,
                       particles.positions, systems);
}

void check_listed_cutoff(ListState const& list, Rules const& rules) {
  rules::check_symmetry(rules, list.options.half);
  ListShape const& shape = list.shape;
  double const cutoff = rules::named_cutoff(rules);
  bool const compares =
      shape.cutoff >= 0 && shape.adds_radii == rules.add_radii && list.options.nearest == 0;
  if (!compares || cutoff <= shape.cutoff) return;
  throw InvalidInput(message("the loops have a cutoff of ", cutoff,
                             ", but the list has pairs only up to ", shape.cutoff));
}

void GraphGuard::check() const {
  if (failure == nullptr || *failure == GraphFailure::none) return;
  throw Error("the replay of a graph with this VerletList has failed: its `finish` tells why");
}

namespace features {

double checked_headroom(double headroom) {
  constexpr double most = 1000;
  if (headroom >= 0 && headroom <= most) return headroom;
  throw InvalidInput(message("the headroom must be from 0 to ", most, ", but is ", headroom));
}

Rules with_skin(Rules rules, double skin) {
  rules::check_rules(rules);
  if (skin < 0 || !std::isfinite(skin)) {
    throw InvalidInput(message("the skin must be finite and not negative, but is ", skin));
  }
  if (rules.add_radii || rules.cutoff > 0) rules.cutoff += skin;
  for (TypeCutoff& types : rules.type_cutoffs) types.cutoff += types.cutoff > 0 ? skin : 0;
  rules::check_rules(rules);
  return rules;
}

double unit_for(double reach) {
  if (reach == 0) return 1;
  // Squared distances must be normal floats.
  constexpr double widest = 1e15;
  if (reach > widest || reach < 1 / widest) {
    throw InvalidInput(message("mixed precision takes cutoffs from ", 1 / widest, " to ", widest,
                               ", but the longest is ", reach, " with the skin"));
  }
  // An int then holds more than four times the reach, which no listed pair can be apart.
  return std::ldexp(1.0, std::ilogb(reach) + 3 - 31);
}

void check_for_cells(Columns const& particles, Rules const& rules) {
  rules::check_rules(rules);
  if (particles.active.given() || !rules.excluded_groups.empty() ||
      (rules.exclude_intra | rules.exclude_inter) != 0 || rules.special != Rules().special) {
    throw InvalidInput(
        "CellPairs takes cutoffs and excluded types, but no active particles and no rules about "
        "groups, molecules or special partners: apply those in your function, or use a VerletList");
  }
}

}  // namespace features
}  // namespace plesio::detail
