#pragma once

// A loop over rows `by_bond`, for a compact list on CUDA. Each thread first selects the pairs of a
// row. A warp then takes as many of its rows at a time as have a bond for each lane. It leaves a
// tile to the portable kernel if that has a longer row, or several segments.
//
// Such rows read each candidate only a few times, so staging those would just cost resident warps.

#include <cstdint>
#include <new>

#include <plesio/detail/loops/cuda/in_bricks.hpp>
#include <plesio/detail/loops/portable/whole_rows.hpp>

namespace plesio::detail::compact {

template <class Scalar, class Sum, class Function>
struct WarpBonds {
  static constexpr int registers = sizeof(Scalar) == sizeof(double) || sizeof(Sum) > 32 ? 80 : 64;

  using Bond = typename Function::template Bond<Scalar>;

  /// Whether its bonds fit into shared memory.
  static constexpr bool serves = Function::is_by_bond && sizeof(Bond) <= 112 && alignof(Bond) <= 8;

  List<Scalar> list;
  Function function;
  Gifts<Sum> all;
  LeftRows left;

  void run(StagedLauncher& launcher, cudaStream_t stream) {
    auto const* const kernel = reinterpret_cast<void const*>(in_bricks<WarpBonds>);
    launcher.launch(kernel, launcher.plan(kernel, 0, false), stream, this);
  }

  __device__ void operator()(uint4* /*stage*/) const {
    __shared__ Warp warps[StagedLaunch::most_tiles];
    if (!list.guard.admits(blockIdx.x == 0 && threadIdx.x == 0)) return;
    auto const lane = static_cast<int>(threadIdx.x % tile_size);
    std::int64_t const number =
        std::int64_t{blockIdx.x} * list.brick_tiles + threadIdx.x / tile_size;
    if (!list.is_due(number)) return;
    Tile const tile = list.tiles[number];
    bool const has_row = (tile.rows >> lane & 1U) != 0;
    Warp& warp = warps[threadIdx.x / tile_size];

    bool is_left = tile.blocks > list.segment_blocks;
    int const size =
        !is_left && tile.has_entries(lane) ? select(tile, lane, warp.entries[lane]) : 0;
    is_left = __any_sync(all_lanes, is_left || size > tile_size) != 0;
    left.flags[number * tile_size + lane] = is_left;
    if (is_left && has_row) left.measure(list, number * tile_size + lane, 0);
    if (is_left) return;
    if (has_row && size == 0) all.own[tile.first + lane] = Sum{};
    take_rows(warp, tile, size);
  }

 private:
  /// With an odd number of words in each, the rows of a warp seldom meet in a bank.
  struct Slot {
    alignas(8) char bytes[(sizeof(Bond) + 7) / 8 * 8 | 8];
  };

  struct Warp {
    Slot bonds[tile_size];
    std::uint16_t entries[tile_size][tile_size + 2];
  };

  [[nodiscard]] __device__ Block block_of(Tile const& tile, unsigned entry) const {
    return list.blocks[tile.first_block + (entry >> level_bits) / block_size];
  }

  /// Returns whether the pair of an entry is within its cutoff.
  __device__ bool measure(Tile const& tile, int point, unsigned entry,
                          PlacedPair<Scalar>& pair) const {
    Block const block = block_of(tile, entry);
    pair = list.pair_in(block, list.point_at(point), point, entry);
    return list.holds(pair, point, pair.other, block.image);
  }

  [[nodiscard]] __noinline__ __device__ bool is_pair(Tile const& tile, int point,
                                                     unsigned entry) const {
    PlacedPair<Scalar> pair;
    return measure(tile, point, entry, pair);
  }

