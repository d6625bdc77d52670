// Turns hit masks into a compact list. A thread block serves one brick, and a warp one tile. The
// tiles share their blocks if those fit into one segment, and otherwise keep their own.

#include <climits>

#include "cuda/compact/span_union.cuh"
#include "cuda/device/atomics.cuh"
#include "cuda/fill/row_reader.cuh"
#include "cuda/launch/kernels.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::bin_block_size;
using search::quad_size;

static_assert(bin_block_size == kernels::most_brick_tiles * warp_size &&
              bin_block_size == SpanUnion::most_spans);

/// A tile with more blocks than this shares none.
constexpr int most_tile_blocks = 192;

struct BrickStorage {
  Rings<bin_block_size> rings;
  SpanUnion spans;
  /// Per block of each tile: its span, and its first point, which later becomes a slot.
  std::uint8_t span_of[kernels::most_brick_tiles][most_tile_blocks];
  alignas(16) int firsts[kernels::most_brick_tiles][most_tile_blocks];
  /// What each tile needs by itself, and where the brick's part of each array starts.
  search::CompactSizes needs[kernels::most_brick_tiles];
  search::CompactSizes start;
};

/// The first slots of a tile's blocks, as a `RowReader` takes them.
struct SharedFirsts {
  uint4 const* quad;

  __device__ uint4 next() { return *quad++; }
};

class TilePacker {
 public:
  /// `tile` is null if the warp has none.
  __device__ TilePacker(search::CompactRows const& rows, BrickStorage& storage, int warp,
                        compact::Tile const* tile)
      : rows_(rows), storage_(storage), warp_(warp) {
    if (tile != nullptr) {
      tile_.first = tile->first;
      tile_.size = tile->size;
    }
    int const i =
        lane_index() < tile_.size ? rows.args.i_grid.indices[tile_.first + lane_index()] : INT_MAX;
    if (rows.args.test.has_row(i)) {
      count_ = rows.output.rows.counts[i];
      address_ = rows.output.masks.directory[i];
    }
    tile_.rows = ballot(rows.args.test.has_row(i));
    longest_ = warp_max(count_);
    tile_.blocks = longest_ > 0 ? warp_max(address_.quads()) * quad_size : 0;
  }

  /// Says what the tile needs, and gives its spans to the union.
  __device__ void survey() const {
    if (lane_index() == 0) {
      int const segments = divide_up(tile_.blocks, rows_.segment_blocks);
      storage_.needs[warp_] = {0, search::CompactRows::packs_for(longest_, segments) * tile_.size,
                               tile_.blocks, segments};
      if (tile_.blocks > most_tile_blocks) {
        atomicAdd(&storage_.spans.count, SpanUnion::most_spans + 1);
      }
    }
    if (tile_.blocks == 0 || tile_.blocks > most_tile_blocks) return;
    search::RowMasks const own = rows_.output.masks.open(address_);
    int const lane = lowest_bit(tile_.rows);
    auto const* const blocks = reinterpret_cast<search::Block const*>(
        rows_.output.masks.open({from_lane(address_.record, lane), 0}).firsts);
    for (int first = 0; first < tile_.blocks; first += warp_size) {
      int const n = first + lane_index();
      search::Block const block = n < tile_.blocks ? blocks[n] : search::Block{};
      storage_.span_of[warp_][n] =
          storage_.spans.add(rows_.images.number_of(block.image), block.first, hits_of(own, first));
      storage_.firsts[warp_][n] = block.first;
    }
  }

  /// Takes the tile's places in the arrays, and returns it.
  __device__ compact::Tile const& place(bool is_shared) {
    search::CompactSizes start = storage_.start;
    for (int n = 0; n < warp_; ++n) start += storage_.needs[n];
    own_blocks_ = tile_.blocks;
    tile_.first_pack = start.packs;
    tile_.first_block = is_shared ? storage_.start.blocks : start.blocks;
    // A tile without pairs has no segment, and so no counts.
    tile_.first_segment = tile_.blocks > 0 ? start.segments : compact::Tile::no_segment;
    if (is_shared) tile_.blocks = storage_.spans.blocks;
    tile_.is_shared = is_shared;
    return tile_;
  }

  __device__ void write_shared() const {
    if (longest_ == 0) return;
    int* const firsts = storage_.firsts[warp_];
    for (int n = lane_index(); n < own_blocks_; n += warp_size) {
      firsts[n] += storage_.spans.placed[storage_.span_of[warp_][n]].offset;
    }
    __syncwarp();
    rows_.count(tile_, lane_index(), 0) = count_;
    using Reader = RowReader<bin_block_size, SharedFirsts>;
    Reader reader(storage_.rings, rows_.output.masks.open(address_),
                  {reinterpret_cast<uint4 const*>(firsts)}, tile_.blocks * warp_size, count_, 0);
    auto* target = reinterpret_cast<uint2*>(rows_.packs + tile_.first_pack + lane_index());
    for (int left = longest_; left > 0; left -= Reader::step) {
      unsigned slots[Reader::step];
      reader.read(slots);
      auto const two = [&](int n) {
        return (slots[n] + (slots[n + 1] << 16U)) << compact::level_bits;
      };
#pragma unroll
      for (int n = 0; n < Reader::step; n += compact::pack_size, target += tile_.size) {
        if (n < left && lane_index() < tile_.size)
          store_streaming(target, uint2{two(n), two(n + 2)});
      }
    }
  }

