// The native all-pairs search: a group of lanes per row, the lanes over j, all in double.

#include <cub/warp/warp_scan.cuh>

#include "core/images.hpp"
#include "cuda/kernels.cuh"
#include "cuda/row_writer.cuh"
#include "cuda/warp.cuh"

namespace plesio::detail {
namespace {

using compiled::pair_block_size;
using compiled::threads_per_particle;

template <Pass pass>
__global__ void __launch_bounds__(pair_block_size) all_pairs(Job const job, CudaScratch* scratch) {
  using GroupScan = cub::WarpScan<int, threads_per_particle>;
  __shared__ GroupScan::TempStorage storage[pair_block_size / threads_per_particle];
  auto const row = cuda::thread_index() / threads_per_particle;
  if (row >= job.positions.size || scratch->status.survey.failed()) return;
  if (pass == Pass::fill && !job.rows.can_fill(scratch->status.pairs)) return;

  int const i = static_cast<int>(row);
  int const member = static_cast<int>(threadIdx.x % threads_per_particle);
  Vector const xi = job.positions(i);
  RowWriter const writer(job.rows);
  auto const start = pass == Pass::fill ? RowWriter::start(job.rows, i) : 0;

  int found = 0;
  for (int first = job.rules.half ? i : 0; first < job.positions.size;
       first += threads_per_particle) {
    int const j = first + member;
    int images = 0;
    if (j < job.positions.size) for_each_image(job, i, xi, j, [&](Shift const&) { ++images; });
    int column = 0;
    int total = 0;
    GroupScan(storage[threadIdx.x / threads_per_particle]).ExclusiveSum(images, column, total);
    column += found;
    found += total;
    if (pass == Pass::count || images == 0) continue;
    for_each_image(job, i, xi, j, [&](Shift const& shift) {
      if (column < writer.columns()) job.rows.store(writer.at(start, column), j, shift);
      ++column;
    });
  }
  if (member == 0) job.rows.counts[i] = found;
}

constexpr auto block_size = &cuda::Tuning::pair_block_size;

}  // namespace

Kernel const kernels::count_all_pairs{"plesio::count_all_pairs", all_pairs<Pass::count>,
                                      block_size};
Kernel const kernels::fill_all_pairs{"plesio::fill_all_pairs", all_pairs<Pass::fill>, block_size};

}  // namespace plesio::detail
