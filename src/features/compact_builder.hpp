#pragma once

// Owns the entries of a compact list, and writes them from the masks of a search.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "engine/engine.hpp"
#include "portable/compact_list.hpp"
#include "spaces/stream.hpp"

#ifdef PLESIO_NATIVE_SIMD
#include "simd/compact_kernels.hpp"
#endif

namespace plesio::detail::features {

template <class ExecutionSpace>
class CompactBuilder {
 public:
  /// With `simd`, the list is for the SIMD kernels.
  CompactBuilder(ExecutionSpace const& exec, bool simd)
      : exec_(exec), context_(spaces::context_of(exec)), simd_(simd) {}

  /// Sets the members of `list` that describe its tiles and entries.
  template <class Scalar>
  void build(engine::FoundMasks const& found, geometry::ImageTable const& images,
             compact::SimdList<Scalar>& list) {
    int const particles = found.args.test.j_set.positions.size;
    int const tiles = found.searched ? context_.stream->read(found.args.i_grid.stats).tiles
                                     : divide_up(particles, +search::tile_size);
    search::CompactRows const rows = lay_out(found, tiles, images.number_of({}));
    std::int64_t const threads = std::int64_t{tiles} * search::tile_size;
    spaces::for_each("plesio::compact::blocks", exec_, threads,
                     portable::WriteBlocks{rows, images});
    write_packs(rows, tiles);
    list.has_levels = found.args.test.rules.flagged_levels != 0;
    if (list.has_levels) {
      spaces::for_each("plesio::compact::flag", exec_, threads, portable::FlagPacks{rows});
    }
    list.tile_count = tiles;
    list.segment_blocks = rows.segment_blocks;
    list.tiles = rows.tiles;
    list.blocks = rows.blocks;
    list.counts = rows.counts;
    list.packs = rows.packs;
    list.by_row = rows.by_row;
    list.home_image = rows.home_image;
    list.leaders = rows.leaders;
#ifdef PLESIO_NATIVE_SIMD
    if (simd_) list.kernels = simd::pair_kernels<Scalar>();
#endif
  }

  /// What the last list takes, and what is held for it.
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  [[nodiscard]] std::int64_t held_bytes() const { return tiles_.bytes() + entries_.bytes(); }

 private:
  search::CompactRows lay_out(engine::FoundMasks const& found, int tiles, int home_image) {
    search::CompactRows rows{};
    rows.args = found.args;
    rows.output = found.output;
    rows.segment_blocks = simd_ ? compact::staged_blocks : compact::most_segment_blocks;
    rows.by_row = simd_;
    rows.home_image = home_image;
    auto* const totals = tiles_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
      rows.tiles = layout.take<compact::Tile>(tiles);
      bytes_ = layout.bytes();
      return layout.take<portable::CompactSizes>(1);
    });
    portable::CompactSizes sizes{};
    context_.stream->copy_to_device(totals, &sizes, sizeof sizes);
    spaces::for_each("plesio::compact::tiles", exec_, tiles,
                     portable::LayOutTiles{rows, found.searched, totals});
    sizes = context_.stream->read(totals);
    bool const has_leaders = simd_ && concurrency(exec_) == 1;
    bytes_ += entries_.reserve_arrays(*context_.allocator, [&](ArrayLayout& layout) {
      rows.packs = layout.take<compact::Pack>(sizes.packs + 1);
      rows.blocks = layout.take<compact::Block>(sizes.blocks);
      rows.counts = layout.take<std::uint16_t>(sizes.segments * search::tile_size);
      rows.leaders = layout.take<compact::Leaders>(has_leaders ? sizes.segments : 0);
      return layout.bytes();
    });
    compact::Pack const empty = 0;
    if (simd_) context_.stream->copy_to_device(rows.packs + sizes.packs, &empty, sizeof empty);
    return rows;
  }

  void write_packs(search::CompactRows const& rows, int tiles) const {
#ifdef PLESIO_NATIVE_SIMD
    if constexpr (runs_on_host<ExecutionSpace>) {
      if (simd_) {
        constexpr int share = 16;
        spaces::in_shares("plesio::simd::packs", exec_, tiles, share,
                          [&](int first, int last) { simd::write_packs(rows, first, last); });
        return;
      }
    }
#endif
    spaces::for_each("plesio::compact::packs", exec_, std::int64_t{tiles} * search::tile_size,
                     portable::WritePacks{rows});
  }

  ExecutionSpace exec_;
  Context context_;
  bool simd_;
  Buffer tiles_{"plesio::compact::tiles"};
  Buffer entries_{"plesio::compact::entries"};
  std::int64_t bytes_ = 0;
};

}  // namespace plesio::detail::features
