#pragma once

// For Cabana applications, which link Cabana themselves. With this header:
//
// - A slice of `float[3]` or `double[3]` stands for a view of positions in `Builder`, `Particles`,
//   `Skin`, `bin` and `edges`. It is read in place, and does not keep its AoSoA alive.
// - A `plesio::NeighborList` works in `Cabana::neighbor_parallel_for`, `neighbor_parallel_reduce`
//   and `Cabana::NeighborList`. Cabana sees bare indices, without shifts or special levels.

#include <Cabana_NeighborList.hpp>
#include <Cabana_Slice.hpp>
#include <cstddef>
#include <type_traits>

#include <plesio/detail/input/erase.hpp>
#include <plesio/neighbor_list.hpp>

template <class Slice>
struct plesio::detail::PositionSource<Slice, std::enable_if_t<Cabana::is_slice<Slice>::value>>
    : std::true_type {
  static Positions describe(Slice const& slice) {
    static_assert(Slice::rank == 2, "positions must be a slice of 3 or 2 floats or doubles");
    Positions positions =
        blocked_positions(slice.data(), static_cast<int>(slice.size()), Slice::vector_length,
                          static_cast<std::int64_t>(slice.stride(0)));
    positions.is_planar = check_position_extents(slice.size(), slice.extent(2));
    return positions;
  }
};

// NOLINTBEGIN(readability-identifier-naming): the names are Cabana's.
template <class MemorySpace>
class Cabana::NeighborList<plesio::NeighborList<MemorySpace>> {
 public:
  using memory_space = MemorySpace;
  using list_type = plesio::NeighborList<MemorySpace>;

  KOKKOS_FUNCTION static std::size_t totalNeighbor(list_type const& list) { return list.pairs(); }
  KOKKOS_FUNCTION static std::size_t maxNeighbor(list_type const& list) { return list.max_count(); }

  /// A ghost without a row has none, as in Cabana's own lists.
  KOKKOS_FUNCTION static std::size_t numNeighbor(list_type const& list, std::size_t i) {
    return static_cast<int>(i) < list.size() ? list.count(static_cast<int>(i)) : 0;
  }

  KOKKOS_FUNCTION static std::size_t getNeighbor(list_type const& list, std::size_t i,
                                                 std::size_t k) {
    return list.neighbor(static_cast<int>(i), static_cast<int>(k));
  }
};
// NOLINTEND(readability-identifier-naming)