  /// Returns how many entries of a row are pairs, and keeps as many as a warp could take.
  __device__ int select(Tile const& tile, int lane, std::uint16_t* kept) const {
    int const point = tile.first + lane;
    Point<Scalar> const own = list.point_at(point);
    Pack const* place = list.packs + tile.first_pack + lane;
    // Between these two, a squared distance does not decide by itself.
    double const square = list.largest_cutoff * list.largest_cutoff;
    double const band =
        sizeof(Scalar) == sizeof(double) ? 2 * list.borderline_width : 1e-6 * square;
    auto const outer = static_cast<Scalar>(square + band);
    auto const inner = static_cast<Scalar>(list.cutoffs.vary() ? -1 : square - band);
    int size = 0;
    for (int rest = list.counts[tile.first_segment * tile_size + lane]; rest > 0;
         rest -= pack_size, place += tile.size) {
      Pack const pack = *place;
      auto const entry = [&](int k) { return static_cast<std::uint16_t>(pack >> 16 * k); };
      // The loads of a pack are in flight together.
      Scalar squares[pack_size];
#pragma unroll
      for (int k = 0; k < pack_size; ++k)
        squares[k] = list.pair_in(block_of(tile, entry(k)), own, point, entry(k)).squared_distance;
#pragma unroll
      for (int k = 0; k < pack_size; ++k) {
        if (k < rest && squares[k] < outer &&
            (squares[k] < inner || is_pair(tile, point, entry(k))))
          kept[min(size++, +tile_size)] = entry(k);
      }
    }
    return size;
  }

  /// Each lane has the `size` of a row of the tile.
  __device__ void take_rows(Warp& warp, Tile const& tile, int size) const {
    auto const lane = static_cast<int>(threadIdx.x % tile_size);
    int end = size;
#pragma unroll
    for (int step = 1; step < tile_size; step *= 2) {
      int const before = __shfl_up_sync(all_lanes, end, step);
      if (lane >= step) end += before;
    }
    int const total = __shfl_sync(all_lanes, end, tile_size - 1);
    for (int done = 0; done < total;) {
      // The bonds of a tile are numbered through its rows.
      int const last = __popc(__ballot_sync(all_lanes, end <= done + tile_size)) - 1;
      int const count = __shfl_sync(all_lanes, end, last) - done;
      // Spare lanes repeat the last bond.
      int const number = done + min(lane, count - 1);
      int row = 0;
#pragma unroll
      for (int step = tile_size / 2; step > 0; step /= 2) {
        if (__shfl_sync(all_lanes, end, row + step - 1) <= number) row += step;
      }
      auto const of_row = [&](int word) { return __shfl_sync(all_lanes, word, row); };
      int const bonds = of_row(size);
      int const k = number - (of_row(end) - bonds);
      __syncwarp();

      PlacedPair<Scalar> pair;
      static_cast<void>(measure(tile, tile.first + row, warp.entries[row][k], pair));
      auto const gift = static_cast<std::uint32_t>(tile.first_pack * pack_size + number);
      bool const is_real = lane < count;
      // The answer is on its way while the function runs.
      std::uint32_t const next = is_real ? atomicExch(all.chains + pair.other, gift + 1) : 0;
      Bond const bond = call_with_data(function.describe, static_cast<Pair<Scalar> const&>(pair),
                                       function.data[pair.own], function.data[pair.other]);
      new (warp.bonds + lane) Bond(bond);

      Bonds<Bond> const view(warp.bonds + (number - done - k), sizeof(Slot), bonds);
      Sum on_i{};
      Sum on_j{};
      function.passes().for_each([&](auto const& pass) {
        __syncwarp();
        if (is_real) pass(view, k, on_i, on_j);
      });
      if (is_real) all.gifts[gift] = {on_j, {next, static_cast<std::uint32_t>(pair.i)}};

      for (int step = 1; __any_sync(all_lanes, step < bonds) != 0; step *= 2) {
        Sum const more =
            shuffled(on_i, [&](int word) { return __shfl_down_sync(all_lanes, word, step); });
        if (k + step < bonds) on_i += more;
      }
      if (is_real && k == 0) all.own[tile.first + row] = on_i;
      done += count;
    }
  }
};

}  // namespace plesio::detail::compact
