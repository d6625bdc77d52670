#include "rules/division.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace plesio::detail::rules {
namespace {

// Work is counted in the time that cells of the right width take for one entry. These are for each
// particle, as measured on a CPU:
constexpr double work_of_cells = 45;
constexpr double work_of_another_tier = 65;
constexpr double work_of_tree = 70;
constexpr double work_of_tree_beside_cells = 15;
/// And this is for each entry that a tree finds.
constexpr double work_of_tree_entry = 7;

/// Small particles crowd the cells in which they meet large ones, so tiers serve only up to this
/// ratio of cutoffs.
constexpr double widest_tier_ratio = 12;
/// Cells and a tree each take some time for every particle, so both pay only if the tree is small.
constexpr double largest_tree_share = 0.01;
constexpr double few_particles = 16;
/// A particle that has flown off makes a system look empty, so rows are taken to be this long at
/// least.
constexpr double fewest_entries = 10;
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

using Tiers = std::vector<Classes>;

/// The classes of the tiers from `first` on.
Classes joined(Tiers const& tiers, std::size_t first = 0) {
  Classes all;
  for (auto n = first; n < tiers.size(); ++n)
    all.insert(all.end(), tiers[n].begin(), tiers[n].end());
  return all;
}

class Divider {
 public:
  Divider(SizeClasses const& classes, Population const& population, bool lasts)
      : classes_(classes), counts_(population.counts) {
    for (int const a : all_of(classes)) {
      if (lasts) counts_[a] = max(counts_[a], 1.0);
      if (counts_[a] > 0) present_.push_back(a);
    }
    std::stable_sort(present_.begin(), present_.end(),
                     [&](int a, int b) { return counts_[a] > counts_[b]; });
    std::copy_if(present_.begin(), present_.end(), std::back_inserter(paired_),
                 [&](int a) { return longest_between(classes_, {a}, present_) > 0; });
    longest_ = longest_between(classes_, paired_, paired_);
    double measured = 4.19;
    for (double const side : population.sides.values) measured *= longest_ / max(longest_, side);
    share_of_sphere_ = max(measured, fewest_entries * particles_in(paired_) / pairs_in(paired_));
  }

  /// Tries a tree alone, a bulk in cells of each class's own cutoff and of the longest, and tiers.
  [[nodiscard]] Tiers cheapest(bool is_mixed) const {
    if (paired_.empty()) return {};
    std::vector<Tiers> candidates{{}, by_size()};
    std::vector<double> widths{longest_};
    for (int const a : paired_) widths.push_back(between(classes_, a, a));
    for (double const width : widths) {
      for (bool const only_safe : {!is_mixed, true}) {
        Classes const bulk = fitting(width, only_safe);
        double const others = particles_in(paired_) - particles_in(bulk);
        if (others > max(few_particles, largest_tree_share * particles_in(paired_))) continue;
        if (longest_between(classes_, bulk, bulk) > 0) candidates.push_back({bulk});
      }
    }
    std::vector<double> works(candidates.size());
    std::transform(candidates.begin(), candidates.end(), works.begin(),
                   [&](Tiers const& tiers) { return work(tiers); });
    return candidates[std::min_element(works.begin(), works.end()) - works.begin()];
  }

