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

/// Writes the shifts of so many hits, a lane for each component.
__device__ void write_shifts(WarpStorage const& storage, search::ImageFlags const* flags, int count,
                             int* target) {
#pragma unroll 3
  for (unsigned n = lane_index(); n < 3 * count; n += warp_size) {
    unsigned const code = storage.hits[n / 3];
    search::Block const& block = storage.blocks[code / block_size];
    int component = block.image[n % 3];
    if (flags != nullptr) component -= flags[block.first + code % block_size].flags[n % 3];
    store_streaming(target + n, component);
  }
}

/// Writes the entries of one chunk of a row from `place` on, and returns how many there are. `own`
/// has the image flags of the row's particle, and `flags` those of the points unless all are zero.
__device__ int expand_chunk(ExpandParameters const& parameters, WarpStorage& storage,
                            LaneBlock const& loaded, Shift const& own,
                            search::ImageFlags const* flags, std::int64_t place) {
  int const end = warp_inclusive_sum(__popc(loaded.hits));
  int const count = from_lane(end, warp_size - 1);
  Shift const& image = loaded.block.image;
  Shift const shift{image[0] + own[0], image[1] + own[1], image[2] + own[2]};
  __syncwarp();
  storage.blocks[lane_index()] = {loaded.block.first, shift};
  std::uint16_t* hit = storage.hits + end;  // NOLINT(misc-const-correctness): it is written.
  for (Mask rest = loaded.hits; rest != 0;) {
    unsigned const bit = ptx::highest_bit(rest);
    *--hit = lane_index() * block_size + bit;
    rest ^= 1U << bit;
  }
  __syncwarp();

  search::Rows const& rows = parameters.output.rows;
  constexpr int together = 3;
  for (int first = lane_index(); first < count; first += together * warp_size) {
    int indices[together];
#pragma unroll
    for (int k = 0; k < together; ++k) {
      unsigned const code = storage.hits[min(first + k * warp_size, count - 1)];
      indices[k] = __ldg(parameters.j_grid.indices +
                         (storage.blocks[code / block_size].first + code % block_size));
    }
#pragma unroll
    for (int k = 0; k < together; ++k) {
      int const n = first + k * warp_size;
      if (n < count) store_streaming(rows.indices + place + n, indices[k]);
    }
  }
  int* const shifts = rows.shifts + 3 * place;
  if (any_lane(flags != nullptr || (loaded.hits != 0 && shift != Shift{}))) {
    write_shifts(storage, flags, count, shifts);
  } else {
#pragma unroll 4
    for (int n = lane_index(); n < 3 * count; n += warp_size) store_streaming(shifts + n, 0);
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
  bool const is_outside = task.count > 0 && parameters.i_grid.stats->any_outside;
  Shift const flags = is_outside ? parameters.i_grid.locate(i).image_flags : Shift{};
  auto const* const j_flags =
      parameters.j_grid.stats->any_outside ? parameters.j_grid.image_flags : nullptr;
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
      place += expand_chunk(parameters, own_storage, loaded, own, j_flags, place);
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
