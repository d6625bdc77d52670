#pragma once

// A few thousand particles in small systems take a GPU less time to search than it takes to launch
// the engine's kernels. Here one kernel counts their edges, and another writes the caller's arrays.
// They decline whatever is unusual, and so leave all errors to the engine.

#include <cstdint>
#include <optional>

#include "base/memory.hpp"
#include "cuda/launch/launcher.hpp"
#include "rules/pair_test.hpp"
#include "settings.hpp"
#include "structures.hpp"

namespace plesio::detail::python {

struct SmallSearch {
  Structures given;
  rules::PairTest test;
  /// The edges of each row, and of each block's rows. Those of a block that declines are negative.
  int* counts;
  int* block_counts;
  /// Only for the second kernel.
  EdgeColumns edges;
};

class SmallSystems {
 public:
  SmallSystems(int device, Context context, Settings settings);

  /// Waits for the number of edges. There is none if the call does not suit these kernels.
  std::optional<std::int64_t> count(Structures const& given);

  /// Queues the writing of the edges that were counted last.
  void write(EdgeColumns const& edges);

 private:
  void launch(void (*kernel)(SmallSearch)) const;

  cuda::Launcher& launcher_;
  Context context_;
  Settings settings_;
  Buffer memory_{"the counts"};
  SmallSearch search_{};
};

}  // namespace plesio::detail::python
