#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "base/memory.hpp"
#include "engine/call.hpp"
#include "rules/cutoffs.hpp"
#include "search/plan.hpp"

namespace plesio::detail::engine {

/// Of the particles and the queries. Waits.
inline search::RadiusRange measure_radii(Stream const& stream, search::Input const& input) {
  auto range = search::measure_radii(stream, input.particles);
  return input.queries != nullptr ? range += search::measure_radii(stream, *input.queries) : range;
}

/// What kernels need to know about the cutoffs of a build: the tables of its types, and its size
/// classes.
class RuleTables {
 public:
  /// Works out the cutoffs of `input`. It waits only if the tables have changed, or to measure the
  /// radii, which it does unless it may `reuse_radii` from the last time.
  void update(Call const& call, search::Input const& input, bool reuse_radii) {
    if (!kinds_.stands_for(input.rules)) {
      kinds_ = {};
      counts_.clear();
      trusts_mixing_ = true;
      rules::TypeKinds kinds(input.rules);
      upload(call, kinds, input.rules);
      kinds_ = std::move(kinds);
    }
    if (!input.rules.add_radii || reuse_radii) return;
    auto const [smallest, largest] = measure_radii(call.stream, input);
    smallest_radius_ = smallest;
    octaves_ = rules::octaves_of(input.rules, smallest, largest);
    counts_.clear();
  }

  [[nodiscard]] bool has_radii() const { return !octaves_.empty(); }
  void forget_radii() { octaves_.clear(); }

  /// Counts the particles of each size class, if there are several. That waits, unless it may
  /// `reuse` the last count.
  void take_census(Call const& call, search::Input const& input, bool reuse) {
    rules::SizeClasses const classes = size_classes(input.rules);
    int const particles = input.particles.positions.size;
    bool const suits = static_cast<int>(counts_.size()) == classes.count;
    if (suits && reuse && (particles / 2 <= counted_particles_ || call.stream.is_capturing()))
      return;
    counts_.assign(classes.count, 1);
    counted_particles_ = particles;
    if (classes.count == 1 || call.stream.is_capturing()) return;

    auto* const memory = census_memory_.reserve<rules::Census>(call.allocator, 1);
    rules::Census census{};
    call.stream.copy_to_device(memory, &census, sizeof census);
    search::Classifier const classifier{input.rules.types, tables_.kind_of_type,
                                        tables_.class_of_kind, classes};
    for (Columns const* columns : {&input.particles, input.queries}) {
      if (columns != nullptr) call.run(search::Counting{*columns, classifier, memory});
    }
    census = call.stream.read(memory);
    counts_.assign(census.counts, census.counts + classes.count);
    sides_ = census.highest + census.negated_lowest;
    for (int k = 0; k < 3; ++k) {
      // Particles may have wandered through many periods.
      if (input.box.is_periodic(k)) sides_[k] = min(sides_[k], norm(input.box.vector(k)));
    }
    if (input.rules.add_radii) rules::tighten_octaves(octaves_, census, classes);
  }

  /// Whether a division may rely on mixing. Other tables of types start by trusting it.
  void trust_mixing(bool trusts) { trusts_mixing_ = trusts; }

  /// A division by the census, and one with all particles in the bulk.
  [[nodiscard]] rules::Division divide(Rules const& rules, rules::Demands const& demands) const {
    return for_kernels(
        rules::divide(size_classes(rules), {counts_, sides_, trusts_mixing_}, demands));
  }

  [[nodiscard]] rules::Division undivided(Rules const& rules) const {
    return for_kernels(rules::undivided(size_classes(rules)));
  }

  [[nodiscard]] double smallest_radius() const { return smallest_radius_; }

  /// For radii of any size. The cutoffs lack each particle's kind and radius.
  [[nodiscard]] search::Classifier classifier(Rules const& rules) const {
    return {rules.types, tables_.kind_of_type, tables_.class_of_kind,
            rules::make_size_classes(rules, kinds_, {HUGE_VAL})};
  }

