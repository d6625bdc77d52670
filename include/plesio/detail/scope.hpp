#pragma once

namespace plesio::detail {

/// What a list is about, apart from its entries.
struct Scope {
  int rows = 0;
  int particles = 0;
  int owned = 0;
  bool has_queries = false;
  bool has_active = false;
  bool has_flags = false;
  bool is_batch = false;
};

}  // namespace plesio::detail
