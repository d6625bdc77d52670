#include "rules/cutoffs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <plesio/error.hpp>

#include "base/memory.hpp"
#include "base/message.hpp"
#include "rules/check_input.hpp"
#include "rules/size_classes.hpp"

namespace plesio::detail::rules {
namespace {

/// All that tells one type from another: the types with which its cutoff is not the usual one.
using TypeRow = std::map<int, double>;

std::vector<TypeRow> type_rows(Rules const& rules, double usual) {
  std::vector<TypeRow> rows(rules.types);
  auto const set = [&](int a, int b, double cutoff) {
    for (auto const& [type, other] : {std::pair(a, b), std::pair(b, a)}) {
      rows[type][other] = cutoff;
      if (cutoff == usual) rows[type].erase(other);
    }
  };
  for (auto const& [a, b, cutoff] : rules.type_cutoffs) set(a, b, cutoff);
  for (auto const& [a, b] : rules.excluded_types) set(a, b, 0);
  return rows;
}

bool are_alike(double a, double b) { return std::min(a, b) >= size_class_span * std::max(a, b); }

void check_table_fits(std::size_t kinds) {
  // The host's table, the kernels' copy of it, and two copies in float.
  constexpr double bytes_per_pair = 2 * (sizeof(double) + sizeof(float));
  constexpr std::size_t few = 1024;
  double const bytes = bytes_per_pair * static_cast<double>(kinds * kinds);
  if (kinds <= few || bytes <= free_host_bytes()) return;
  throw Error(message("out of memory: the rules treat ", kinds, " types differently, and their ",
                      "table needs ", Rough{bytes}, " bytes"));
}

}  // namespace

double named_cutoff(Rules const& rules) {
  double longest = rules.cutoff;
  for (TypeCutoff const& types : rules.type_cutoffs) longest = std::max(longest, types.cutoff);
  return longest;
}

bool have_same_cutoffs(Rules const& a, Rules const& b) {
  auto const same = [](TypeCutoff const& x, TypeCutoff const& y) {
    return x.a == y.a && x.b == y.b && x.cutoff == y.cutoff;
  };
  return a.cutoff == b.cutoff && a.add_radii == b.add_radii && a.combine == b.combine &&
         a.types == b.types && a.excluded_types == b.excluded_types &&
         std::equal(a.type_cutoffs.begin(), a.type_cutoffs.end(), b.type_cutoffs.begin(),
                    b.type_cutoffs.end(), same);
}

bool are_same(Rules const& a, Rules const& b) {
  return have_same_cutoffs(a, b) && a.excluded_groups == b.excluded_groups &&
         a.exclude_intra == b.exclude_intra && a.exclude_inter == b.exclude_inter &&
         a.special == b.special;
}

Rules with_skin(Rules rules, double skin, bool may_lack_cutoff) {
  check_rules(rules, may_lack_cutoff);
  if (skin < 0 || !std::isfinite(skin)) {
    throw InvalidInput(message("the skin must be finite and not negative, but is ", skin));
  }
  if (rules.add_radii || rules.cutoff > 0) rules.cutoff += skin;
  for (TypeCutoff& types : rules.type_cutoffs) types.cutoff += types.cutoff > 0 ? skin : 0;
  check_rules(rules, may_lack_cutoff);
  return rules;
}

TypeKinds::TypeKinds(Rules const& rules) : rules_(rules) {
  if (rules.type_cutoffs.empty() && rules.excluded_types.empty()) return;
  // With radii the table only says which types make pairs.
  double const usual = rules.add_radii ? 1 : rules.cutoff;
  std::map<TypeRow, int> known;
  for (auto& row : type_rows(rules, usual)) {
    kinds_.push_back(known.emplace(std::move(row), known.size()).first->second);
  }

  std::size_t const count = known.size();
  check_table_fits(count);
  cutoffs_.assign(count * count, usual);
  for (auto const& [row, kind] : known) {
    for (auto const& [type, cutoff] : row) cutoffs_[kind * count + kinds_[type]] = cutoff;
  }
  classify(count);
}

bool TypeKinds::stands_for(Rules const& rules) const {
  if (rules.type_cutoffs.empty() && rules.excluded_types.empty()) return size() == 0;
  return have_same_cutoffs(rules, rules_);
}

double TypeKinds::between(int a, int b) const {
  if (size() == 0) return rules_.add_radii ? 1 : rules_.cutoff;
  return cutoffs_[static_cast<std::size_t>(kinds_[a]) * size() + kinds_[b]];
}

/// A kind joins the first class whose first kind has cutoffs like its own, or else the last class.
void TypeKinds::classify(std::size_t count) {
  // If each kind has about the longest cutoff with itself, the pairs within kinds outnumber the
  // candidates that one grid tests in vain.
  double const longest = *std::max_element(cutoffs_.begin(), cutoffs_.end());
  bool is_even = true;
  for (std::size_t kind = 0; kind < count; ++kind) {
    is_even = is_even && are_alike(cutoffs_[kind * count + kind], longest);
  }
  std::vector<double const*> first_rows;
  for (std::size_t kind = 0; kind < count; ++kind) {
    double const* const row = &cutoffs_[kind * count];
    auto const found = std::find_if(first_rows.begin(), first_rows.end(), [&](double const* first) {
      return is_even || std::equal(row, row + count, first, are_alike);
    });
    auto const type_class =
        std::min<int>(static_cast<int>(found - first_rows.begin()), max_size_classes - 1);
    if (type_class == static_cast<int>(first_rows.size())) first_rows.push_back(row);
    type_classes_.push_back(type_class);
  }
  class_count_ = static_cast<int>(first_rows.size());
  class_cutoffs_.assign(first_rows.size() * first_rows.size(), 0);
  for (std::size_t n = 0; n < cutoffs_.size(); ++n) {
    double& most =
        class_cutoffs_[type_classes_[n / count] * class_count_ + type_classes_[n % count]];
    most = std::max(most, cutoffs_[n]);
  }
}

}  // namespace plesio::detail::rules
