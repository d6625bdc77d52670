#pragma once

#include <cstdint>

namespace plesio {

/// Who works on one particle's row.
enum class Workers : std::uint8_t {
  /// A thread. On a GPU, a function that writes only to its sum may get lanes or a team instead.
  automatic,
  thread,
  lanes,  ///< A group of `Schedule::lanes` threads of a warp.
  team,
};

/// Which entries are visited. `inner` and `border` need a list built with `Options::split`.
enum class Part : std::uint8_t {
  all,
  inner,   ///< Pairs and triplets without a ghost neighbor.
  border,  ///< The others.
};

/// How a traversal runs. It visits the same entries for any workers.
struct Schedule {
  Part part = Part::all;
  Workers workers = Workers::automatic;
  /// A power of two up to 32, or 0 to have it chosen.
  int lanes = 0;
};

}  // namespace plesio
