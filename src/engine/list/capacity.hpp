#pragma once

#include <climits>
#include <cstdint>

#include "base/memory.hpp"

namespace plesio::detail::engine {

/// The fixed capacity of a builder's lists. An overflow raises it, but only for systems like the
/// one that overflowed, and only until a build shows that much less will do.
class Capacity {
 public:
  [[nodiscard]] int for_rows(int asked, int rows) const {
    return asked > 0 && rows <= 2 * raised_rows_ ? max(asked, raised_) : asked;
  }

  void raise(int rows, int needed) {
    if (needed <= for_rows(1, rows)) return;
    raised_ = static_cast<int>(min<std::int64_t>(with_headroom(needed), INT_MAX));
    raised_rows_ = rows;
  }

  /// A build has found no row longer than `max_count`.
  void relax(int max_count) {
    if (max_count < raised_ / 4) raised_ = 2 * max_count;
  }

  void reset() { raised_ = 0; }

 private:
  int raised_ = 0;
  std::int64_t raised_rows_ = 0;
};

}  // namespace plesio::detail::engine
