#include "rules/cutoffs.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <plesio/error.hpp>

#include "base/free_memory.hpp"
#include "base/message.hpp"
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
  auto const same = [](TypeCutoff const& x, TypeCutoff const& y) {
    return x.a == y.a && x.b == y.b && x.cutoff == y.cutoff;
  };
  return rules.cutoff == rules_.cutoff && rules.add_radii == rules_.add_radii &&
         rules.types == rules_.types && rules.excluded_types == rules_.excluded_types &&
         std::equal(rules.type_cutoffs.begin(), rules.type_cutoffs.end(),
                    rules_.type_cutoffs.begin(), rules_.type_cutoffs.end(), same);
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
