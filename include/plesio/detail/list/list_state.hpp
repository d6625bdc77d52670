#pragma once

// All that the host knows about a list, apart from its arrays.

#include <cstdint>

#include <plesio/detail/list/list_record.hpp>
#include <plesio/options.hpp>

namespace plesio::detail {

/// What a list is about, apart from its entries.
struct ListShape {
  int rows = 0;
  int particles = 0;
  int owned = 0;
  bool has_queries = false;
  bool has_active = false;
  bool has_flags = false;
  bool is_batch = false;
  bool lacks_cutoff = false;
  /// See `Anchors`.
  bool has_anchors = false;
};

/// What the host must read back to know a list.
struct Totals {
  std::int64_t pairs = 0;
  int max_count = 0;
  int active_rows = 0;
  int border_rows = 0;
};

/// The totals on the device, and what has gone wrong in builds that the host did not wait for.
struct Outcome {
  Totals totals;
  /// Whether the last build failed, and so left every row empty.
  bool emptied = false;
  /// Since the last `finish`: the capacity that would have been enough, and the first input error
  /// as its code and the index of what had it.
  int needed = 0;
  int error_code = 0;
  int error_index = 0;
};

struct ListState {
  ListShape shape;
  /// With a fixed capacity these may be out of date: see engine/list/totals.hpp.
  Totals totals;
  /// Whether `totals` are only upper bounds, because the host has not waited for the build.
  bool pending = false;
  /// The rows of a padded table from this one on hold nothing but padding.
  std::int64_t written_rows = 0;
  Options options;
  HostPointer<ListRecord> shared;

  [[nodiscard]] ListRecord const& record() const {
    static ListRecord const unknown;
    return shared.pointer ? *shared.pointer : unknown;
  }
};

}  // namespace plesio::detail
