#pragma once

#include <vector>

#include "base/memory.hpp"
#include "engine/call.hpp"
#include "rules/cutoffs.hpp"
#include "search/plan.hpp"

namespace plesio::detail::engine {

/// Of the particles and the queries.  Waits.
search::RadiusRange measure_radii(Stream const& stream, search::Input const& input);

/// What kernels need to know about the cutoffs of a build: the tables of its types, and its size
/// classes.
class RuleTables {
 public:
  /// Works out the cutoffs of `input`. It waits only if the tables have changed, or to measure the
  /// radii, which it does unless it may `reuse_radii` from the last time.
  void update(Call const& call, search::Input const& input, bool reuse_radii);

  [[nodiscard]] bool has_radii() const { return !octaves_.empty(); }
  void forget_radii() { octaves_.clear(); }

  /// Counts the particles of each size class, if there are several. That waits, unless it may
  /// `reuse` the last count.
  void take_census(Call const& call, search::Input const& input, bool reuse);
  /// Whether a division may rely on mixing. Other tables of types start by trusting it.
  void trust_mixing(bool trusts) { trusts_mixing_ = trusts; }

  /// A division by the census, and one with all particles in the bulk.
  [[nodiscard]] rules::Division divide(Rules const& rules, rules::Demands const& demands) const;
  [[nodiscard]] rules::Division undivided(Rules const& rules) const;

  [[nodiscard]] double smallest_radius() const { return smallest_radius_; }

  /// For radii of any size. The cutoffs lack each particle's kind and radius.
  [[nodiscard]] search::Classifier classifier(Rules const& rules) const;
  [[nodiscard]] PairCutoffs pair_cutoffs(Rules const& rules, bool strict) const;

  [[nodiscard]] rules::PairRules pair_rules(search::Input const& input,
                                            Options const& options) const;

  /// `rules` for the cells of `plan`. They have no table if all kinds in those have one cutoff, as
  /// a solvent does beside a tree of its solutes.
  [[nodiscard]] rules::PairRules for_cells(rules::PairRules rules,
                                           rules::SizeClasses const& classes,
                                           search::Plan const& plan) const;

  /// The parts of a `Gathering` that follow from `rules`.
  [[nodiscard]] search::Gathering gathering(Rules const& rules,
                                            rules::Division const& division) const;

 private:
  struct Tables {
    double const* cutoffs;
    float const* relative_cutoffs;
    int const* kind_of_type;
    int const* class_of_kind;
    double const* class_cutoffs;
  };

  void upload(Call const& call, rules::TypeKinds const& kinds, Rules const& rules);
  /// With the host's table of cutoffs.
  [[nodiscard]] rules::SizeClasses size_classes(Rules const& rules) const;
  [[nodiscard]] rules::Division for_kernels(rules::Division division) const;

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
