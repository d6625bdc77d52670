#pragma once

#include <functional>

#include "engine/build/pipeline.hpp"
#include "engine/list/list_memory.hpp"

namespace plesio::detail::engine {

/// Keeps some of one list's entries in another. It owns a bit for each entry, and 8 bytes an entry
/// for the nearest.
class Selector {
 public:
  /// Room for the marks of `source`, whose sums go to `counts`.
  KeepMask marks(Call const& call, Rows const& source, int* counts);

  /// Completes `choice` with its memory, and marks the nearest entries.
  void mark_nearest(Call const& call, search::NearestChoice choice, int* counts);

  /// Copies the marked entries of `source` into `list`, which has their counts. `read` waits for
  /// the report, and is not called if the capacity is fixed.
  void copy_marked(Call const& call, ListSnapshot const& source, ListMemory& list,
                   std::function<search::Report()> const& read);

 private:
  Buffer marks_{"plesio::marks"};
  Buffer squared_distances_{"plesio::squared_distances"};
};

}  // namespace plesio::detail::engine
