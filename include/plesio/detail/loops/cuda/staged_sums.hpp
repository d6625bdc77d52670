#pragma once

// Sums over the pairs of a compact list on CUDA. A thread takes a row, or a part of one.

#include <cstdint>
#include <utility>

#include <plesio/detail/loops/cuda/staged_brick.hpp>

namespace plesio::detail::compact {

template <class Scalar, bool cutoffs_vary, class Sum, class Add, class Store>
struct StagedSums {
  /// As many as leave shared memory to limit the resident bricks. The rare paths would take more.
  static constexpr int registers = sizeof(Scalar) == sizeof(double) || sizeof(Sum) > 32 ? 80 : 48;

  using Data = decltype(std::declval<Add>().data[0]);
  static constexpr bool is_eager = is_central<decltype(Add::function)> && !cutoffs_vary;
  using Brick = StagedBrick<Scalar, cutoffs_vary, Data, !has_data<Data> && !is_eager>;
  using Staged = typename Brick::Staged;
  using Own = typename Brick::Own;

  Brick brick;
  Add add;
  Store store;

  /// Unless a row `may_split`, one thread takes all of it.
  static void run(StagedLauncher& launcher, cudaStream_t stream, List<Scalar> const& list,
                  bool may_split, Add const& add, Store const& store) {
    auto const* const kernel = reinterpret_cast<void const*>(in_bricks<StagedSums>);
    StagedSums sums{{launcher, kernel, list, add.data, may_split}, add, store};
    launcher.launch(kernel, sums.brick.launch, stream, &sums);
  }

  __device__ void operator()(uint4* memory) const {
    List<Scalar> const& list = brick.list;
    int const lane_bits = brick.launch.lane_bits;
    if (!list.guard.admits(blockIdx.x == 0 && threadIdx.x == 0)) return;
    unsigned const row = threadIdx.x >> lane_bits;
    auto const part = static_cast<int>(threadIdx.x - (row << lane_bits));
    auto const lane = static_cast<int>(row % tile_size);
    std::int64_t const number = std::int64_t{blockIdx.x} * list.brick_tiles + row / tile_size;
    if (!list.is_due(number)) return;
    Tile const tile = list.tiles[number];
    bool const has_row = (tile.rows >> lane & 1U) != 0;
    Own const own = brick.own_of(has_row ? tile.first + lane : 0);
    Sum sum{};
    if (brick.fits(tile)) {
      Staged const stage(memory, brick.launch.blocks * block_size, list.blocks + tile.first_block,
                         list.order);
      RowShare const share = brick.start(stage, tile, lane, part);
      brick.with_cutoffs([&](auto by_kind) {
        add_share<decltype(by_kind)::value>(stage, share, number, lane, own, sum);
      });
      for (int bit = 0; bit < lane_bits; ++bit)
        sum += shuffled(sum, [&](int word) { return __shfl_xor_sync(all_lanes, word, 1 << bit); });
    } else if (has_row && part == 0) {
      list.for_items(number * tile_size + lane, 0, {}, [&](PlacedPair<Scalar> const& pair) {
        add(pair, sum);
        return true;
      });
    }
    if (has_row && part == 0) store(static_cast<int>(own.point.index), sum);
  }

 private:
  template <bool by_kind>
  __device__ void add_share(Staged const& stage, RowShare const& share, std::int64_t number,
                            int lane, Own const& own, Sum& sum) const {
    auto const add_pair = [&](Pair<Scalar> const& pair, unsigned entry, bool is_pair) {
      if constexpr (is_eager) {
        // Some lane of the warp has a pair anyway, and without a branch several entries overlap.
        Pair<Scalar> given = pair;
        if (!is_pair) given.squared_distance = brick.outer / 2;
        Scalar const scale = call_with_data(add.function.function.force, given, own.data,
                                            brick.data_at(stage, entry));
        sum -= (is_pair ? scale : 0) * pair.vector;
      } else if (is_pair) {
        Sum unused{};
        add(pair, own.data, brick.data_at(stage, entry), sum, unused);
      }
    };
    bool const has_borderline = brick.template for_entries<by_kind>(stage, share, own, add_pair);
    if constexpr (Brick::is_double) {
      if (!has_borderline) return;
      Tile const& tile = brick.list.tiles[number];
      Pack const* place = share.first;
      for (int left = share.entries; left > 0; left -= share.step, place += share.stride) {
#pragma unroll 1
        for (int k = 0; k < pack_size && k < left; ++k) {
          auto const entry = static_cast<std::uint16_t>(*place >> 16 * k);
          Pair<Scalar> pair = brick.pair_at(stage, own.point, entry);
          auto const verdict = brick.template verdict_on<by_kind>(stage, own, pair, entry);
          if (verdict.is_certain || !verdict.is_possible) continue;
          unsigned const slot = entry >> level_bits;
          Block const block = brick.list.blocks[tile.first_block + slot / block_size];
          if (brick.list.measure(pair, tile.first + lane, block.first + slot % block_size,
                                 block.image))
            add_pair(pair, entry, true);
        }
      }
    }
  }
};

}  // namespace plesio::detail::compact
