#pragma once

#include "engine/engine.hpp"

namespace plesio::detail::engine {

/// Owns the entries of a compact list, and has them written from the masks of a search.
class CompactStore {
 public:
  /// Sets the members of `list` that describe its tiles and entries, which get so much `headroom`,
  /// as a fraction. Waits, and returns the totals of the build's report.
  search::CompactTotals write(Call const& call, Found const& found, double headroom,
                              compact::Arrays& list);

  /// Queues the same again, for a search that is queued. It does not allocate.
  search::CompactRows const& write_again(Call const& call, Found const& found);

  /// What the last list takes.
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  void lay_out(ArrayLayout& layout, search::CompactSizes const& sizes,
               search::CompactRows& rows) const;

  search::CompactRows rows_{};
  bool has_leaders_ = false;
  Buffer memory_{"plesio::compact_list"};
  std::int64_t bytes_ = 0;
};

}  // namespace plesio::detail::engine
