#include "rules/cutoffs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <plesio/error.hpp>

#include "base/free_memory.hpp"
#include "base/message.hpp"
#include "rules/attributes.hpp"

namespace plesio::detail::rules {
namespace {

/// All that tells one type from another.
struct TypeRow {
  /// Its cutoff with itself, before any exclusion.
  double size;
  /// The types with which its cutoff is not the usual one.
  std::map<int, double> exceptions;

  bool operator<(TypeRow const& other) const {
    return std::tie(size, exceptions) < std::tie(other.size, other.exceptions);
  }
};

std::vector<TypeRow> type_rows(Rules const& rules, double usual) {
  std::vector<TypeRow> rows(rules.types, {usual, {}});
  auto const set = [&](int a, int b, double cutoff) {
    for (auto const& [type, other] : {std::pair(a, b), std::pair(b, a)}) {
      rows[type].exceptions[other] = cutoff;
      if (cutoff == usual) rows[type].exceptions.erase(other);
    }
  };
  for (auto const& [a, b, cutoff] : rules.type_cutoffs) {
    set(a, b, cutoff);
    if (a == b) rows[a].size = cutoff;
  }
  for (auto const& [a, b] : rules.excluded_types) set(a, b, 0);
  return rows;
}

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
  std::vector<double> sizes(count);
  for (auto const& [row, kind] : known) {
    sizes[kind] = row.size;
    for (auto const& [type, cutoff] : row.exceptions)
      cutoffs_[kind * count + kinds_[type]] = cutoff;
  }
  classify(sizes);
}

bool TypeKinds::stands_for(Rules const& rules) const {
  if (rules.type_cutoffs.empty() && rules.excluded_types.empty()) return size() == 0;
  auto const same = [](TypeCutoff const& x, TypeCutoff const& y) {
    return x.a == y.a && x.b == y.b && x.cutoff == y.cutoff;
  };
  return rules.cutoff == rules_.cutoff && rules.add_radii == rules_.add_radii &&
         rules.types == rules_.types && rules.excluded_types == rules_.excluded_types &&
         std::equal(rules.type_cutoffs.begin(), rules.type_cutoffs.end(),
                    rules_.type_cutoffs.begin(), rules_.type_cutoffs.end(), same);
}

/// A kind without a cutoff with itself joins the smallest class.
void TypeKinds::classify(std::vector<double> const& sizes) {
  std::size_t const count = sizes.size();
  size_classes_.assign(count, 0);
  int classes = 0;
  for (double bound = HUGE_VAL; classes < max_size_classes; ++classes) {
    double largest = 0;
    for (double const size : sizes) largest = size < bound ? std::max(largest, size) : largest;
    if (largest == 0) break;
    for (std::size_t kind = 0; kind < count; ++kind) {
      if (sizes[kind] < bound) size_classes_[kind] = classes;
    }
    bound = size_class_span * largest;
  }
  classes = std::max(classes, 1);
  class_cutoffs_.assign(classes, std::vector<double>(classes));
  for (std::size_t n = 0; n < cutoffs_.size(); ++n) {
    double& most = class_cutoffs_[size_classes_[n / count]][size_classes_[n % count]];
    most = std::max(most, cutoffs_[n]);
  }
}

SizeClasses::SizeClasses(Rules const& rules, TypeKinds const& kinds,
                         std::vector<double> const& radii) {
  if (!rules.add_radii) {
    cutoffs_ = kinds.size() > 0 ? kinds.class_cutoffs() : decltype(cutoffs_){{rules.cutoff}};
    return;
  }
  for (double const a : radii) {
    auto& row = cutoffs_.emplace_back();
    for (double const b : radii) row.push_back((a + b) + rules.cutoff);
  }
}

double SizeClasses::between(int a, int first, int last) const {
  auto const row = cutoffs_[a].begin();
  return *std::max_element(row + first, row + last + 1);
}

double SizeClasses::largest_cutoff() const {
  double most = 0;
  for (int a = 0; a < size(); ++a) most = std::max(most, between(a, 0, size() - 1));
  return most;
}

}  // namespace plesio::detail::rules
