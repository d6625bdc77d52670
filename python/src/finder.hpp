#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "engine/update/updating_list.hpp"
#include "kernels.hpp"
#include "select_edges.hpp"
#include "settings.hpp"

namespace plesio::detail::python {

/// Finds the edges of structures, on one stream. It keeps its memory from one call to the next.
class Finder {
 public:
  /// Returns the caller's arrays for so many edges.
  using MakeOutputs = std::function<Outputs(std::int64_t edges, bool has_lent_shifts)>;

  /// What the caller wants of a call.
  struct Wanted {
    /// With `max_edges`, such a caller learns of a failure from `Outputs::count`. Most such calls
    /// do not wait for the stream, and only those that do throw for a bad value.
    bool count;
    bool shifts;
    /// Of all the arrays, for each edge.
    int bytes;
    /// If it is given, the list may keep its shifts in its memory, which saves copying them.
    Allocator const* lender;
  };

  using Select = std::function<void(Stream const&, EdgeSelection const&)>;

  /// Only a GPU can `select`.
  Finder(Settings settings, Context const& context, Select select);

  /// Returns the number of edges. The outputs may be longer.
  std::int64_t find(Structures const& given, Wanted const& wanted, MakeOutputs const& make_outputs);

  /// How many calls have searched. With a skin, the others have only filtered.
  [[nodiscard]] std::int64_t searches() const { return searches_; }

 private:
  BatchArrays make_batch(Structures const& given, bool needs_index);
  void find_and_wait(Structures const& given, BatchArrays const& batch, Options const& options,
                     bool spares_shifts, EdgeSources& sources,
                     std::function<void()> const& meanwhile);
  std::int64_t select(Structures const& given, EdgeSources const& sources,
                      std::optional<Outputs> early, MakeOutputs const& make_outputs);
  [[nodiscard]] bool pays_for_shifts(Columns const& particles, Wanted const& wanted) const;
  void limit_memory(int particles, double result_bytes);
  void write(Structures const& given, BatchArrays const& batch, EdgeSources const& sources,
             Outputs const& outputs);

  Settings settings_;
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
  std::unique_ptr<engine::UpdatingList> updating_;
  /// If it is set, `list_` has candidates, and the next outputs get so much room.
  Select select_;
  std::int64_t room_ = 0;
  Buffer sums_{"the counts"};
  Buffer batch_memory_{"the batch"};
  std::int64_t searches_ = 0;
};

}  // namespace plesio::detail::python
