#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <type_traits>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/detail/loops/simd/simd_pairs.hpp>
#include <plesio/error.hpp>

namespace plesio::detail {

/// Whether `Rows` are those of a `VerletList`.
template <class Rows>
inline constexpr bool is_compact =
    std::is_same_v<Rows, compact::NativeList<typename Rows::scalar_type>>;

/// What the loops of pair_loops.hpp need of a `VerletList`, `ListPairs` or `CellPairs`. `Rows` has
/// a `size()` of work items, `row(n)` and `for_pairs(n, visit)`, as `compact::List` describes them.
template <class ExecutionSpace, class Rows>
struct PairSource {
  ExecutionSpace exec;
  Rows rows{};
  /// Every row's index is less. Negative while there are no rows to loop over.
  int particles = -1;
  bool half = false;
  mutable Kokkos::View<char*, typename ExecutionSpace::memory_space> sums{};

  /// Throws unless a loop can run. One that `needs_full` rows names itself.
  void check(char const* needs_full = nullptr) const {
    if (particles < 0)
      throw InvalidInput("a loop over a VerletList needs a successful update first");
    if constexpr (is_compact<Rows>) {
      rows.guard.check();
      if (is_capturing(exec)) rows.guard.is_captured = true;
    }
    if (half && needs_full != nullptr) {
      throw InvalidInput(std::string(needs_full) + " needs a full list, but this one is half");
    }
  }

  /// Room for a `Sum` per particle, which is kept for the next loop.
  template <class Sum>
  [[nodiscard]] Sum* provide_sums() const {
    std::size_t const bytes = sizeof(Sum) * static_cast<std::size_t>(particles);
    if (sums.size() < bytes) {
      sums = {};
      sums = allocate<decltype(sums)>(exec, "plesio::sums", bytes + bytes / 16);
    }
    return reinterpret_cast<Sum*>(sums.data());
  }
};

}  // namespace plesio::detail
