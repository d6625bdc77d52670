#pragma once

#include "engine/build/rule_tables.hpp"

namespace plesio::detail::engine {

/// The cutoffs that loops and prunes apply, with a copy of each particle's kind and radius.
class LoopCutoffs {
 public:
  /// Queues the copying. Bad values go into the report of `call`, which it does not clear. It waits
  /// only if the tables have changed.
  PairCutoffs describe(Call const& call, search::Input const& input, bool strict,
                       bool checks_positions = false, GraphGuard const& guard = {});

 private:
  RuleTables tables_;
  Buffer sizes_{"plesio::pair_cutoffs"};
};

/// Those of `input.rules` that a loop or a prune must apply to `list`. Throws `InvalidInput` unless
/// `input` suits the list. It may wait to look at types and radii.
Rules rules_for_list(Stream const& stream, ListState const& list, search::Input const& input);

/// Waits for the report of `call`, and throws if it has a bad value of `input`.
search::Report read_checked_report(Call const& call, search::Input const& input);

}  // namespace plesio::detail::engine
