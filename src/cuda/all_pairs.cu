// The native all-pairs search: a group of lanes per row, the lanes over j, all in double.

#include <cub/warp/warp_scan.cuh>

#include "cuda/kernels.cuh"
#include "cuda/row_writer.cuh"
#include "cuda/warp.cuh"
#include "geometry/images.hpp"

namespace plesio::detail {
namespace {

using compiled::pair_block_size;
using compiled::threads_per_particle;

template <Pass pass, bool ruled>
__global__ void __launch_bounds__(pair_block_size)
    all_pairs(Job const job, CudaScratch* /*scratch*/) {
  using GroupScan = cub::WarpScan<int, threads_per_particle>;
  __shared__ GroupScan::TempStorage storage[pair_block_size / threads_per_particle];
  auto const row = cuda::thread_index() / threads_per_particle;
  if (row >= job.rows.size || !may_run(job, pass)) return;
  int const i = static_cast<int>(row);
  if (!job.has_row(i) || !is_binned(job.own.bins, i)) return;

  int const member = static_cast<int>(threadIdx.x % threads_per_particle);
  Vector const xi = job.own.positions(i);
  RowWriter const writer(job.rows);
  auto const start = pass == Pass::fill ? RowWriter::start(job.rows, i) : 0;

  int found = 0;
  for (int first = job.halves_by_index() ? i : 0; first < job.other.positions.size;
       first += threads_per_particle) {
    int const j = first + member;
    int images = 0;
    if (j < job.other.positions.size) {
      for_each_image<ruled>(job, i, xi, j, [&](int, Shift const&) { ++images; });
    }
    int column = 0;
    int total = 0;
    GroupScan(storage[threadIdx.x / threads_per_particle]).ExclusiveSum(images, column, total);
    column += found;
    found += total;
    if (pass == Pass::count || images == 0) continue;
    for_each_image<ruled>(job, i, xi, j, [&](int entry, Shift const& shift) {
      if (column < writer.columns()) job.rows.store(writer.at(start, column), entry, shift);
      ++column;
    });
  }
  if (member == 0) job.rows.counts[i] = found;
}

constexpr auto block_size = &cuda::Tuning::pair_block_size;

}  // namespace

Kernel const kernels::all_pairs[2][2] = {
    {{"plesio::count_all_pairs", detail::all_pairs<Pass::count, false>, block_size},
     {"plesio::count_all_ruled", detail::all_pairs<Pass::count, true>, block_size}},
    {{"plesio::fill_all_pairs", detail::all_pairs<Pass::fill, false>, block_size},
     {"plesio::fill_all_ruled", detail::all_pairs<Pass::fill, true>, block_size}}};

}  // namespace plesio::detail
