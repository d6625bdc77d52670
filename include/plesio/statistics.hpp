#pragma once

#include <cstdint>

#include <plesio/options.hpp>

namespace plesio {

/// The fast test that decides most candidates of a binned search. Those that it leaves borderline
/// are decided in double, so the pairs are the same with each.
enum class Filter : std::uint8_t {
  none,    ///< Every candidate was tested in double, or there was none.
  scalar,  ///< Float arithmetic, one pair at a time in each thread.
  simd,    ///< Float arithmetic in the vector registers of a CPU.
  tensor,  ///< Matrix products on the tensor cores of a GPU.
};

/// Where the entries of a list came from.
enum class Fill : std::uint8_t {
  none,    ///< There was nothing to search, or the list did not fit its fixed capacity.
  masks,   ///< From the hit masks that the search saved. This is the fast way.
  search,  ///< From a second search: all pairs, or a binned search whose masks had no memory.
};

/// What a builder's last build or query did. The kernels themselves report `filter` and `fill`.
struct Statistics {
  Kernels kernels = Kernels::automatic;
  Algorithm algorithm = Algorithm::automatic;
  Filter filter = Filter::none;
  Fill fill = Fill::none;
  /// One, unless particles of very different sizes were searched in several grids.
  int searches = 0;
  /// The bytes that the hit masks took, or would have taken.
  std::int64_t mask_bytes = 0;
  /// All the bytes that the builder holds, which includes those for the masks.
  std::int64_t workspace_bytes = 0;
};

}  // namespace plesio