 private:
  /// The candidates that any row has hit in the calling lane's block, of those from `first` on.
  [[nodiscard]] __device__ static unsigned hits_of(search::RowMasks const& own, int first) {
    constexpr int quads = warp_size / quad_size;
    uint4 masks[quads];
#pragma unroll
    for (int n = 0; n < quads; ++n) {
      int const block = first + n * quad_size;
      masks[n] =
          block < own.blocks ? __ldg(reinterpret_cast<uint4 const*>(&own.mask(block))) : uint4{};
    }
    unsigned hits = 0;
    int block = 0;
#pragma unroll
    for (uint4 const& quad : masks) {
      for (unsigned const mask : {quad.x, quad.y, quad.z, quad.w}) {
        unsigned const all = warp_or(mask);
        if (block++ == lane_index()) hits = all;
      }
    }
    return hits;
  }

  search::CompactRows const& rows_;
  BrickStorage& storage_;
  int warp_;
  compact::Tile tile_{};
  /// Of the calling lane's row.
  int count_ = 0;
  search::RowAddress address_{};
  int longest_;
  int own_blocks_ = 0;
};

__device__ search::CompactSizes total_of(BrickStorage const& storage) {
  search::CompactSizes total{};
  for (search::CompactSizes const& needs : storage.needs) total += needs;
  return total;
}

/// Returns the blocks of a brick, and notes how many those are if its tiles share them.
__device__ std::int64_t claim_blocks(search::CompactTotals& totals, BrickStorage const& storage,
                                     bool is_shared) {
  std::int64_t const blocks = is_shared ? storage.spans.blocks : total_of(storage).blocks;
  if (is_shared && blocks > totals.most_shared)
    Atomics::max(&totals.most_shared, storage.spans.blocks);
  return Atomics::add(&totals.sizes.blocks, blocks);
}

__device__ __noinline__ void write_alone(search::CompactRows const& rows, compact::Tile tile) {
  rows.write_blocks(tile, lane_index());
  rows.write_packs(tile, lane_index());
  rows.flag_packs(tile, lane_index());
}

__global__ void __launch_bounds__(bin_block_size, 4)
    pack_bricks(__grid_constant__ search::CompactRows const rows) {
  __shared__ BrickStorage storage;
  ptx::follow_previous_kernel();
  if (!rows.has_masks()) return;
  search::CompactTotals& totals = rows.totals();
  int const warp = warp_in_block();
  std::int64_t const first = std::int64_t{blockIdx.x} * rows.brick_tiles;
  compact::Tile* const tile = warp < rows.brick_tiles ? rows.tiles + first + warp : nullptr;
  bool const writes_tile = tile != nullptr && lane_index() == 0;
  if (first >= totals.sizes.tiles) {
    if (writes_tile) *tile = {};
    return;
  }

  SpanUnion& spans = storage.spans;
  if (threadIdx.x == 0) spans.count = 0;
  TilePacker packer(rows, storage, warp, tile);
  __syncthreads();
  packer.survey();
  __syncthreads();
  bool const has_union = spans.count <= SpanUnion::most_spans;
  if (has_union && threadIdx.x < spans.count) spans.sort(static_cast<int>(threadIdx.x));
  if (threadIdx.x == bin_block_size - 1) {
    search::CompactSizes const needs = total_of(storage);
    storage.start.packs = Atomics::add(&totals.sizes.packs, needs.packs);
    storage.start.segments = Atomics::add(&totals.sizes.segments, needs.segments);
  }
  __syncthreads();
  auto const is_shared = [&] { return has_union && spans.blocks <= rows.segment_blocks; };
  if (warp == 0) {
    if (has_union) spans.join();
    if (lane_index() == 0) storage.start.blocks = claim_blocks(totals, storage, is_shared());
  }
  __syncthreads();

  search::CompactSizes end = total_of(storage);
  if (is_shared()) end.blocks = spans.blocks;
  end += {0, storage.start.packs, storage.start.blocks, storage.start.segments};
  if (!end.fits(rows.capacity)) return;
  compact::Tile const& placed = packer.place(is_shared());
  if (writes_tile) *tile = placed;
  if (!is_shared()) {
    write_alone(rows, placed);
    return;
  }
  if (threadIdx.x < spans.count) {
    spans.write_blocks(static_cast<int>(threadIdx.x), rows.blocks + storage.start.blocks);
  }
  packer.write_shared();
}

}  // namespace

Kernel<search::CompactRows> const kernels::pack_bricks{
    cuda::pack_bricks, {"plesio::pack_bricks", &toolkit::Tuning::bin_block_size}};

}  // namespace plesio::detail::cuda
