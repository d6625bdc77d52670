#include <Kokkos_Core.hpp>

#include <plesio/cell_list.hpp>

#include "engine/make_steps.hpp"
#include "engine/phase_clock.hpp"
#include "engine/workspace.hpp"
#include "kokkos/spaces.hpp"
#include "portable/sort_segments.hpp"

namespace plesio::detail {
namespace {

/// Orders slots by their cells' coordinates.
struct ByCell {
  Bins bins;

  KOKKOS_FUNCTION bool operator()(int a, int b) const {
    return cell_precedes(bins.cells[bins.owners[a]], bins.cells[bins.owners[b]]);
  }
};

/// Writes the occupied slots to `slots` in the order of their cells, and returns how many there
/// are.
template <class ExecutionSpace>
int list_occupied_slots(ExecutionSpace const& exec, Bins const& bins, CellTable const& table,
                        int* slots) {
  int count = 0;
  Kokkos::parallel_scan(
      "plesio::cell_list::occupied", range(exec, table.size()),
      KOKKOS_LAMBDA(int slot, int& next, bool final) {
        if (bins.starts[slot] == bins.starts[slot + 1]) return;
        if (final) slots[next] = slot;
        ++next;
      },
      count);
  if (table.hashed()) {
    sort_segments("plesio::cell_list::order", exec, 1, count,
                  SortInts<ByCell>{{slots, count, {bins}}, nullptr});
  }
  return count;
}

/// Moves the members of `slots` into `cells`, which has room for them.
template <class ExecutionSpace, class Storage>
void copy_cells(ExecutionSpace const& exec, Bins const& bins, int const* slots,
                Storage const& cells) {
  int const count = cells.coordinates.extent_int(0);
  int const size = cells.permutation.extent_int(0);
  int* const new_starts = bins.owners;  // The table has been read for the last time.
  Kokkos::parallel_scan(
      "plesio::cell_list::offsets", range(exec, count + 1),
      KOKKOS_LAMBDA(int cell, int& sum, bool final) {
        if (final) cells.offsets(cell) = sum;
        if (cell == count) return;
        int const slot = slots[cell];
        if (final) {
          cells.coordinates(cell) = bins.cells[bins.members[bins.starts[slot]]];
          new_starts[slot] = sum;
        }
        sum += bins.starts[slot + 1] - bins.starts[slot];
      });
  Kokkos::parallel_for(
      "plesio::cell_list::members", range(exec, size),
      KOKKOS_LAMBDA(int i) { cells.permutation(new_starts[bins.slots[i]] + bins.ranks[i]) = i; });
  sort_segments("plesio::cell_list::members", exec, count, size / max(count, 1),
                SortInts<ByIndex>{{cells.permutation.data(), size, {}}, cells.offsets.data()});
}

}  // namespace

template <class ExecutionSpace>
CellStorage<typename ExecutionSpace::memory_space> bin(ExecutionSpace const& exec,
                                                       Positions const& positions, Box const& box,
                                                       double cell_size, Kernels kernels) {
  Region const region("plesio::bin");
  Job job{};
  job.own.positions = job.other.positions = positions;
  job.grid = binning_grid(box, cell_size);
  auto const steps = make_steps(exec, kernels);

  Workspace<ExecutionSpace> workspace;
  Kokkos::View<int*, typename ExecutionSpace::memory_space> slots;
  Kokkos::View<Status, typename ExecutionSpace::memory_space> on_device;
  int count = 0;
  if (positions.size > 0) {
    reallocate(exec, on_device, "plesio::status");
    job.status = on_device.data();
    job.own.census = job.status->sets;
    workspace.provide_bins(exec, job.own);
    steps->bin(job, Depth::group);
    Status const status = steps->status(job);
    Finding const finding = StatusUse{false, 1, 0}.find_fault(status);
    if (finding.fault >= 0) refuse(exec, job, finding);
    count = list_occupied_slots(exec, job.own.bins, {status.sets[0].survey, job.own.bins},
                                reserve(exec, slots, "plesio::occupied_slots", positions.size));
  }

  CellStorage<typename ExecutionSpace::memory_space> cells;
  cells.divisions = job.grid.divisions;
  reallocate(exec, cells.offsets, "plesio::cell_offsets", count + 1);
  reallocate(exec, cells.coordinates, "plesio::cell_coordinates", count);
  reallocate(exec, cells.permutation, "plesio::permutation", positions.size);
  copy_cells(exec, job.own.bins, slots.data(), cells);
  wait_for(exec);
  return cells;
}

#define PLESIO_INSTANTIATE(Space)                                                           \
  template CellStorage<Space::memory_space> bin(Space const&, Positions const&, Box const&, \
                                                double, Kernels);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
