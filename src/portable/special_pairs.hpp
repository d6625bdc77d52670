#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "search/special_pairs.hpp"

namespace plesio::detail::portable {

/// Drops or flags the special pairs of a search. Some threads share a row's partners.
template <bool flags>
struct EditSpecialPairs {
  search::SearchArgs args;
  search::SearchOutput output;
  int workers;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    auto const point = static_cast<int>(thread / workers);
    if (point >= args.i_grid.stats->points || output.report->deferred) return;
    int const i = args.i_grid.indices[point];
    if (!args.test.has_row(i)) return;
    if (flags && !output.fills(Fill::masks)) return;
    unsigned const levels = flags ? args.test.rules.flagged_levels : args.test.rules.dropped_levels;
    search::SpecialPairs const pairs(args, output, i, i);
    int const count = pairs.partners().count_at(levels);
    for (auto n = static_cast<int>(thread % workers); n < count; n += workers) {
      int const place = pairs.partners().place_at(levels, n);
      flags ? pairs.flag(place) : pairs.drop<spaces::Atomics>(place);
    }
  }
};

template <bool flags, class ExecutionSpace>
void edit_special_pairs(ExecutionSpace const& exec, search::SearchArgs const& args,
                        search::SearchOutput const& output) {
  if ((flags ? args.test.rules.flagged_levels : args.test.rules.dropped_levels) == 0) return;
  int const workers = runs_on_host<ExecutionSpace> ? 1 : 4;
  spaces::for_each(flags ? "plesio::flag_special" : "plesio::drop_special", exec,
                   std::int64_t{args.i_grid.positions.size} * workers,
                   EditSpecialPairs<flags>{args, output, workers});
}

}  // namespace plesio::detail::portable
