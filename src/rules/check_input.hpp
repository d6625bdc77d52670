#pragma once

// What the host can check before a build starts. Each function throws `InvalidInput`.

#include <plesio/detail/columns.hpp>
#include <plesio/detail/scope.hpp>
#include <plesio/detail/systems.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

#include "search/report.hpp"

namespace plesio::detail {

void check_options(Options const& options);
void check_rules(Rules const& rules);

/// Checks that `columns` agree with each other and have what `rules` ask about. Special partners
/// are needed only if these particles have `rows`.
void check_columns(Columns const& columns, Rules const& rules, Options const& options, bool rows);

void check_batch_size(Systems const& systems, int positions);

/// Checks that a list of `scope` can be pruned with `particles` into another. Their counts tell the
/// two lists apart.
void check_prune(Scope const& scope, Columns const& particles, int const* counts,
                 int const* longer_counts);

/// Reports what a kernel found.
[[noreturn]] void refuse(Finding const& finding);

}  // namespace plesio::detail