  [[nodiscard]] PairCutoffs pair_cutoffs(Rules const& rules, bool strict) const {
    return {rules.cutoff, strict, rules.combine, kinds_.size(), tables_.cutoffs, {}, {}};
  }

  [[nodiscard]] rules::PairRules pair_rules(search::Input const& input,
                                            Options const& options) const {
    rules::PairRules rules = search::pair_rules(input, options, kinds_.size());
    rules.kind_cutoffs = tables_.cutoffs;
    rules.relative_cutoffs = tables_.relative_cutoffs;
    return rules;
  }

  /// `rules` for the cells of `plan`. They have no table if all kinds in those have one cutoff, as
  /// a solvent does beside a tree of its solutes.
  [[nodiscard]] rules::PairRules for_cells(rules::PairRules rules,
                                           rules::SizeClasses const& classes,
                                           search::Plan const& plan) const {
    if (rules.radii || rules.kinds <= 1 || plan.cells.size() != 1) return rules;
    double const cutoff = plan.grids[plan.cells.front().j_grid].search.cutoff;
    auto const is_bulk = [&](std::size_t kind) {
      return classes.class_of(kinds_.type_classes()[kind], 0) < classes.bulk;
    };
    auto const kinds = static_cast<std::size_t>(rules.kinds);
    for (std::size_t a = 0; a < kinds; ++a) {
      for (std::size_t b = 0; b < kinds && is_bulk(a); ++b) {
        if (is_bulk(b) && kinds_.cutoffs()[a * kinds + b] != cutoff) return rules;
      }
    }
    rules.kinds = 0;
    rules.cutoff = cutoff;
    return rules;
  }

  /// The parts of a `Gathering` that follow from `rules`.
  [[nodiscard]] search::Gathering gathering(Rules const& rules,
                                            rules::Division const& division) const {
    search::Gathering gathering{};
    for (auto const& [a, b] : rules.excluded_groups) {
      for (unsigned group = 0; group < 32; ++group) {
        gathering.excluded_groups[group] |=
            ((a >> group & 1U) != 0 ? b : 0) | ((b >> group & 1U) != 0 ? a : 0);
      }
    }
    gathering.classifier = {rules.types, tables_.kind_of_type, tables_.class_of_kind,
                            division.classes};
    gathering.smallest_radius = smallest_radius_;
    gathering.largest_cutoff = division.largest_cutoff > 0 ? division.largest_cutoff : 1;
    return gathering;
  }

 private:
  struct Tables {
    double const* cutoffs;
    float const* relative_cutoffs;
    int const* kind_of_type;
    int const* class_of_kind;
    double const* class_cutoffs;
  };

  /// The tables always go to new memory, because a captured graph may still read the old ones.
  void upload(Call const& call, rules::TypeKinds const& kinds, Rules const& rules) {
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
          call.stream.copy_to_device(array, values.data(), values.size() * sizeof(T));
        }
        return array;
      };
      return Tables{put(cutoffs), put(relative), put(kinds.kinds()), put(kinds.type_classes()),
                    put(kinds.class_cutoffs())};
    });
  }

  /// With the host's table of cutoffs.
  [[nodiscard]] rules::SizeClasses size_classes(Rules const& rules) const {
    return rules::make_size_classes(rules, kinds_, octaves_);
  }

  [[nodiscard]] rules::Division for_kernels(rules::Division division) const {
    if (division.classes.type_cutoffs != nullptr)
      division.classes.type_cutoffs = tables_.class_cutoffs;
    return division;
  }

  rules::TypeKinds kinds_;
  Buffer memory_{"plesio::type_cutoffs"};
  Tables tables_{};
  /// The largest radius of each octave, and the smallest of all.
  std::vector<double> octaves_;
  double smallest_radius_ = 0;

  Buffer census_memory_{"plesio::census"};
  /// Per size class. There are none while there is no census of the present classes.
  std::vector<double> counts_;
  Vector sides_{};
  bool trusts_mixing_ = true;
  int counted_particles_ = 0;
};

}  // namespace plesio::detail::engine
