#include "engine/rule_tables.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace plesio::detail::engine {

rules::SizeClasses RuleTables::update(Call const& call, search::Input const& input,
                                      bool reuse_radii) {
  if (!kinds_.stands_for(input.rules)) {
    kinds_ = {};
    rules::TypeKinds kinds(input.rules);
    upload(call, kinds, input.rules);
    kinds_ = std::move(kinds);
  }
  if (input.rules.add_radii && !reuse_radii) measure_radii(call, input);
  rules::SizeClasses classes(input.rules, kinds_, radii_);
  largest_cutoff_ = classes.largest_cutoff();
  return classes;
}

rules::PairRules RuleTables::pair_rules(search::Input const& input, Options const& options) const {
  rules::PairRules rules = search::pair_rules(input, options, kinds_.size());
  rules.kind_cutoffs = tables_.cutoffs;
  rules.relative_cutoffs = tables_.relative_cutoffs;
  return rules;
}

search::Gathering RuleTables::gathering(Rules const& rules) const {
  search::Gathering gathering{};
  for (auto const& [a, b] : rules.excluded_groups) {
    for (unsigned group = 0; group < 32; ++group) {
      gathering.excluded_groups[group] |=
          ((a >> group & 1U) != 0 ? b : 0) | ((b >> group & 1U) != 0 ? a : 0);
    }
  }
  gathering.types = rules.types;
  gathering.kind_of_type = tables_.kind_of_type;
  gathering.class_of_kind = tables_.class_of_kind;
  std::copy(radii_.begin(), radii_.end(), gathering.radii.largest);
  gathering.radii.classes = static_cast<int>(radii_.size());
  gathering.radii.smallest = smallest_radius_;
  gathering.largest_cutoff = largest_cutoff_ > 0 ? largest_cutoff_ : 1;
  return gathering;
}

/// The tables always go to new memory, because a captured graph may still read the old ones.
void RuleTables::upload(Call const& call, rules::TypeKinds const& kinds, Rules const& rules) {
  memory_.release();
  tables_ = {};
  if (kinds.size() == 0) return;
  auto const& cutoffs = kinds.cutoffs();
  double const largest = rules.add_radii ? 1 : *std::max_element(cutoffs.begin(), cutoffs.end());
  std::vector<float> relative(cutoffs.size());
  std::transform(cutoffs.begin(), cutoffs.end(), relative.begin(), [&](double cutoff) {
    return cutoff > 0 ? static_cast<float>(cutoff / largest) : -1;
  });
  tables_ = memory_.reserve_arrays(call.allocator, [&](ArrayLayout& layout) {
    auto const put = [&](auto const& values) {
      using T = typename std::decay_t<decltype(values)>::value_type;
      T* const array = layout.take<T>(static_cast<std::int64_t>(values.size()));
      if (array != nullptr) {
        call.stream().copy_to_device(array, values.data(), values.size() * sizeof(T));
      }
      return array;
    };
    return Tables{put(cutoffs), put(relative), put(kinds.kinds()), put(kinds.size_classes())};
  });
}

void RuleTables::measure_radii(Call const& call, search::Input const& input) {
  radii_.clear();
  double const half_skin = input.rules.cutoff / 2;
  for (double bound = HUGE_VAL; radii_.size() < rules::max_size_classes;) {
    auto range = call.common.measure_radii(call.stream(), input.particles.radii, bound);
    if (input.queries != nullptr) {
      auto const more = call.common.measure_radii(call.stream(), input.queries->radii, bound);
      range = {min(range.smallest, more.smallest), max(range.largest, more.largest)};
    }
    radii_.push_back(max(range.largest, 0.0));
    smallest_radius_ = range.smallest;
    bound = rules::size_class_span * (radii_.back() + half_skin) - half_skin;
    if (range.smallest >= bound) break;
  }
}

}  // namespace plesio::detail::engine
