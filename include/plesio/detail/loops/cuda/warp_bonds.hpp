#pragma once

// A loop over rows `by_bond`, for a compact list on CUDA. A warp serves a tile, and leaves it to
// the portable kernel if it has a row that is not short.

#include <cstdint>
#include <new>

#include <plesio/detail/loops/cuda/in_bricks.hpp>
#include <plesio/detail/loops/staged/bond_rows.hpp>

namespace plesio::detail::compact {

template <class Scalar, class Sum, class Function>
struct WarpBonds : BondRows<Scalar, Sum, Function> {
  static constexpr int registers = sizeof(Scalar) == sizeof(double) || sizeof(Sum) > 32 ? 80 : 64;

  using Rows = BondRows<Scalar, Sum, Function>;
  using Bond = typename Rows::Bond;
  using Slot = typename Rows::Slot;
  using Rows::all;
  using Rows::left;
  using Rows::list;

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

    auto const decide = [&](unsigned entry) { return is_pair(tile, tile.first + lane, entry); };
    bool is_left = !Rows::can_select(tile);
    int const size = !is_left && tile.has_entries(lane)
                         ? this->select(tile, lane, warp.entries[lane], decide)
                         : 0;
    is_left = __any_sync(all_lanes, is_left || size > tile_size) != 0;
    left.flags[number * tile_size + lane] = is_left;
    if (is_left && has_row) measure_left(number * tile_size + lane);
    if (is_left) return;
    if (has_row && size == 0) all.own[tile.first + lane] = Sum{};
    take_rows(warp, tile, size);
  }

 private:
  static_assert(short_row == tile_size);

  struct Warp {
    Slot bonds[tile_size];
    typename Rows::Selected entries[tile_size];
  };

  [[nodiscard]] __noinline__ __device__ bool is_pair(Tile const& tile, int point,
                                                     unsigned entry) const {
    PlacedPair<Scalar> pair;
    return this->measure(list.blocks + tile.first_block, point, entry, pair);
  }

  __noinline__ __device__ void measure_left(std::int64_t n) const { left.measure(list, n, 0); }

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
      static_cast<void>(this->measure(list.blocks + tile.first_block, tile.first + row,
                                      warp.entries[row][k], pair));
      auto const gift = static_cast<std::uint32_t>(tile.first_pack * pack_size + number);
      bool const is_real = lane < count;
      // The answer is on its way while the function runs.
      std::uint32_t const next = is_real ? atomicExch(all.chains + pair.other, gift + 1) : 0;
      new (warp.bonds + lane) Bond(this->describe(pair));

      Bonds<Bond> const view(warp.bonds + (number - done - k), sizeof(Slot), bonds);
      Sum on_i{};
      Sum on_j{};
      this->function.passes().for_each([&](auto const& pass) {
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
