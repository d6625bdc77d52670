#pragma once

// What the stages of the native search hand to each other, in shared memory.

#include "cuda/search/filter.cuh"

namespace plesio::detail::cuda {

using search::chunk_blocks;

/// What takes a block's points to the tile's center, and how many it has.
struct alignas(16) BlockFrame {
  search::Floats3 offset;
  int length;
};

/// Up to `chunk_blocks` blocks of one tile, and their hit masks.
struct MaskChunk {
  search::Block blocks[chunk_blocks];
  BlockFrame frames[chunk_blocks];
  /// By row and block. The spare quad puts the rows on different banks.
  alignas(16) Mask masks[search::tile_size][chunk_blocks + quad_size];

  [[nodiscard]] __device__ uint4& quad(int row, int first_block) {
    return *reinterpret_cast<uint4*>(&masks[row][first_block]);
  }
};

/// The rows of a tile, one to a lane. Ghosts and inactive particles have been taken out.
struct TileRows {
  int count;
  /// The calling lane's. Lanes without a row repeat the last.
  int point;
  int particle;

  [[nodiscard]] __device__ bool has_own() const { return lane_index() < count; }
};

__device__ inline Point load_point(search::CellGrid const& grid, unsigned point) {
  float4 const p = __ldg(reinterpret_cast<float4 const*>(grid.points) + point);
  return {p.x, p.y, p.z, p.w};
}

/// Decides every candidate of one block for row `i` in double, a lane for each.
__device__ __noinline__ inline Mask recheck_block(search::SearchArgs const& args, int i,
                                                  MaskChunk const& chunk, int block) {
  bool const is_present = lane_index() < chunk.frames[block].length;
  return ballot(is_present && args.recheck(i, chunk.blocks[block], 1U << lane_index()) != 0);
}

/// Takes each row's own particle out of its masks.
__device__ inline void clear_own_points(search::SearchArgs const& args, TileRows const& rows,
                                        MaskChunk& chunk, int blocks) {
  if (!args.has_one_grid()) return;
  search::Block const block = chunk.blocks[lane_index()];
  int const lowest = from_lane(rows.point, 0);
  int const highest = from_lane(rows.point, warp_size - 1);
  bool const is_home = lane_index() < blocks && block.first <= highest &&
                       block.first + block_size > lowest &&
                       !rules::holds_own_image(args.test.rules.half, block.image);
  for (Mask rest = ballot(is_home); rest != 0; rest &= rest - 1) {
    auto const bit = static_cast<unsigned>(rows.point - from_lane(block.first, lowest_bit(rest)));
    if (bit < block_size) chunk.masks[lane_index()][lowest_bit(rest)] &= ~(1U << bit);
  }
}

}  // namespace plesio::detail::cuda
