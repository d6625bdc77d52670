#pragma once

// Owns the entries of a compact list, and writes them from the masks of a search.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>
#include <memory>

#include <plesio/detail/loops/cuda/staged_launch.hpp>

#include "engine/engine.hpp"
#include "portable/compact_list.hpp"
#include "spaces/stream.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include "cuda/compact/bricks.hpp"
#include "cuda/compact/staged_launcher.hpp"
#endif
#ifdef PLESIO_NATIVE_SIMD
#include "simd/compact_kernels.hpp"
#endif

namespace plesio::detail::features {

template <class ExecutionSpace>
class CompactBuilder {
 public:
  /// The list is for the kernels of `family`. Bricks get so much `headroom`, as a fraction.
  CompactBuilder(ExecutionSpace const& exec, search::Family family, double headroom)
      : exec_(exec), context_(spaces::context_of(exec)), family_(family), headroom_(headroom) {
#ifdef PLESIO_NATIVE_CUDA
    if constexpr (is_cuda) {
      if (family == search::Family::cuda) {
        launcher_ = std::make_unique<cuda::BrickLauncher>(exec.cuda_device());
      }
    }
#endif
  }

  /// Sets the members of `list` that describe its tiles and entries. Waits, and returns the totals
  /// of the build's report.
  template <class Scalar>
  search::CompactTotals build(engine::FoundMasks const& found, geometry::ImageTable const& images,
                              compact::NativeList<Scalar>& list) {
    rows_.args = found.args;
    rows_.output = found.output;
    rows_.images = images;
    rows_.by_row = family_ == search::Family::simd;
    rows_.segment_blocks = rows_.by_row ? compact::staged_blocks : compact::most_segment_blocks;
    rows_.home_image = images.number_of({});
    list.brick_tiles = 0;
    search::CompactTotals const totals = family_ == search::Family::cuda && found.searched
                                             ? write_bricks(list)
                                             : write_tiles(found.searched);
    ArrayLayout used;
    search::CompactRows unused{};
    lay_out_tiles(used, totals.sizes, unused);
    lay_out_entries(used, totals.sizes, unused);
    bytes_ = used.bytes();

    list.has_levels = has_levels();
    list.tile_count = static_cast<int>(rows_.capacity.tiles);
    list.segment_blocks = rows_.segment_blocks;
    list.tiles = rows_.tiles;
    list.blocks = rows_.blocks;
    list.counts = rows_.counts;
    list.packs = rows_.packs;
    list.by_row = rows_.by_row;
    list.home_image = rows_.home_image;
    list.leaders = rows_.leaders;
#ifdef PLESIO_NATIVE_SIMD
    if (rows_.by_row) list.kernels = simd::pair_kernels<Scalar>();
#endif
    return totals;
  }

  /// Queues the same again, for a list of bricks whose search is queued. Returns what tells the
  /// kernels after it whether the list is complete.
  search::CompactRows const& queue_bricks(engine::FoundMasks const& found,
                                          [[maybe_unused]] int brick_tiles) {
    rows_.args = found.args;
    rows_.output = found.output;
#ifdef PLESIO_NATIVE_CUDA
    if constexpr (is_cuda) {
      cuda::write_bricks(exec_.cuda_device(), *context_.stream, rows_, brick_tiles);
    }
#endif
    flag_packs();
    return rows_;
  }

  /// What the last list takes, and what is held for it.
  [[nodiscard]] std::int64_t bytes() const { return bytes_; }
  [[nodiscard]] std::int64_t held_bytes() const { return tiles_.bytes() + entries_.bytes(); }

 private:
#ifdef PLESIO_NATIVE_CUDA
  static constexpr bool is_cuda = std::is_same_v<ExecutionSpace, Kokkos::Cuda>;
#endif

  [[nodiscard]] bool has_levels() const { return rows_.args.test.rules.flagged_levels != 0; }
  [[nodiscard]] std::int64_t threads() const { return rows_.capacity.tiles * search::tile_size; }
  [[nodiscard]] search::CompactTotals read_totals() const {
    return context_.stream->read(&rows_.totals());
  }

  static void lay_out_tiles(ArrayLayout& layout, search::CompactSizes const& sizes,
                            search::CompactRows& rows) {
    rows.tiles = layout.take<compact::Tile>(sizes.tiles);
  }

  void lay_out_entries(ArrayLayout& layout, search::CompactSizes const& sizes,
                       search::CompactRows& rows) const {
    bool const has_leaders = rows_.by_row && concurrency(exec_) == 1;
    rows.packs = layout.take<compact::Pack>(sizes.packs + 1);
    rows.blocks = layout.take<compact::Block>(sizes.blocks);
    rows.counts = layout.take<std::uint16_t>(sizes.segments * search::tile_size);
    rows.leaders = layout.take<compact::Leaders>(has_leaders ? sizes.segments : 0);
  }

