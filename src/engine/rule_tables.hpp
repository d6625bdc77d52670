#pragma once

#include <vector>

#include "base/memory.hpp"
#include "engine/call.hpp"
#include "rules/cutoffs.hpp"
#include "search/plan.hpp"

namespace plesio::detail::engine {

/// What kernels need to know about the cutoffs of a build: the tables of its types, or the size
/// classes of its radii.
class RuleTables {
 public:
  /// Works out the cutoffs of `input`. It waits only if the tables have changed, or to measure the
  /// radii, which it does unless it may `reuse_radii` from the last time.
  [[nodiscard]] rules::SizeClasses update(Call const& call, search::Input const& input,
                                          bool reuse_radii);

  [[nodiscard]] bool has_radii() const { return !radii_.empty(); }
  void forget_radii() { radii_.clear(); }

  [[nodiscard]] rules::PairRules pair_rules(search::Input const& input,
                                            Options const& options) const;

  /// The parts of a `Gathering` that follow from `rules`.
  [[nodiscard]] search::Gathering gathering(Rules const& rules) const;

 private:
  struct Tables {
    double const* cutoffs;
    float const* relative_cutoffs;
    int const* kind_of_type;
    int const* class_of_kind;
  };

  void upload(Call const& call, rules::TypeKinds const& kinds, Rules const& rules);
  void measure_radii(Call const& call, search::Input const& input);

  rules::TypeKinds kinds_;
  Buffer memory_{"plesio::type_cutoffs"};
  Tables tables_{};
  /// The largest radius of each size class, and the smallest of all.
  std::vector<double> radii_;
  double smallest_radius_ = 0;
  double largest_cutoff_ = 0;
};

}  // namespace plesio::detail::engine
