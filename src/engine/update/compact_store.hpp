#pragma once

#include "engine/engine.hpp"

namespace plesio::detail::engine {

/// Owns the entries of a compact list, and has them written from the masks of a search.
class CompactStore {
 public:
  /// Sets the members of `list` that describe its tiles and entries, which get so much `headroom`,
  /// as a fraction. Waits, and returns the totals of the build's report.
  search::CompactTotals write(Call const& call, Found const& found, double headroom, bool mixed,
                              compact::Arrays& list) {
    search::CompactForm const form =
        call.backend.compact_form(call, found.args, found.pairs, mixed);
    has_leaders_ = form.has_leaders;
    rows_.images = geometry::ImageTable(found.grid);
    rows_.home_image = rows_.images.number_of({});
    rows_.brick_tiles = form.brick_tiles;
    rows_.by_row = form.by_row;
    rows_.segment_blocks = form.segment_blocks;
    search::CompactTotals totals{};
    // It tries the capacity of the last rebuild first.
    for (search::CompactSizes capacity = rows_.capacity;;) {
      capacity.tiles = round_up<std::int64_t>(capacity.tiles, max(form.brick_tiles, 1));
      rows_.capacity = {};
      memory_.reserve_arrays(call.allocator,
                             [&](ArrayLayout& layout) { lay_out(layout, capacity, rows_); });
      rows_.capacity = capacity;
      totals = call.stream.read(&write_again(call, found).totals());
      if (!adapt(capacity, totals.sizes, headroom)) break;
      search::CompactTotals const cleared{{}, 0, totals.extent_exponent};
      call.stream.copy_to_device(&rows_.totals(), &cleared, sizeof cleared);
    }
    ArrayLayout used;
    search::CompactRows unused{};
    lay_out(used, totals.sizes, unused);
    bytes_ = used.bytes();

    // The rebuilds in a graph may have more bricks.
    list.tile_count =
        static_cast<int>(form.brick_tiles > 0 ? rows_.capacity.tiles : totals.sizes.tiles);
    list.brick_tiles = form.brick_tiles;
    // A few bricks with far more blocks than the rest must not cost all of them their occupancy.
    auto const mean = totals.sizes.blocks * form.brick_tiles / totals.sizes.tiles;
    list.brick_blocks = static_cast<int>(min<std::int64_t>(totals.most_shared, 2 * mean + 8));
    list.segment_blocks = rows_.segment_blocks;
    list.tiles = rows_.tiles;
    list.blocks = rows_.blocks;
    list.counts = rows_.counts;
    list.packs = rows_.packs;
    list.leaders = rows_.leaders;
    list.by_row = rows_.by_row;
    list.has_levels = found.args.test.rules.flagged_levels != 0;
    list.home_image = rows_.home_image;
    return totals;
  }

  /// Queues the same again, for a search that is queued. It does not allocate.
  search::CompactRows const& write_again(Call const& call, Found const& found) {
    rows_.args = found.args;
    rows_.output = found.output;
    call.run(rows_);
    return rows_;
  }

  /// The entries that fit.
  [[nodiscard]] std::int64_t room() const { return rows_.capacity.packs * compact::pack_size; }

  /// What the last list takes.
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }

 private:
  /// Makes `capacity` suit `needed`, and returns whether it has changed. Loops have a thread for
  /// each tile that fits, so it also shrinks.
  static bool adapt(search::CompactSizes& capacity, search::CompactSizes const& needed,
                    double headroom) {
    bool changed = false;
    auto const suit = [&](std::int64_t& present, std::int64_t size, bool shrinks) {
      auto const wanted = size + static_cast<std::int64_t>(headroom * static_cast<double>(size));
      if (present >= wanted && (!shrinks || present <= 2 * wanted + 16)) return;
      present = with_headroom(wanted);
      changed = true;
    };
    suit(capacity.tiles, needed.tiles, true);
    suit(capacity.packs, needed.packs, false);
    suit(capacity.blocks, needed.blocks, false);
    suit(capacity.segments, needed.segments, false);
    return changed;
  }

  void lay_out(ArrayLayout& layout, search::CompactSizes const& sizes,
               search::CompactRows& rows) const {
    rows.tiles = layout.take<compact::Tile>(sizes.tiles);
    rows.packs = layout.take<compact::Pack>(sizes.packs + compact::spare_packs);
    rows.blocks = layout.take<compact::Block>(sizes.blocks);
    rows.counts = layout.take<std::uint16_t>(sizes.segments * search::tile_size);
    rows.leaders = layout.take<compact::Leaders>(has_leaders_ ? sizes.segments : 0);
  }

  search::CompactRows rows_{};
  bool has_leaders_ = false;
  Buffer memory_{"plesio::compact_list"};
  std::int64_t bytes_ = 0;
};

}  // namespace plesio::detail::engine
