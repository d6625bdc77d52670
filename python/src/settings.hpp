#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/input/erased.hpp>
#include <plesio/limits.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

#include "base/message.hpp"
#include "rules/check_input.hpp"
#include "rules/cutoffs.hpp"

namespace plesio::detail::python {

/// The arguments of Python's `NeighborList`.
class Settings {
 public:
  struct Given {
    std::optional<double> cutoff;
    std::vector<TypeCutoff> type_cutoffs;
    bool half;
    bool sorted;
    bool strict;
    /// See `search::Input`.
    bool compares_roots;
    double skin;
    /// These two are 0 if they are not set.
    int nearest;
    int max_edges;
  };

  /// Throws `InvalidInput` if they suit no particles at all.
  explicit Settings(Given given) : given_(std::move(given)) {
    if (given_.skin > 0 && given_.max_edges > 0)
      throw InvalidInput("a skin does not go with max_edges");
    for (auto const& [a, b, cutoff] : given_.type_cutoffs) {
      if (std::min(a, b) >= 0 && std::max(a, b) < max_types) continue;
      throw InvalidInput(
          message("a cutoff names the types ", a, " and ", b, ", outside 0 to ", max_types - 1));
    }
    rules::check_options(options(0));
    rules::with_skin(rules(given_.type_cutoffs.empty()), given_.skin, false);
  }

  Given const* operator->() const { return &given_; }

  /// An engine's capacity is per row, so it depends on the particles.
  [[nodiscard]] Options options(int particles) const {
    Options options;
    options.half = given_.half;
    options.shifts = true;
    options.sorted = given_.sorted;
    options.strict = given_.strict;
    options.capacity =
        static_cast<int>(divide_up<std::int64_t>(given_.max_edges, max(particles, 1)));
    options.nearest = given_.nearest;
    return options;
  }

  /// Throws `InvalidInput` unless these have what the cutoffs need, and nothing that they ignore.
  void check(Columns const& particles) const {
    bool const by_type = !given_.type_cutoffs.empty();
    if (by_type != particles.types.given()) {
      throw InvalidInput(by_type ? "the cutoffs go by type, so each call needs types"
                                 : "types are given, but the cutoff is not a dictionary of them");
    }
    if (by_type && particles.radii.given()) {
      throw InvalidInput("the cutoffs go by type, so they cannot come from radii too");
    }
    if (!given_.cutoff && !by_type && !particles.radii.given() && given_.nearest == 0) {
      throw InvalidInput("there is no cutoff, so each call needs radii");
    }
  }

  /// The rules for particles with or without radii.
  [[nodiscard]] Rules rules(bool has_radii) const {
    if (given_.type_cutoffs.empty()) {
      Rules rules(given_.cutoff.value_or(has_radii ? 0 : no_cutoff));
      rules.add_radii = has_radii;
      return rules;
    }
    Rules rules;
    rules.type_cutoffs = given_.type_cutoffs;
    // Any type that the cutoffs leave out has no edges.
    rules.types = max_types;
    return rules;
  }

 private:
  Given given_;
};

}  // namespace plesio::detail::python
