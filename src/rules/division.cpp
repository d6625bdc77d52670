#include "rules/division.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace plesio::detail::rules {
namespace {

/// A pair takes about this many times as long in a tree as in cells of its own cutoff.
constexpr double tree_cost = 6;
/// Cells and a tree each take some time for every particle, so both pay only if the tree is small.
constexpr double least_bulk_share = 0.99;
/// A class is *safe* in cells that are at most this many times as wide as its cutoff with itself.
constexpr double safe_ratio = 4;

/// The longest cutoff between two classes, in either row.
double between(SizeClasses const& classes, int a, int b) {
  double const by_type = classes.by_type(a, b);
  if (classes.octaves == 0 || by_type == 0) return by_type;
  Combine const how = classes.combine == Combine::own ? Combine::maximum : classes.combine;
  return combined(how, classes.largest_radius(a), classes.largest_radius(b)) + classes.cutoff;
}

using Classes = std::vector<int>;

double longest_between(SizeClasses const& classes, Classes const& some, Classes const& others) {
  double longest = 0;
  for (int const a : some) {
    for (int const b : others) longest = max(longest, between(classes, a, b));
  }
  return longest;
}

Classes all_of(SizeClasses const& classes) {
  Classes all(classes.count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

class Divider {
 public:
  Divider(SizeClasses const& classes, std::vector<double> counts, bool lasts)
      : classes_(classes), counts_(std::move(counts)) {
    for (int const a : all_of(classes)) {
      if (lasts) counts_[a] = max(counts_[a], 1.0);
      if (counts_[a] > 0) present_.push_back(a);
    }
    std::stable_sort(present_.begin(), present_.end(),
                     [&](int a, int b) { return counts_[a] > counts_[b]; });
    std::copy_if(present_.begin(), present_.end(), std::back_inserter(paired_),
                 [&](int a) { return longest_between(classes_, {a}, present_) > 0; });
    longest_ = longest_between(classes_, paired_, paired_);
  }

  /// Tries cells of each class's own cutoff and of the longest.
  [[nodiscard]] Classes cheapest_bulk(bool is_mixed) const {
    Classes best;
    double least = work(best);
    std::vector<double> widths{longest_};
    for (int const a : paired_) widths.push_back(between(classes_, a, a));
    for (double const width : widths) {
      for (bool const only_safe : {!is_mixed, true}) {
        Classes const bulk = fitting(width, only_safe);
        if (particles_in(bulk) < least_bulk_share * particles_in(paired_)) continue;
        if (longest_between(classes_, bulk, bulk) == 0 || work(bulk) >= least) continue;
        best = bulk;
        least = work(bulk);
      }
    }
    return best;
  }

  [[nodiscard]] Division division(Classes const& bulk) const {
    Division result = undivided(classes_);
    result.bulk_cutoff = longest_between(classes_, bulk, bulk);
    result.needs_tree = bulk.empty() || bulk.size() < present_.size();
    double const all = max(particles_in(present_), 1.0);
    result.tree_share =
        (std::pow(particles_in(paired_), 2) - std::pow(particles_in(bulk), 2)) / (all * all);
    result.relies_on_mixing = std::any_of(bulk.begin(), bulk.end(),
                                          [&](int a) { return !is_safe(a, result.bulk_cutoff); });
    result.classes.bulk = static_cast<int>(bulk.size());
    result.classes.paired = static_cast<int>(paired_.size());

    Classes order;
    for (Classes const& part : {bulk, paired_, all_of(classes_)}) {
      for (int const a : part) {
        if (std::count(order.begin(), order.end(), a) == 0) order.push_back(a);
      }
    }
    for (int n = 0; n < classes_.count; ++n) {
      result.classes.numbers[order[n]] = static_cast<std::uint8_t>(n);
      result.classes.type_class_of[n] = classes_.type_class_of[order[n]];
      result.classes.octave_of[n] = classes_.octave_of[order[n]];
    }
    return result;
  }

 private:
  [[nodiscard]] bool is_safe(int a, double width) const {
    return safe_ratio * between(classes_, a, a) >= width;
  }

  /// The classes that fit into cells of `width`, where the more numerous come first.
  [[nodiscard]] Classes fitting(double width, bool only_safe) const {
    Classes bulk;
    for (int const a : paired_) {
      bulk.push_back(a);
      if (longest_between(classes_, {a}, bulk) > width || (only_safe && !is_safe(a, width)))
        bulk.pop_back();
    }
    return bulk;
  }

  [[nodiscard]] double particles_in(Classes const& some) const {
    double sum = 0;
    for (int const a : some) sum += counts_[a];
    return sum;
  }

  [[nodiscard]] double volume(double cutoff) const { return std::pow(cutoff / longest_, 3); }

  [[nodiscard]] double pairs_in(Classes const& some) const {
    double sum = 0;
    for (int const a : some) {
      for (int const b : some) sum += counts_[a] * counts_[b] * volume(between(classes_, a, b));
    }
    return sum;
  }

  [[nodiscard]] double work(Classes const& bulk) const {
    return std::pow(particles_in(bulk), 2) * volume(longest_between(classes_, bulk, bulk)) +
           tree_cost * (pairs_in(paired_) - pairs_in(bulk));
  }

  SizeClasses const& classes_;
  std::vector<double> counts_;
  /// The classes that have particles, by their falling counts, and those of them that make pairs.
  Classes present_;
  Classes paired_;
  double longest_;
};

}  // namespace

std::vector<double> octaves_of(Rules const& rules, double smallest, double largest) {
  double const skin = rules.combine == Combine::sum ? rules.cutoff / 2 : rules.cutoff;
  std::vector<double> octaves{largest};
  while (octaves.size() < max_size_classes) {
    double const next = size_class_span * (octaves.back() + skin) - skin;
    if (next <= smallest) break;
    octaves.push_back(next);
  }
  return octaves;
}

void tighten_octaves(std::vector<double>& octaves, Census const& census,
                     SizeClasses const& classes) {
  std::vector<double> found(octaves.size(), -1);
  for (int n = 0; n < classes.count; ++n) {
    double& largest = found[classes.octave_of[n]];
    if (census.counts[n] > 0) largest = max(largest, census.largest_radii[n]);
  }
  for (std::size_t n = 0; n < octaves.size(); ++n) {
    if (found[n] >= 0) octaves[n] = found[n];
  }
}

SizeClasses make_size_classes(Rules const& rules, TypeKinds const& kinds,
                              std::vector<double> const& octaves) {
  SizeClasses classes{};
  classes.cutoff = rules.cutoff;
  classes.combine = rules.combine;
  if (rules.add_radii) {
    classes.octaves = static_cast<int>(octaves.size());
    std::copy(octaves.begin(), octaves.end(), classes.largest_radii);
  }
  int const each = max(classes.octaves, 1);
  classes.count = each;
  if (kinds.size() > 0 && kinds.class_count() * each <= max_size_classes) {
    classes.type_classes = kinds.class_count();
    classes.type_cutoffs = kinds.class_cutoffs().data();
    classes.count *= kinds.class_count();
  }
  classes.bulk = classes.paired = classes.count;
  for (int n = 0; n < classes.count; ++n) {
    classes.numbers[n] = static_cast<std::uint8_t>(n);
    classes.type_class_of[n] = static_cast<std::uint8_t>(n / each);
    classes.octave_of[n] = static_cast<std::uint8_t>(n % each);
  }
  return classes;
}

Division undivided(SizeClasses const& classes) {
  double const longest = longest_between(classes, all_of(classes), all_of(classes));
  return {classes, longest, longest, false, 0, false};
}

Division divide(SizeClasses const& classes, Population const& population, Demands const& demands) {
  // The filters of the cells know only the sum of two radii.
  bool const uses_cells = demands.may_use_cells && classes.combine == Combine::sum;
  if (uses_cells && classes.count == 1) return undivided(classes);
  Divider const divider(classes, population.counts, demands.lasts);
  return divider.division(uses_cells ? divider.cheapest_bulk(population.is_mixed) : Classes{});
}

}  // namespace plesio::detail::rules
