#pragma once

// The ways to run a `Pipeline`: the host waits and makes room, or it never looks.

#include <exception>

#include "engine/build/pipeline.hpp"
#include "engine/list/list_memory.hpp"

namespace plesio::detail::engine {

/// Thrown by a search for a list to choose the nearest from, if that would be far longer than
/// they need. The caller has a tree seek them instead.
struct LongCutoff : std::exception {
  /// With more particles in a cell as wide as the cutoff, a tree is faster.
  static double fullest_cell(int nearest) { return 96 + 2.0 * nearest; }
};

/// Fills `list`, and grows it and the mask cache as far as needed. A build that needs no more
/// memory than the last waits once. The report is deferred if the cells are too crowded for the
/// plan.
search::Report find_and_wait(Call const& call, Pipeline const& pipeline, ListMemory& list);

/// Saves all masks, and counts their hits into `rows`, which have no entries. The mask cache gets
/// so much `headroom`, as a fraction. Waits. It gives up if the cells are crowded and the division
/// relies on mixing, or if the masks are too many to number.
std::optional<search::Report> find_masks(Call const& call, Pipeline const& pipeline,
                                         Rows const& rows, double headroom);

/// Queues a build into `rows`, which have a fixed capacity. If it may `measure`, it first waits to
/// learn how much memory the masks need, and returns false if the cells are too crowded for the
/// plan.
[[nodiscard]] bool find_without_waiting(Call const& call, Pipeline const& pipeline,
                                        Rows const& rows, bool measure);

/// Grows the mask cache to so many quads, and returns whether that memory could be had.
bool try_to_cache_masks(Call const& call, std::uint64_t quads);

}  // namespace plesio::detail::engine
