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
  return {reinterpret_cast<search::Block const*>(row.firsts)[block], row.mask(block)};
}

/// The part of an array of ints that a warp writes next. Writing part of a sector would read the
/// rest from memory, unless that has just been written. So the warp goes by the cache's lines, and
/// fills its last sector, as far as it will write over that later.
struct Stretch {
  int* target;
  /// The calling lane's first int, counted from `target`, and the end of those that are written.
  int first;
  int end;

  /// `count` ints begin at `start`. The warp's later stores follow on from there up to `limit`.
  __device__ Stretch(int* array, std::int64_t start, int count, std::int64_t limit)
      : target(array + start), first(lane_index() - static_cast<int>(start % warp_size)) {
    constexpr std::int64_t sector_ints = 8;
    end = static_cast<int>(min((start + count + sector_ints - 1) & -sector_ints, limit) - start);
  }

  __device__ void store(int n, int value) const {
    if (static_cast<unsigned>(n) < end) store_streaming(target + n, value);
  }
};

/// Writes the shifts of so many hits, a lane for each component.
__device__ void write_shifts(WarpStorage const& storage, search::ImageFlags const* flags, int count,
                             Stretch const& stretch) {
#pragma unroll 3
  for (int n = stretch.first; n < stretch.end; n += warp_size) {
    auto const own = min<unsigned>(n, 3 * count - 1);
    unsigned const code = storage.hits[own / 3];
    search::Block const& block = storage.blocks[code / block_size];
    int component = block.image[own % 3];
    if (flags != nullptr) component -= flags[block.first + code % block_size].flags[own % 3];
    stretch.store(n, component);
  }
}

/// Writes the entries of one chunk of a row from `place` on, and returns how many there are. `own`
/// has the image flags of the row's particle, and `flags` those of the points unless all are zero.
__device__ int expand_chunk(ExpandParameters const& parameters, WarpStorage& storage,
                            LaneBlock const& loaded, Shift const& own,
                            search::ImageFlags const* flags, std::int64_t place,
                            std::int64_t limit) {
  int const end = warp_inclusive_sum(__popc(loaded.hits));
  int const count = from_lane(end, warp_size - 1);
  if (count == 0) return 0;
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
  constexpr int together = 4;
  Stretch const entries(rows.indices, place, count, limit);
  for (int first = entries.first; first < entries.end; first += together * warp_size) {
    int indices[together];
#pragma unroll
    for (int k = 0; k < together; ++k) {
      unsigned const code = storage.hits[min<unsigned>(first + k * warp_size, count - 1)];
      indices[k] = __ldg(parameters.j_grid.indices +
                         (storage.blocks[code / block_size].first + code % block_size));
    }
#pragma unroll
    for (int k = 0; k < together; ++k) entries.store(first + k * warp_size, indices[k]);
  }
  Stretch const shifts(rows.shifts, 3 * place, 3 * count, 3 * limit);
  if (any_lane(flags != nullptr || (loaded.hits != 0 && shift != Shift{}))) {
    write_shifts(storage, flags, count, shifts);
  } else {
#pragma unroll 4
    for (int n = shifts.first; n < shifts.end; n += warp_size) shifts.store(n, 0);
  }
  return count;
}

/// A warp takes 32 rows, one after the other, with a lane for each block and then for each entry.
__global__ void __launch_bounds__(build_block_size)
    expand_csr_shifts(__grid_constant__ ExpandParameters const parameters) {
  __shared__ WarpStorage storage[build_block_size / warp_size];
  ptx::follow_previous_kernel();
  search::SearchOutput const& output = parameters.output;
  int const i = csr_row(parameters);
  RowTask const task = task_of(output, i);
  std::int64_t const start = task.start;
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
  // In spatial order, each row begins where the one before ends.
  int const last_lane = static_cast<int>(ptx::highest_bit(lanes));
  auto const lane_before =
      static_cast<int>(ptx::highest_bit(lanes & search::first_bits(lane_index())));
  std::int64_t const end_before = from_lane(start + task.count, lane_before);
  bool const is_contiguous = !any_lane(task.count > 0 && lane_before >= 0 && end_before != start);
  LaneBlock next = lanes != 0 ? load_block(open(lowest_bit(lanes)), 0) : LaneBlock{};
  while (lanes != 0) {
    int const lane = lowest_bit(lanes);
    lanes &= lanes - 1;
    search::RowMasks const row = open(lane);
    Shift const own{from_lane(flags[0], lane), from_lane(flags[1], lane),
                    from_lane(flags[2], lane)};
    std::int64_t place = from_lane(start, lane);
    std::int64_t const limit = from_lane(start + task.count, is_contiguous ? last_lane : lane);
    for (int end = chunk_blocks; end - chunk_blocks < row.blocks; end += chunk_blocks) {
      LaneBlock const loaded = next;
      if (end < row.blocks) {
        next = load_block(row, end);
      } else if (lanes != 0) {
        next = load_block(open(lowest_bit(lanes)), 0);
      }
      place += expand_chunk(parameters, own_storage, loaded, own, j_flags, place, limit);
    }
  }
}

__global__ void __launch_bounds__(build_block_size)
    expand_table_shifts(__grid_constant__ ExpandParameters const parameters) {
  ptx::follow_previous_kernel();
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
