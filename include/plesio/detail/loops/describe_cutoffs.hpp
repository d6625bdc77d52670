#pragma once

#include <memory>

#include <plesio/detail/input/columns.hpp>
#include <plesio/detail/input/systems.hpp>
#include <plesio/detail/list/list_state.hpp>
#include <plesio/detail/loops/pair_cutoffs.hpp>
#include <plesio/rules.hpp>

namespace plesio::detail {

struct DescribedCutoffs {
  PairCutoffs cutoffs;
  /// No pair's cutoff is longer.
  double largest;
  /// What `cutoffs` point to.
  std::shared_ptr<void> memory;
};

/// The cutoffs of `rules` for these particles, whose rows may be those of `queries`. If they vary,
/// it copies the types and radii, and waits. It reuses the `memory` of an earlier result. Throws
/// `InvalidInput` for a bad rule, type or radius.
template <class ExecutionSpace>
DescribedCutoffs describe_cutoffs(ExecutionSpace const& exec, Columns const* queries,
                                  Columns const& particles, Rules const& rules, bool strict,
                                  std::shared_ptr<void> memory = {});

/// Those of `rules` that are about distances.
Rules distance_rules(Rules const& rules);

/// Throws `InvalidInput` unless a list of `shape` can have been built from the other arguments.
void check_listed(ListShape const& shape, Columns const* queries, Columns const& particles,
                  Systems const& systems);

/// Throws `InvalidInput` if `rules` name a longer cutoff than those of a list that is not of the
/// nearest.
void check_listed_cutoff(ListState const& list, Rules const& rules);

}  // namespace plesio::detail
