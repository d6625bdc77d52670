#pragma once

// Sums over the pairs of a compact list on CUDA. A thread block stages the candidates of its brick
// in shared memory, and a thread takes a row, or a part of one.

#include <cuda_pipeline.h>

#include <climits>
#include <cstdint>

#include <plesio/detail/loops/cuda/in_bricks.hpp>
#include <plesio/detail/loops/staged/staged_pairs.hpp>

namespace plesio::detail::compact {

/// See `PlainMemory`.
struct CudaMemory {
  static constexpr int most_slot_bytes = INT_MAX;

  /// It only starts the copy, which passes through no register.
  template <class T>
  PLESIO_FUNCTION static void copy([[maybe_unused]] T* shared, [[maybe_unused]] T const* global) {
#ifdef __CUDA_ARCH__
    __pipeline_memcpy_async(shared, global, sizeof(T));
#endif
  }

  /// The list is much larger than the cache, and must not push the points out.
  PLESIO_FUNCTION static Pack load_once([[maybe_unused]] Pack const* pack) {
    Pack value = 0;
#ifdef __CUDA_ARCH__
    asm volatile("ld.global.cs.u64 %0, [%1];" : "=l"(value) : "l"(pack));
#endif
    return value;
  }

  /// The compiler would shift first, and then mask once for each array.
  PLESIO_FUNCTION static unsigned without_level([[maybe_unused]] unsigned entry) {
    unsigned plain = 0;
#ifdef __CUDA_ARCH__
    asm("and.b32 %0, %1, %2;" : "=r"(plain) : "r"(entry), "n"(0xFFFF & ~level_mask));
#endif
    return plain;
  }
};

template <class Scalar, bool cutoffs_vary, class Sum, class Add, class Store>
struct BrickSums {
  /// As many as leave shared memory to limit the resident bricks. The rare paths would take more.
  static constexpr int registers = sizeof(Scalar) == sizeof(double) || sizeof(Sum) > 32 ? 80 : 48;

  using Pairs = StagedPairs<CudaMemory, Scalar, cutoffs_vary, Sum, Add>;
  using Staged = typename Pairs::Staged;

  Pairs pairs;
  StagedLaunch launch;
  Store store;

  /// Unless a row `may_split`, one thread takes all of it.
  static void run(StagedLauncher& launcher, cudaStream_t stream, List<Scalar> const& list,
                  bool may_split, Add const& add, Store const& store) {
    auto const* const kernel = reinterpret_cast<void const*>(in_bricks<BrickSums>);
    BrickSums sums{{list, add}, launcher.plan(kernel, Staged::slot_bytes, may_split), store};
    launcher.launch(kernel, sums.launch, stream, &sums);
  }

  __device__ void operator()(uint4* memory) const {
    List<Scalar> const& list = pairs.list;
    int const lane_bits = launch.lane_bits;
    if (!list.guard.admits(blockIdx.x == 0 && threadIdx.x == 0)) return;
    unsigned const row = threadIdx.x >> lane_bits;
    auto const part = static_cast<int>(threadIdx.x - (row << lane_bits));
    auto const lane = static_cast<int>(row % tile_size);
    std::int64_t const number = std::int64_t{blockIdx.x} * list.brick_tiles + row / tile_size;
    if (!list.is_due(number)) return;
    Tile const tile = list.tiles[number];
    bool const has_row = (tile.rows >> lane & 1U) != 0;
    auto const own = own_of(has_row ? tile.first + lane : 0);
    Sum sum{};
    if (tile.is_shared && tile.blocks <= launch.blocks) {
      Staged const stage(memory, launch.blocks * block_size, list.blocks + tile.first_block,
                         list.order);
      int const count =
          tile.has_entries(lane) ? list.counts[tile.first_segment * tile_size + lane] : 0;
      RowShare const share =
          pairs.share_of(tile.first_pack + lane, tile.size, count, part, 1 << lane_bits);
      fill(stage, tile.blocks);
      __syncthreads();
      pairs.add_share(
          stage, share, own, [&] { return list.tiles[number].first + lane; }, sum);
      for (int bit = 0; bit < lane_bits; ++bit)
        sum += shuffled(sum, [&](int word) { return __shfl_xor_sync(all_lanes, word, 1 << bit); });
    } else if (has_row && part == 0) {
      list.for_items(number * tile_size + lane, 0, {}, [&](PlacedPair<Scalar> const& pair) {
        pairs.add(pair, sum);
        return true;
      });
    }
    if (has_row && part == 0) store(static_cast<int>(own.point.index), sum);
  }

 private:
  [[nodiscard]] __device__ auto own_of(int point) const {
    __shared__ typename Pairs::Squares squares;
    return pairs.own_of(point, squares, static_cast<int>(threadIdx.x));
  }

  /// The warps take the blocks in turn. Each lane looks one up, and then all copy each.
  __device__ void fill(Staged const& stage, int count) const {
    List<Scalar> const& list = pairs.list;
    auto const warps = static_cast<int>(blockDim.x / block_size);
    auto const lane = static_cast<int>(threadIdx.x % block_size);
    for (auto first = static_cast<int>(threadIdx.x / block_size); first < count;
         first += block_size * warps) {
      auto const slot = [&](int k) { return (first + k * warps) * block_size + lane; };
      bool const exists = first + lane * warps < count;
      Block const own = exists ? stage.blocks[first + lane * warps] : Block{0, list.home_image};
      int const taken = __popc(__ballot_sync(all_lanes, exists));
#pragma unroll 2
      for (int k = 0; k < taken; ++k)
        pairs.fetch(stage, slot(k), __shfl_sync(all_lanes, own.first, k) + lane);
      __pipeline_commit();
      auto const image = list.image_at(own.image);
      __pipeline_wait_prior(0);
      for (unsigned rest = __ballot_sync(all_lanes, own.image != list.home_image); rest != 0;
           rest &= rest - 1) {
        int const k = __ffs(static_cast<int>(rest)) - 1;
        auto const of_block = [&](int axis) { return __shfl_sync(all_lanes, image[axis], k); };
        stage.points.move(slot(k), {of_block(0), of_block(1), of_block(2)});
      }
    }
  }
};

}  // namespace plesio::detail::compact
