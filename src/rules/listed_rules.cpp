#include "rules/listed_rules.hpp"

#include <algorithm>
#include <map>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"
#include "rules/check_input.hpp"
#include "rules/cutoffs.hpp"

namespace plesio::detail::rules {
namespace {

bool has_exclusions_of(Rules const& listed, Rules const& rules) {
  bool has_all = (rules.exclude_intra & ~listed.exclude_intra) == 0 &&
                 (rules.exclude_inter & ~listed.exclude_inter) == 0;
  for (auto const& pair : rules.excluded_groups) {
    auto const covers = [&](auto const& own) {
      return ((pair[0] & ~own[0]) | (pair[1] & ~own[1])) == 0 ||
             ((pair[0] & ~own[1]) | (pair[1] & ~own[0])) == 0;
    };
    has_all &= std::any_of(listed.excluded_groups.begin(), listed.excluded_groups.end(), covers);
  }
  for (int level = 0; level < 3; ++level) {
    Special const own = listed.special.at(level);
    Special const asked = rules.special.at(level);
    has_all &= asked == Special::keep || asked == own || own == Special::drop;
  }
  return has_all;
}

/// Compares the cutoffs of a list with those that are asked of it.
class Reach {
 public:
  Reach(ListRecord const& list, Rules const& listed, Rules const& asked)
      : listed_(listed), asked_(asked), smallest_radius_(list.smallest_radius) {}

  /// The first number that is no type of one of the tables.
  [[nodiscard]] int types() const {
    if (listed_kinds_.size() == 0) return asked_kinds_.size() > 0 ? asked_.types : 1;
    return asked_kinds_.size() > 0 ? min(listed_.types, asked_.types) : listed_.types;
  }

  /// Whether the answer depends on the radii.
  [[nodiscard]] bool needs_radii() const {
    auto const rank = [](Combine how) { return std::array{3, 2, 0, 1}.at(static_cast<int>(how)); };
    if (!asked_.add_radii) return listed_.add_radii && smallest_radius_ == 0;
    return !listed_.add_radii || rank(asked_.combine) > rank(listed_.combine);
  }

  /// What is wrong for such particles, if anything is.
  [[nodiscard]] std::string fault(std::vector<TypeSizes> const& sizes) const {
    std::map<std::pair<int, int>, TypeSizes> kinds;
    for (TypeSizes own : sizes) {
      if (types() == 1) own.type = 0;
      if (own.type < 0 || own.type >= types()) continue;
      std::pair const key(listed_kinds_.kind_of(own.type), asked_kinds_.kind_of(own.type));
      TypeSizes& all = kinds.emplace(key, own).first->second;
      all = {own.type, min(all.smallest, own.smallest), max(all.largest, own.largest)};
    }
    for (auto const& a : kinds) {
      for (auto const& b : kinds) {
        if (auto found = fault(a.second, b.second); !found.empty()) return found;
      }
    }
    return {};
  }

 private:
  [[nodiscard]] std::string fault(TypeSizes const& a, TypeSizes const& b) const {
    double held = listed_kinds_.between(a.type, b.type);
    double wanted = asked_kinds_.between(a.type, b.type);
    // A cutoff of zero is an exclusion.
    if (held == 0 || wanted == 0) return {};
    if (asked_.add_radii) wanted = combined(asked_.combine, a.largest, b.largest) + asked_.cutoff;
    if (listed_.add_radii && asked_.add_radii) {
      double const spread = max(a.largest, b.largest) -
                            (asked_.combine == Combine::sum ? 0 : min(a.smallest, b.smallest));
      double const excess = asked_.cutoff + (needs_radii() ? spread : 0) - listed_.cutoff;
      if (excess <= 0) return {};
      return message("the rules have cutoffs that are up to ", excess, " longer than the list's");
    }
    if (listed_.add_radii) {
      held = listed_.cutoff + combined(listed_.combine, max(a.smallest, smallest_radius_),
                                       max(b.smallest, smallest_radius_));
    }
    if (wanted <= held) return {};
    return message("the rules have a cutoff of ", wanted,
                   types() > 1 ? message(" for the types ", a.type, " and ", b.type) : "",
                   ", but the list has pairs only up to ", held);
  }

  Rules const& listed_;
  Rules const& asked_;
  double smallest_radius_;
  TypeKinds listed_kinds_{listed_};
  TypeKinds asked_kinds_{asked_};
};

void check_reach(Reach const& reach, bool has_types, Survey const& survey) {
  auto sizes = reach.needs_radii() ? survey(false) : std::vector<TypeSizes>{{}};
  if (!sizes) return;
  sizes->resize(reach.types(), sizes->front());
  for (int type = 0; type < reach.types(); ++type) (*sizes)[type].type = type;
  if (reach.fault(*sizes).empty()) return;
  // No particle may have the types that fail.
  if (has_types && reach.types() > 1) sizes = survey(true);
  if (sizes && !reach.fault(*sizes).empty()) throw InvalidInput(reach.fault(*sizes));
}

}  // namespace

Rules rules_within(ListState const& list, Rules const& rules, bool has_types,
                   Survey const& survey) {
  check_rules(rules, true);
  check_symmetry(rules, list.options.half);
  Rules left(rules.cutoff);
  left.add_radii = rules.add_radii;
  left.combine = rules.combine;
  left.types = rules.types;
  left.type_cutoffs = rules.type_cutoffs;
  ListRecord const& record = list.record();
  bool lacks_exclusion = has_types;
  if (record.rules && !rules.excluded_types.empty()) {
    TypeKinds const kinds(*record.rules);
    auto const is_listed = [&](auto const& pair) {
      return kinds.size() == 0 ||
             (max(pair[0], pair[1]) < record.rules->types && kinds.between(pair[0], pair[1]) > 0);
    };
    lacks_exclusion =
        std::any_of(rules.excluded_types.begin(), rules.excluded_types.end(), is_listed);
  }
  if (lacks_exclusion) left.excluded_types = rules.excluded_types;
  if (!record.rules) return left;
  if (!record.is_filtered && !has_exclusions_of(*record.rules, rules)) {
    throw InvalidInput(
        "the rules exclude groups, molecules or special partners that the list has not: build it "
        "with them");
  }
  if (rules.cutoff != no_cutoff || list.options.nearest == 0)
    check_reach({record, *record.rules, left}, has_types, survey);
  return left;
}

ListRecord pruned(ListRecord longer, Rules const& left) {
  Rules rules = longer.rules.value_or(left);
  rules.cutoff = left.cutoff;
  rules.add_radii = left.add_radii;
  rules.combine = left.combine;
  rules.types = max(rules.types, left.types);
  rules.type_cutoffs = left.type_cutoffs;
  rules.excluded_types.insert(rules.excluded_types.end(), left.excluded_types.begin(),
                              left.excluded_types.end());
  // Rows that were one-sided stay so.
  longer.is_filtered = longer.is_filtered || longer.rules.value_or(left).combine == Combine::own;
  longer.rules = rules;
  longer.is_replaced = false;
  return longer;
}

}  // namespace plesio::detail::rules