  /// The tiles keep their contents unless their own capacity grows.
  void provide(search::CompactSizes const& capacity) {
    rows_.capacity = {};
    tiles_.reserve_arrays(*context_.allocator,
                          [&](ArrayLayout& layout) { lay_out_tiles(layout, capacity, rows_); });
    entries_.reserve_arrays(*context_.allocator,
                            [&](ArrayLayout& layout) { lay_out_entries(layout, capacity, rows_); });
    rows_.capacity = capacity;
  }

  void flag_packs() const {
    if (!has_levels()) return;
    spaces::for_each("plesio::compact::flag", exec_, threads(), portable::FlagPacks{rows_});
  }

  /// Each tile keeps the blocks of its masks.
  search::CompactTotals write_tiles(bool searched) {
    int const particles = rows_.args.test.j_set.positions.size;
    int const tiles = searched ? context_.stream->read(rows_.args.i_grid.stats).tiles
                               : divide_up(particles, +search::tile_size);
    provide({tiles, 0, 0, 0});
    spaces::for_each("plesio::compact::tiles", exec_, tiles,
                     portable::LayOutTiles{rows_, searched});
    search::CompactTotals totals = read_totals();
    totals.sizes.tiles = tiles;
    provide(totals.sizes);
    if (!searched) return totals;
    spaces::for_each("plesio::compact::blocks", exec_, threads(), portable::WriteBlocks{rows_});
    write_packs(tiles);
    flag_packs();
    context_.stream->wait();
    return totals;
  }

  void write_packs([[maybe_unused]] int tiles) const {
#ifdef PLESIO_NATIVE_SIMD
    if constexpr (runs_on_host<ExecutionSpace>) {
      if (rows_.by_row) {
        rows_.packs[rows_.capacity.packs] = 0;
        constexpr int share = 16;
        spaces::in_shares("plesio::simd::packs", exec_, tiles, share,
                          [&](int first, int last) { simd::write_packs(rows_, first, last); });
        return;
      }
    }
#endif
    spaces::for_each("plesio::compact::packs", exec_, threads(), portable::WritePacks{rows_});
  }

  /// Tries the capacity of the last rebuild, and tries again until the list has its headroom.
  template <class Scalar>
  search::CompactTotals write_bricks([[maybe_unused]] compact::NativeList<Scalar>& list) {
    search::CompactTotals totals{};
#ifdef PLESIO_NATIVE_CUDA
    if constexpr (is_cuda) {
      int const tiles =
          cuda::brick_tiles_for(exec_.cuda_device(), rows_.args.i_grid.positions.size);
      search::CompactSizes capacity = rows_.capacity;
      for (;;) {
        capacity.tiles = round_up<std::int64_t>(capacity.tiles, tiles);
        provide(capacity);
        queue_bricks({true, rows_.args, rows_.output, {}, 0}, tiles);
        totals = read_totals();
        if (!adapt(capacity, totals.sizes)) break;
        search::CompactTotals cleared{};
        cleared.extent_exponent = totals.extent_exponent;
        context_.stream->copy_to_device(&rows_.totals(), &cleared, sizeof cleared);
      }
      // A few bricks with far more blocks than the rest must not cost all of them their occupancy.
      auto const mean = totals.sizes.blocks * tiles / totals.sizes.tiles;
      launcher_->describe(static_cast<int>(capacity.tiles / tiles), tiles,
                          static_cast<int>(min<std::int64_t>(totals.most_shared, 2 * mean + 8)));
      list.brick_tiles = tiles;
      list.launcher = launcher_.get();
    }
#endif
    return totals;
  }

  /// Makes `capacity` suit `needed`, and returns whether it has changed. Loops have a thread for
  /// each tile that fits, so it also shrinks.
  [[nodiscard]] bool adapt(search::CompactSizes& capacity,
                           search::CompactSizes const& needed) const {
    bool changed = false;
    auto const suit = [&](std::int64_t& present, std::int64_t size, bool shrinks) {
      auto const wanted = size + static_cast<std::int64_t>(headroom_ * static_cast<double>(size));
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

  ExecutionSpace exec_;
  Context context_;
  search::Family family_;
  double headroom_;
  /// Of the last rebuild.
  search::CompactRows rows_{};
  Buffer tiles_{"plesio::compact::tiles"};
  Buffer entries_{"plesio::compact::entries"};
  std::int64_t bytes_ = 0;
#ifdef PLESIO_NATIVE_CUDA
  std::unique_ptr<cuda::BrickLauncher> launcher_;
#endif
};

}  // namespace plesio::detail::features
