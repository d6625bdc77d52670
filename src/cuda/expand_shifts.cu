// Fills a list with shifts from its hit masks.

#include "cuda/expand.cuh"
#include "cuda/ptx.cuh"
#include "cuda/warp.cuh"
#include "search/expand_row.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::build_block_size;
using search::block_size;
using search::chunk_blocks;
using search::Mask;

struct WarpStorage {
  /// The hits of one row in one chunk, each as its block and its bit.
  std::uint16_t hits[chunk_blocks * block_size];
  search::Block blocks[chunk_blocks];
  /// The shifts of 32 entries, on their way to being written by whole lines.
  int shifts[3 * warp_size];
};

/// One lane's block of a chunk.
struct LaneBlock {
  search::Block block;
  Mask hits;
};

__device__ LaneBlock load_block(search::RowMasks const& row, int first) {
  int const block = first + lane_index();
  if (block >= row.blocks) return {};
  return {reinterpret_cast<search::Block const*>(row.firsts)[block], row.masks[block]};
}

/// Writes the entries of one chunk of a row from `place` on, and returns how many there are. `own`
/// has the image flags of the row's particle.
__device__ int expand_chunk(ExpandParameters const& parameters, WarpStorage& storage,
                            LaneBlock const& loaded, Shift const& own, std::int64_t place) {
  int const end = warp_inclusive_sum(__popc(loaded.hits));
  int const count = from_lane(end, warp_size - 1);
  Shift const& image = loaded.block.image;
  __syncwarp();
  storage.blocks[lane_index()] = {loaded.block.first,
                                  {image[0] + own[0], image[1] + own[1], image[2] + own[2]}};
  std::uint16_t* hit = storage.hits + end;  // NOLINT(misc-const-correctness): it is written.
  for (Mask rest = loaded.hits; rest != 0;) {
    unsigned const bit = ptx::highest_bit(rest);
    *--hit = lane_index() * block_size + bit;
    rest ^= 1U << bit;
  }
  __syncwarp();

  search::Rows const& rows = parameters.output.rows;
  constexpr int together = 3;
  for (int first = 0; first < count; first += together * warp_size) {
    search::Block blocks[together];
    int4 others[together];
#pragma unroll
    for (int k = 0; k < together; ++k) {
      unsigned const code = storage.hits[min(first + k * warp_size + lane_index(), count - 1)];
      blocks[k] = storage.blocks[code / block_size];
      others[k] = __ldg(reinterpret_cast<int4 const*>(parameters.j_grid.image_flags) +
                        blocks[k].first + code % block_size);
    }
#pragma unroll
    for (int k = 0; k < together; ++k) {
      int const left = count - first - k * warp_size;
      if (left <= 0) break;
      std::int64_t const line = place + first + std::int64_t{k} * warp_size;
      if (lane_index() < left) store_streaming(rows.indices + line + lane_index(), others[k].w);
      __syncwarp();
      int* const shift = storage.shifts + std::ptrdiff_t{3} * lane_index();
      shift[0] = blocks[k].image[0] - others[k].x;
      shift[1] = blocks[k].image[1] - others[k].y;
      shift[2] = blocks[k].image[2] - others[k].z;
      __syncwarp();
#pragma unroll
      for (int part = 0; part < 3; ++part) {
        int const n = part * warp_size + lane_index();
        if (n < 3 * left) store_streaming(rows.shifts + 3 * line + n, storage.shifts[n]);
      }
    }
  }
  return count;
}

/// A warp takes 32 rows, one after the other, with a lane for each block and then for each entry.
__global__ void __launch_bounds__(build_block_size)
    expand_csr_shifts(__grid_constant__ ExpandParameters const parameters) {
  __shared__ WarpStorage storage[build_block_size / warp_size];
  search::SearchOutput const& output = parameters.output;
  int const i = csr_row(parameters);
  RowTask const task = task_of(output, i);
  std::int64_t const start = task.count > 0 ? output.rows.offsets[i] + task.begin : 0;
  Shift const flags = task.count > 0 ? parameters.i_grid.locate(i).image_flags : Shift{};
  WarpStorage& own_storage = storage[warp_in_block()];

  auto const open = [&](int lane) {
    return output.masks.open(
        {from_lane(task.address.record, lane), from_lane(task.address.packed, lane)});
  };
  Mask lanes = ballot(task.count > 0);
  LaneBlock next = lanes != 0 ? load_block(open(lowest_bit(lanes)), 0) : LaneBlock{};
  while (lanes != 0) {
    int const lane = lowest_bit(lanes);
    lanes &= lanes - 1;
    search::RowMasks const row = open(lane);
    Shift const own{from_lane(flags[0], lane), from_lane(flags[1], lane),
                    from_lane(flags[2], lane)};
    std::int64_t place = from_lane(start, lane);
    for (int end = chunk_blocks; end - chunk_blocks < row.blocks; end += chunk_blocks) {
      LaneBlock const loaded = next;
      if (end < row.blocks) {
        next = load_block(row, end);
      } else if (lanes != 0) {
        next = load_block(open(lowest_bit(lanes)), 0);
      }
      place += expand_chunk(parameters, own_storage, loaded, own, place);
    }
  }
}

__global__ void __launch_bounds__(build_block_size)
    expand_table_shifts(__grid_constant__ ExpandParameters const parameters) {
  if (toolkit::thread_index() >= parameters.output.rows.table_rows) return;
  search::ExpandRow{parameters.i_grid, parameters.j_grid,
                    parameters.output}(toolkit::thread_index());
}

constexpr auto threads = &toolkit::Tuning::build_block_size;

}  // namespace

Kernel<ExpandParameters> const kernels::expand_csr_shifts{cuda::expand_csr_shifts,
                                                          {"plesio::expand_csr_shifts", threads}};
Kernel<ExpandParameters> const kernels::expand_table_shifts{
    cuda::expand_table_shifts, {"plesio::expand_table_shifts", threads}};

}  // namespace plesio::detail::cuda
