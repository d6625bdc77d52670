#pragma once

// Portable kernels that sort particles into cells. They keep every count on the device, so that the
// host need not wait between them.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/kokkos_bridge.hpp>

#include "kokkos/on_device.hpp"
#include "portable/sort_segments.hpp"
#include "search/cell_grid.hpp"

namespace plesio::detail {

struct Locate {
  using value_type = Survey;

  Job job;

  KOKKOS_FUNCTION static void init(Survey& survey) { survey.clear(); }
  KOKKOS_FUNCTION static void join(PLESIO_JOINED Survey& survey, PLESIO_JOINED Survey const& more) {
    for (int n = 0; n < Survey::field_count; ++n) {
      survey.fields[n] = min<int>(survey.fields[n], more.fields[n]);
    }
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, Survey& survey) const {
    if (i == 0) {
      job.status->totals = {};
      job.own.census->crowding = 0;
    }
    if (i < job.rows.size) job.rows.counts[i] = 0;
    if (i >= job.own.positions.size) return;
    job.own.bins.wraps[i] = locate_particle(job, static_cast<int>(i), survey).wraps;
  }
};

struct TakeIfFree {
  KOKKOS_FUNCTION int operator()(int* owner, int particle) const {
    return Kokkos::atomic_compare_exchange(owner, int{no_owner}, particle);
  }
};

template <class ExecutionSpace>
void counting_sort(ExecutionSpace const& exec, Job const& job) {
  Side const side = job.own;
  Bins const bins = side.bins;
  int const size = side.positions.size;
  int const slots = runs_on_host<ExecutionSpace> ? side.table().size() : bins.capacity;
  Kokkos::parallel_for(
      "plesio::bin::clear", range(exec, slots + 1), KOKKOS_LAMBDA(std::int64_t slot) {
        bins.starts[slot] = 0;
        if (slot < slots) bins.owners[slot] = no_owner;
      });
  Kokkos::parallel_for(
      "plesio::bin::count", range(exec, size), KOKKOS_LAMBDA(int i) {
        int const slot = side.table().claim(bins, i, bins.cells[i], TakeIfFree{});
        bins.slots[i] = slot;
        if (slot >= 0) bins.ranks[i] = Kokkos::atomic_fetch_add(bins.starts + slot, 1);
      });
  Kokkos::parallel_scan(
      "plesio::bin::scan", range(exec, slots + 1),
      KOKKOS_LAMBDA(std::int64_t slot, int& sum, bool final) {
        int const count = bins.starts[slot];
        if (final) bins.starts[slot] = sum;
        sum += count;
      });
  Kokkos::parallel_for(
      "plesio::bin::scatter", range(exec, size), KOKKOS_LAMBDA(int i) {
        int const slot = bins.slots[i];
        if (slot < 0) return;
        bins.members[bins.starts[slot] + bins.ranks[i]] = i;
        double const tests = crowding_by(job, i, slot, bins.ranks[i]);
        if (tests > 0) Kokkos::atomic_add(&job.own.census->crowding, tests);
      });
}

/// Atomics leave each cell's members in an order that varies from run to run; this settles it.
struct OrderMembers {
  Job job;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    if (job.is_held_back()) return;
    Side const& side = job.own;
    int const slots = side.table().size();
    int const* const starts = side.bins.starts;
    for (int slot = team.league_rank(); slot < slots; slot += team.league_size()) {
      team_sort(team, IntSegment<ByIndex>{
                          side.bins.members + starts[slot], starts[slot + 1] - starts[slot], {}});
    }
  }
};

/// Orders the members, and writes their points and tiles.
template <class ExecutionSpace>
void pack_points(ExecutionSpace const& exec, Job const& job) {
  int const size = job.own.positions.size;
  int const teams =
      league_size<ExecutionSpace>(job.own.bins.capacity, [&] { return job.own.table().size(); });
  sort_segments("plesio::bin::order", exec, teams, tile_size, OrderMembers{job});
  Kokkos::parallel_scan(
      "plesio::pack", range(exec, size + 1), KOKKOS_LAMBDA(int p, int& next, bool final) {
        Side const& side = job.own;
        if (final && p == size) side.census->tiles = next;
        if (p >= side.bins.starts[side.table().size()]) return;
        int const i = side.bins.members[p];
        int const slot = side.bins.slots[i];
        Tile const tile = tile_at(p, side.bins.starts[slot], side.bins.starts[slot + 1]);
        if (final) side.points[p] = point_of(job, i);
        if (tile.size == 0) return;
        if (final) side.tiles[next] = tile;
        ++next;
      });
}

}  // namespace plesio::detail
