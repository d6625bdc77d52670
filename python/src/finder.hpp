#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "buffer_list.hpp"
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
  /// What the list with the skin is of.
  struct Extents {
    int particles;
    int systems;
    bool is_batch;
    bool has_radii;

    bool operator==(Extents const& other) const;
  };

  void prepare_engine(int particles);
  BatchArrays make_batch(Structures const& given);
  SkinArrays skin_arrays(Structures const& given);
  void find_and_wait(Structures const& given, BatchArrays const& batch, EdgeSources& sources);
  void build(BufferList& list, search::Input const& input);
  void write(Structures const& given, BatchArrays const& batch, EdgeSources const& sources,
             Outputs const& outputs);

  Settings settings_;
  Kernels const& kernels_;
  Context context_;

  std::unique_ptr<engine::Engine> engine_;
  int capacity_ = 0;
  /// Whether this engine has finished a build, and whether one since then was not waited for.
  bool is_warm_ = false;
  bool is_unfinished_ = false;

  BufferList list_;
  /// The list with the skin, or the one from which the nearest are chosen.
  BufferList longer_;
  std::optional<Extents> remembered_;
  Buffer batch_memory_{"the batch"};
  Buffer skin_memory_{"the skin"};
  /// Captured graphs go on using a batch's memory after it has been replaced.
  std::vector<Owner> captured_;
  std::int64_t searches_ = 0;
};

}  // namespace plesio::detail::python
