#pragma once

// What the kernels of a loop `by_bond` share on a GPU. Each thread first selects the pairs of a
// row. Then a thread takes each bond, of as many rows at a time as there are threads for.
//
// Such rows read each candidate only a few times, so staging those would just cost resident
// threads.

#include <cstdint>

#include <plesio/detail/loops/compact_list.hpp>
#include <plesio/detail/loops/portable/whole_rows.hpp>

namespace plesio::detail::compact {

template <class Scalar, class Sum, class Function>
struct BondRows {
  using Bond = typename Function::template Bond<Scalar>;

  /// Whether its bonds fit into a team's fast memory.
  static constexpr bool serves = Function::is_by_bond && sizeof(Bond) <= 112 && alignof(Bond) <= 8;

  /// With an odd number of words in each, the rows of a team seldom meet in a bank.
  struct Slot {
    alignas(8) char bytes[(sizeof(Bond) + 7) / 8 * 8 | 8];
  };

  /// The entries that are pairs. Their blocks count from the tile's first, whatever their segment.
  using Selected = std::uint16_t[short_row + 2];

  List<Scalar> list;
  Function function;
  Gifts<Sum> all;
  LeftRows left;

  [[nodiscard]] PLESIO_FUNCTION static bool can_select(Tile const& tile) {
    return tile.blocks <= most_segment_blocks;
  }

  /// Returns whether the pair of an entry is within its cutoff.
  PLESIO_FUNCTION bool measure(Block const* blocks, int point, unsigned entry,
                               PlacedPair<Scalar>& pair) const {
    Block const block = blocks[(entry >> level_bits) / block_size];
    pair = list.pair_in(block, list.point_at(point), point, entry);
    return list.holds(pair, point, pair.other, block.image);
  }

  [[nodiscard]] PLESIO_FUNCTION Bond describe(PlacedPair<Scalar> const& pair) const {
    return call_with_data(function.describe, static_cast<Pair<Scalar> const&>(pair),
                          function.data[pair.own], function.data[pair.other]);
  }

  /// Returns how many entries of a row are pairs, and keeps those of a short row. `is_pair(entry)`
  /// decides where a squared distance does not.
  template <class IsPair>
  PLESIO_FUNCTION int select(Tile const& tile, int lane, Selected& kept,
                             IsPair const& is_pair) const {
    int const point = tile.first + lane;
    Point<Scalar> const own = list.point_at(point);
    Block const* const blocks = list.blocks + tile.first_block;
    Pack const* place = list.packs + tile.first_pack + lane;
    std::uint16_t const* count = list.counts + tile.first_segment * tile_size + lane;
    double const square = list.largest_cutoff * list.largest_cutoff;
    double const band =
        sizeof(Scalar) == sizeof(double) ? 2 * list.borderline_width : 1e-6 * square;
    auto const outer = static_cast<Scalar>(square + band);
    auto const inner = static_cast<Scalar>(list.cutoffs.vary() ? -1 : square - band);
    int size = 0;
    for (int first = 0; first < tile.blocks; first += list.segment_blocks, count += tile_size) {
      Pack const start = Pack{0x0001000100010001} * (first * block_size << level_bits);
      for (int rest = *count; rest > 0; rest -= pack_size, place += tile.size) {
        Pack const pack = *place + start;
        auto const entry = [&](int k) { return static_cast<std::uint16_t>(pack >> 16 * k); };
        // The loads of a pack are in flight together.
        Scalar squares[pack_size];
        PLESIO_UNROLL
        for (int k = 0; k < pack_size; ++k) {
          Block const block = blocks[(entry(k) >> level_bits) / block_size];
          squares[k] = list.pair_in(block, own, point, entry(k)).squared_distance;
        }
        PLESIO_UNROLL
        for (int k = 0; k < pack_size; ++k) {
          if (k < rest && squares[k] < outer && (squares[k] < inner || is_pair(entry(k))))
            kept[min(size++, +short_row)] = entry(k);
        }
      }
    }
    return size;
  }
};

}  // namespace plesio::detail::compact
