#include "rules/cutoffs.hpp"

#include <algorithm>
#include <cmath>

#include "search/report.hpp"

namespace plesio::detail {
namespace {

bool same_tables(Rules const& a, Rules const& b) {
  auto const same = [](TypeCutoff const& x, TypeCutoff const& y) {
    return x.a == y.a && x.b == y.b && x.cutoff == y.cutoff;
  };
  return a.cutoff == b.cutoff && a.add_radii == b.add_radii && a.types == b.types &&
         a.excluded_types == b.excluded_types &&
         std::equal(a.type_cutoffs.begin(), a.type_cutoffs.end(), b.type_cutoffs.begin(),
                    b.type_cutoffs.end(), same);
}

}  // namespace

bool Cutoffs::update(Rules const& rules) {
  if (same_tables(rules, rules_)) return false;
  rules_ = rules;
  type_cutoffs_.clear();
  type_classes_.clear();
  if (!rules.type_cutoffs.empty() || !rules.excluded_types.empty()) fill_table();
  return true;
}

void Cutoffs::fill_table() {
  std::size_t const types = rules_.types;
  auto const set = [&](int a, int b, double cutoff) {
    type_cutoffs_[a * types + b] = type_cutoffs_[b * types + a] = cutoff;
  };
  // With radii the table only says which types make pairs.
  type_cutoffs_.assign(types * types, rules_.add_radii ? 1 : rules_.cutoff);
  for (auto const& [a, b, cutoff] : rules_.type_cutoffs) set(a, b, cutoff);
  classify_types();
  for (auto const& [a, b] : rules_.excluded_types) set(a, b, 0);

  int const count = 1 + *std::max_element(type_classes_.begin(), type_classes_.end());
  class_cutoffs_.assign(count, std::vector<double>(count));
  for (std::size_t n = 0; n < type_cutoffs_.size(); ++n) {
    double& most = class_cutoffs_[type_classes_[n / types]][type_classes_[n % types]];
    most = std::max(most, type_cutoffs_[n]);
  }
}

/// A type's size is its cutoff with itself. One without any joins the smallest.
void Cutoffs::classify_types() {
  std::size_t const types = rules_.types;
  auto const size = [&](std::size_t type) { return type_cutoffs_[type * types + type]; };
  type_classes_.assign(types, 0);
  double bound = HUGE_VAL;
  for (int next = 0; next < max_classes; ++next) {
    double largest = 0;
    for (std::size_t type = 0; type < types; ++type) {
      if (size(type) < bound) largest = std::max(largest, size(type));
    }
    if (largest == 0) return;
    for (std::size_t type = 0; type < types; ++type) {
      if (size(type) < bound) type_classes_[type] = next;
    }
    bound = class_span * largest;
  }
}

int Cutoffs::classes() const {
  if (rules_.add_radii) return static_cast<int>(radii_.size());
  return types() > 0 ? static_cast<int>(class_cutoffs_.size()) : 1;
}

double Cutoffs::between(int a, int first, int last) const {
  if (rules_.add_radii) return (radii_[a] + radii_[first]) + rules_.cutoff;
  if (types() == 0) return rules_.cutoff;
  auto const row = class_cutoffs_[a].begin();
  return *std::max_element(row + first, row + last + 1);
}

double Cutoffs::largest() const {
  double most = 0;
  for (int a = 0; a < classes(); ++a) most = std::max(most, between(a, 0, classes() - 1));
  return most;
}

std::vector<float> Cutoffs::type_reaches() const {
  double const unit = rules_.add_radii ? 1 : largest();
  std::vector<float> reaches(type_cutoffs_.size());
  std::transform(type_cutoffs_.begin(), type_cutoffs_.end(), reaches.begin(), [&](double cutoff) {
    return cutoff > 0 ? static_cast<float>(cutoff / unit) : -HUGE_VALF;
  });
  return reaches;
}

}  // namespace plesio::detail
