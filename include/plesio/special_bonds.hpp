#pragma once

#include <Kokkos_Core.hpp>
#include <array>
#include <cstdint>
#include <vector>

namespace plesio {

/// The ids of two bonded particles.
using Bond = std::array<std::int64_t, 2>;

/// What `Particles::special_counts` and `special_partners` take.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
struct SpecialBonds {
  Kokkos::View<int* [3], MemorySpace> counts;
  Kokkos::View<std::int64_t**, MemorySpace> partners;
};

/// For each of `ids`, the particles that are one, two and three `bonds` away. Each is listed once,
/// at its nearest level, and a level is in rising order. Bonds may name particles that `ids` lacks,
/// as a sub-domain's do, and may repeat. It works on the host, and waits for `exec`.
/// The table is as wide as its longest row, and what follows a row's partners means nothing.
/// Throws `InvalidInput` if a particle is bonded to itself, and `Error` if the table cannot fit.
template <class ExecutionSpace>
[[nodiscard]] SpecialBonds<typename ExecutionSpace::memory_space> find_special_bonds(
    ExecutionSpace const& exec, std::vector<std::int64_t> const& ids,
    std::vector<Bond> const& bonds);

}  // namespace plesio
