#pragma once

// What the host can check before a build starts. Each function throws `InvalidInput`.

#include <string>

#include <plesio/detail/input/erased.hpp>
#include <plesio/detail/list/list_state.hpp>
#include <plesio/error.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

#include "rules/input_errors.hpp"

namespace plesio::detail::rules {

/// What a kernel has found wrong, for callers that put it in their own words.
class FoundError : public InvalidInput {
 public:
  FoundError(FirstError const& first, std::string const& text) : InvalidInput(text), found(first) {}

  FirstError found;
};

void check_threads(int threads);
void check_options(Options const& options);
void check_rules(Rules const& rules, bool may_lack_cutoff = false);

/// Checks that `rules` suit a list that may be `half`.
void check_symmetry(Rules const& rules, bool half);

/// Checks that there is a radius for each particle, if there are any.
void check_radii(Columns const& columns);

/// Checks that `columns` agree with each other and have what `rules` ask about. Special partners
/// are needed only if these particles have `rows`.
void check_columns(Columns const& columns, Rules const& rules, Options const& options, bool rows);

void check_batch_size(Systems const& systems, int positions);

/// Checks that a list of `shape` can have been built from `sources`.
void check_sources(ListShape const& shape, EdgeSources const& sources);

/// Throws a `FoundError`.
[[noreturn]] void throw_input_error(FirstError const& found);

}  // namespace plesio::detail::rules
