#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/update/updating_list.hpp"
#include "kernels.hpp"
#include "settings.hpp"

namespace plesio::detail::python {

/// Finds the edges of structures, on one stream. It keeps its memory from one call to the next.
class Finder {
 public:
  /// Returns the caller's arrays for so many edges.
  using MakeOutputs = std::function<Outputs(std::int64_t edges, bool has_spare_shifts)>;

  /// An array that the list may write its shifts to, which saves copying them.
  struct SpareShifts {
    void* data;
    std::int64_t rows;
  };

  Finder(Settings settings, Kernels const& kernels, std::shared_ptr<Allocator const> allocator);

  /// With `max_edges`, a caller that `reads_count` learns of a failure from `Outputs::count`. Only
  /// the first such call waits for the stream, and only that one throws for a bad value.
  /// Returns how many rows the next call's `spare` should have, or zero for none.
  std::int64_t find(Structures const& given, bool reads_count, SpareShifts const& spare,
                    MakeOutputs const& make_outputs);

  /// How many calls have searched. With a skin, the others have only filtered.
  [[nodiscard]] std::int64_t searches() const { return searches_; }

 private:
  BatchArrays make_batch(Structures const& given);
  bool find_and_wait(Structures const& given, BatchArrays const& batch, EdgeSources& sources);
  void write(Structures const& given, BatchArrays const& batch, EdgeSources const& sources,
             bool is_selected, Outputs const& outputs);

  Settings settings_;
  Kernels const& kernels_;
  engine::TrackedContext context_;
  std::shared_ptr<engine::Engine> engine_;
  /// The capacity of the last build that has finished, and whether one since then was not waited
  /// for.
  std::optional<int> warm_capacity_;
  bool is_unfinished_ = false;

  engine::BufferList list_;
  /// The list from which the nearest are chosen.
  engine::BufferList unfiltered_;
  /// Only with a skin.
  std::optional<engine::UpdatingList> updating_;
  Buffer batch_memory_{"the batch"};
  std::int64_t searches_ = 0;
};

}  // namespace plesio::detail::python
