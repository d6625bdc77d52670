#pragma once

// What each thread of a loop on a CPU keeps for the next loop.

#include <cstddef>
#include <vector>

#include <plesio/detail/loops/compact_list.hpp>

namespace plesio::detail {

/// Memory that keeps its contents as it grows.
class HostMemory {
 public:
  template <class T>
  T* reserve(std::size_t count) {
    static_assert(alignof(T) <= sizeof(Line), "a value may be aligned to at most 64 bytes");
    // Vectors may read a little beyond the end.
    std::size_t const lines = count * sizeof(T) / sizeof(Line) + 2;
    if (lines_.size() < lines) lines_.resize(lines + lines / 4);
    return as<T>();
  }

  template <class T>
  [[nodiscard]] T* as() {
    return reinterpret_cast<T*>(lines_.data());
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  std::vector<Line> lines_;
};

struct alignas(64) Worker {
  /// See `PagedSums`.
  std::vector<int> page_table;
  HostMemory pages;
  int used_pages = 0;

  /// Per staged candidate.
  HostMemory data;
  HostMemory sums;
  HostMemory strips;

  /// For loops over rows: the pairs of each row of a tile, and the bonds of some.
  HostMemory pairs[compact::tile_size];
  HostMemory bonds;
};

}  // namespace plesio::detail
