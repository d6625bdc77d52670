#pragma once

// Portable kernels that sort particles into cells.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/kokkos_bridge.hpp>

#include "core/job.hpp"
#include "portable/sort_segments.hpp"

namespace plesio::detail {

struct Locate {
  using value_type = Survey;

  Job job;

  KOKKOS_FUNCTION static void init(Survey& survey) { survey.clear(); }
  KOKKOS_FUNCTION static void join(PLESIO_JOINED Survey& survey, PLESIO_JOINED Survey const& more) {
    for (int n = 0; n < Survey::field_count; ++n) {
      survey.fields[n] = lesser<int>(survey.fields[n], more.fields[n]);
    }
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, Survey& survey) const {
    locate_particle(job, static_cast<int>(i), survey);
  }
};

struct TakeIfFree {
  KOKKOS_FUNCTION int operator()(int* owner, int particle) const {
    return Kokkos::atomic_compare_exchange(owner, int{no_owner}, particle);
  }
};

template <class ExecutionSpace>
void counting_sort(ExecutionSpace const& exec, Bins const& bins, CellTable const& table, int size) {
  Kokkos::parallel_for(
      "plesio::bin::clear", range(exec, table.size() + 1), KOKKOS_LAMBDA(std::int64_t slot) {
        bins.starts[slot] = 0;
        if (table.hashed() && slot < table.size()) bins.owners[slot] = no_owner;
      });
  Kokkos::parallel_for(
      "plesio::bin::count", range(exec, size), KOKKOS_LAMBDA(int i) {
        int const slot = table.claim(bins, i, TakeIfFree{});
        bins.slots[i] = slot;
        bins.ranks[i] = Kokkos::atomic_fetch_add(bins.starts + slot, 1);
      });
  Kokkos::parallel_scan(
      "plesio::bin::scan", range(exec, table.size() + 1),
      KOKKOS_LAMBDA(std::int64_t slot, int& sum, bool final) {
        int const count = bins.starts[slot];
        if (final) bins.starts[slot] = sum;
        sum += count;
      });
  Kokkos::parallel_for(
      "plesio::bin::scatter", range(exec, size),
      KOKKOS_LAMBDA(int i) { scatter_particle(bins, i); });
}

/// Atomics leave each cell's members in an order that varies from run to run; this settles it.
template <class ExecutionSpace>
void order_members(ExecutionSpace const& exec, int* members, int const* starts, int cells,
                   int size) {
  sort_segments("plesio::bin::order", exec, cells, size / greater(cells, 1),
                SortInts<Ascending>{{members, size, {}}, starts});
}

/// Writes the points and tiles of ordered members, and returns the number of tiles.
template <class ExecutionSpace>
int pack_points(ExecutionSpace const& exec, Job const& job) {
  int tiles = 0;
  Kokkos::parallel_scan(
      "plesio::pack", range(exec, job.positions.size),
      KOKKOS_LAMBDA(int p, int& next, bool final) {
        int const i = job.bins.members[p];
        int const slot = job.bins.slots[i];
        Tile const tile = tile_at(p, job.bins.starts[slot], job.bins.starts[slot + 1]);
        if (final) job.points[p] = point_of(job, i);
        if (tile.size == 0) return;
        if (final) job.tiles[next] = tile;
        ++next;
      },
      tiles);
  return tiles;
}

}  // namespace plesio::detail
