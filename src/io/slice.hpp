#pragma once

#include <cstdint>

#include <plesio/io/snapshot.hpp>

namespace plesio::detail::io {

using plesio::io::Slice;

struct RowRange {
  std::uint64_t first;
  std::uint64_t count;
};

/// The rows of `slice` among so many.
inline RowRange rows_in(Slice const& slice, std::uint64_t rows) {
  auto const start = [&](std::uint64_t part) { return rows * part / slice.parts; };
  return {start(slice.part), start(slice.part + 1) - start(slice.part)};
}

}  // namespace plesio::detail::io
