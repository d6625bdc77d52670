#pragma once

#include <cstdint>

#include <plesio/options.hpp>

namespace plesio {

/// The fast test that decides most candidates. Those that it leaves open are decided by the
/// definition, so the pairs are the same with each.
enum class Filter : std::uint8_t {
  none,    ///< Every candidate was tested by the definition, or there was none.
  scalar,  ///< One pair at a time in each thread.
  simd,    ///< In the vector registers of a CPU.
  tensor,  ///< Matrix products on the tensor cores of a GPU.
};

/// Where the entries of a list came from.
enum class Fill : std::uint8_t {
  none,    ///< There was nothing to search, or the list did not fit its fixed capacity.
  masks,   ///< From the hit masks that the search saved. This is the fast way.
  search,  ///< From a second search: all pairs, a tree, or cells whose masks had no memory.
};

/// What a builder's last build or query did. The kernels themselves report `filter` and `fill`.
struct Statistics {
  Kernels kernels = Kernels::automatic;
  Algorithm algorithm = Algorithm::automatic;
  Filter filter = Filter::none;
  Fill fill = Fill::none;
  /// One, unless sizes differ so much that they took several grids, or a grid and a tree.
  int searches = 0;
  /// The bytes that the hit masks took, or would have taken.
  std::int64_t mask_bytes = 0;
  /// All the bytes that the builder holds, which includes those for the masks.
  std::int64_t workspace_bytes = 0;
};

}  // namespace plesio
