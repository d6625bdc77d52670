// The native all-pairs search. A group of lanes shares the candidates of one row, all in double.

#include <cub/warp/warp_scan.cuh>

#include <plesio/cuda/launch_shape.hpp>

#include "cuda/device/compiled.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/launch/kernels.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::pair_block_size;
using compiled::threads_per_particle;

template <bool fills>
__global__ void __launch_bounds__(pair_block_size)
    all_pairs(__grid_constant__ search::AllPairs const pairs) {
  using GroupScan = cub::WarpScan<int, threads_per_particle>;
  __shared__ GroupScan::TempStorage storage[pair_block_size / threads_per_particle];
  ptx::follow_previous_kernel();
  Rows const& rows = pairs.rows;
  if (fills && !rows.holds(pairs.report->found)) return;
  if (fills && toolkit::thread_index() == 0) pairs.report->fill = Fill::search;
  auto const row = toolkit::thread_index() / threads_per_particle;
  auto const i = static_cast<int>(row);
  if (row >= rows.size || !pairs.has_row(i)) return;

  auto const member = static_cast<int>(threadIdx.x % threads_per_particle);
  Vector const xi = pairs.test.i_set.positions(i);
  int found = 0;
  for (int first = pairs.begin(i); first < pairs.end(); first += threads_per_particle) {
    int const j = first + member;
    int entries = 0;
    if (j < pairs.end()) pairs.for_each_entry(i, xi, j, [&](int, Shift const&) { ++entries; });
    int column = 0;
    int total = 0;
    GroupScan(storage[threadIdx.x / threads_per_particle]).ExclusiveSum(entries, column, total);
    column += found;
    found += total;
    if (!fills || entries == 0) continue;
    pairs.for_each_entry(i, xi, j, [&](int entry, Shift const& shift) {
      rows.store(rows.at(i, column++), entry, shift);
    });
  }
  if (member == 0) rows.counts[i] = found;
}

constexpr auto block_size = &toolkit::Tuning::pair_block_size;

}  // namespace

Kernel<search::AllPairs> const kernels::count_all_pairs{all_pairs<false>,
                                                        {"plesio::count_all_pairs", block_size}};
Kernel<search::AllPairs> const kernels::fill_all_pairs{all_pairs<true>,
                                                       {"plesio::fill_all_pairs", block_size}};

}  // namespace plesio::detail::cuda
