#pragma once

#include <climits>
#include <cstdint>

#include "base/memory.hpp"

namespace plesio::detail::engine {

/// The fixed capacity of a builder's lists. An overflow raises it, but only for systems like the
/// one that overflowed, and only until a build shows that much less will do.
class Capacity {
 public:
  explicit Capacity(int asked) : asked_(asked) {}

  [[nodiscard]] int for_rows(int rows) const {
    return rows <= 2 * raised_rows_ ? max(asked_, raised_) : asked_;
  }

  void raise(int rows, int needed) {
    if (asked_ == 0 || needed <= for_rows(rows)) return;
    raised_ = static_cast<int>(min<std::int64_t>(with_headroom(needed), INT_MAX));
    raised_rows_ = rows;
  }

  /// A build has found no row longer than `max_count`.
  void relax(int max_count) {
    if (max_count < raised_ / 4) raised_ = 2 * max_count;
  }

  void reset() { raised_ = 0; }

 private:
  int asked_;
  int raised_ = 0;
  std::int64_t raised_rows_ = 0;
};

}  // namespace plesio::detail::engine