  [[nodiscard]] Division division(Tiers const& tiers) const {
    Division result = undivided(classes_);
    Classes const bulk = joined(tiers);
    result.tiers.clear();
    for (std::size_t n = 0; n < tiers.size(); ++n) {
      Classes const later = joined(tiers, n + 1);
      double const width = longest_between(classes_, tiers[n], tiers[n]);
      result.tiers.push_back({static_cast<int>(bulk.size() - later.size()), width,
                              longest_between(classes_, tiers[n], later)});
      result.relies_on_mixing = result.relies_on_mixing || !are_safe(tiers[n], width);
    }
    result.needs_tree = bulk.empty() || bulk.size() < present_.size();
    double const all = max(particles_in(present_), 1.0);
    result.tree_share =
        (std::pow(particles_in(paired_), 2) - std::pow(particles_in(bulk), 2)) / (all * all);
    result.classes.bulk = static_cast<int>(bulk.size());
    result.classes.paired = static_cast<int>(paired_.size());
    result.classes.present = static_cast<int>(present_.size());
    result.is_even = are_safe(paired_, longest_);
    if (!paired_.empty()) {
      int const usual = (bulk.empty() ? paired_ : bulk).front();
      result.usual_cutoff = between(classes_, usual, usual);
    }

    Classes order;
    for (Classes const& part : {bulk, paired_, present_, all_of(classes_)}) {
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

  [[nodiscard]] bool are_safe(Classes const& some, double width) const {
    return std::all_of(some.begin(), some.end(), [&](int a) { return is_safe(a, width); });
  }

  /// All classes that make pairs, in a tier for each factor of two in their cutoffs with
  /// themselves. There are none if that would not take linear time.
  [[nodiscard]] Tiers by_size() const {
    auto const size = [&](int a) { return between(classes_, a, a); };
    Classes falling = paired_;
    std::stable_sort(falling.begin(), falling.end(),
                     [&](int a, int b) { return size(a) > size(b); });
    if (paired_.size() < present_.size() || falling.empty() ||
        widest_tier_ratio * size(falling.back()) < longest_)
      return {};
    Tiers tiers;
    for (int const a : falling) {
      if (tiers.empty() || size(a) < size_class_span * size(tiers.back().front()))
        tiers.emplace_back();
      tiers.back().push_back(a);
    }
    auto const is_linear = [&](Classes const& tier) {
      return are_safe(tier, longest_between(classes_, tier, tier));
    };
    return std::all_of(tiers.begin(), tiers.end(), is_linear) ? tiers : Tiers{};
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

  /// The chance that two particles are within `cutoff`.
  [[nodiscard]] double volume(double cutoff) const {
    return share_of_sphere_ * std::pow(cutoff / longest_, 3);
  }

  [[nodiscard]] double pairs_in(Classes const& some) const {
    double sum = 0;
    for (int const a : some) {
      for (int const b : some) sum += counts_[a] * counts_[b] * volume(between(classes_, a, b));
    }
    return sum;
  }

  [[nodiscard]] double work(Tiers const& tiers) const {
    Classes const bulk = joined(tiers);
    double each = tiers.empty() ? work_of_tree : work_of_cells;
    if (!tiers.empty() && bulk.size() < paired_.size()) each += work_of_tree_beside_cells;
    double sum = work_of_tree_entry * (pairs_in(paired_) - pairs_in(bulk));
    for (std::size_t n = 0; n < tiers.size(); ++n) {
      Classes const& own = tiers[n];
      Classes const later = joined(tiers, n + 1);
      if (n > 0) each += work_of_another_tier;
      sum += particles_in(own) *
             (particles_in(own) * volume(longest_between(classes_, own, own)) +
              2 * particles_in(later) * volume(longest_between(classes_, own, later)));
    }
    return sum + each * particles_in(paired_);
  }

  SizeClasses const& classes_;
  std::vector<double> counts_;
  /// The classes that have particles, by their falling counts, and those of them that make pairs.
  Classes present_;
  Classes paired_;
  double longest_;
  /// How much of the system a sphere of that radius takes.
  double share_of_sphere_ = 1;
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
  classes.bulk = classes.paired = classes.present = classes.count;
  for (int n = 0; n < classes.count; ++n) {
    classes.numbers[n] = static_cast<std::uint8_t>(n);
    classes.type_class_of[n] = static_cast<std::uint8_t>(n / each);
    classes.octave_of[n] = static_cast<std::uint8_t>(n % each);
  }
  return classes;
}

Division undivided(SizeClasses const& classes) {
  double const longest = longest_between(classes, all_of(classes), all_of(classes));
  return {classes, longest, {{classes.count, longest, 0}}, false, 0, false};
}

Division divide(SizeClasses const& classes, Population const& population, Demands const& demands) {
  // The filters of the cells know only the sum of two radii.
  bool const uses_cells = demands.may_use_cells && classes.combine == Combine::sum;
  if (uses_cells && classes.count == 1) return undivided(classes);
  Divider const divider(classes, population, demands.lasts);
  return divider.division(uses_cells ? divider.cheapest(population.is_mixed) : Tiers{});
}

}  // namespace plesio::detail::rules
