// The host's binned search. It stages a tile's culled candidates as arrays, and tests each of the
// tile's particles against a vector of them at a time. Highway compiles this file once for each
// instruction set, and picks one at run time.

#include "simd/cell_search.hpp"

#include <algorithm>
#include <cstdint>

#include "search/row_writer.hpp"
#include "simd/compress_table.hpp"
#include "simd/stencil_walk.hpp"

// Vectors whose size is not known at compile time cannot be members of a class.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/cell_search.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): that is how Highway repeats.
// It must come first.
#include <hwy/highway.h>

#include "simd/hit_masks.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {
namespace {

class TileSearch {
 public:
  TileSearch(Job const& job, Pass pass) : job_(job), pass_(pass), walk_(job) {}

  void search(Tile const& tile) {
    Point const* const own = job_.own.points + tile.first;
    TileBounds const bounds = bounds_of(job_, tile);
    band_ = doubt_band(job_, own->index);
    for (int n = 0; n < tile.size; ++n) {
      found_[n] = job_.append ? job_.rows.counts[own[n].index] : 0;
    }
    self_ = -tile_size;
    auto const stage = [&](int begin, int end, Shift const& image, Point const& offset) {
      while (begin < end) {
        begin = stage_.gather(job_, begin, end, image, offset, bounds);
        if (stage_.is_full()) test_staged(own, tile.size);
      }
    };
    walk_.around(job_.own.bins.cells[own->index],
                 [&](int begin, int end, Shift const& image, Point const& offset, bool is_home) {
                   if (is_home && !job_.has_two_sets()) {
                     stage(begin, tile.first, image, offset);
                     begin = tile.first;
                     self_ = stage_.size;
                   }
                   stage(begin, end, image, offset);
                 });
    test_staged(own, tile.size);
    for (int n = 0; n < tile.size; ++n) job_.rows.counts[own[n].index] = found_[n];
  }

 private:
  void test_staged(Point const* own, int size) {
    stage_.close();
    // Shifts make each hit a matter of its own, as do rules.
    if (job_.extra.any || job_.rules.shifts) {
      for (int n = 0; n < size; ++n) {
        if (job_.has_row(own[n].index)) settle(own[n], found_[n]);
      }
    } else {
      for (int first = 0; first < size; first += HitMasks::rows) {
        extend_rows(own, first, min(size - first, +HitMasks::rows));
      }
    }
    self_ -= stage_.size;
    stage_.size = 0;
    stage_.image_count = 0;
  }

  /// Extends `count` rows by the float filter alone, unless that is in doubt about a candidate.
  void extend_rows(Point const* own, int first, int count) {
    unsigned const doubts =
        job_.rules.half ? masks_.filter<true>(stage_, job_.grid, band_, own + first, count)
                        : masks_.filter<false>(stage_, job_.grid, band_, own + first, count);
    for (int n = 0; n < count; ++n) {
      int& found = found_[first + n];
      if ((doubts >> n & 1U) != 0) {
        settle(own[first + n], found);
        continue;
      }
      int const self = self_ + first + n;
      if (self >= 0 && self < stage_.size) masks_.clear(n, self);
      if (pass_ == Pass::count) {
        found += masks_.count(n, stage_);
        continue;
      }
      int const hits = masks_.expand(n, stage_, hits_);
      if (job_.rows.has_column(found)) {
        auto const room = min<std::int64_t>(hits, job_.rows.capacity - found);
        std::copy_n(hits_, room, job_.rows.indices + job_.rows.at(own[first + n].index, found));
      }
      found += hits;
    }
  }

  /// Extends the row of `own` by deciding about each candidate that passes the filter.
  void settle(Point const& own, int& found) {
    int const i = own.index;
    Probe const probe = probe_of(job_.grid, own);
    Floats const f;
    Ints const d;
    int hits = 0;
    for (int n = 0, size = stage_.size; n < size; n += lanes()) {
      auto const excess = stage_.excess(n, probe);
      Compressor const compress(bits_of(f, hn::Le(excess, hn::Set(f, band_))));
      compress(excess, excesses_ + hits);
      compress(hn::Iota(d, n), hits_ + hits);
      hits += compress.count();
    }
    for (int n = 0; n < hits; ++n) {
      int const j = stage_.index[hits_[n]];
      Shift const& image = stage_.images[stage_.image[hits_[n]]];
      found = job_.extra.any
                  ? append_if_judged(job_, pass_, i, found, j, image, excesses_[n], band_)
                  : append_if_near(job_, pass_, i, found, j, image, excesses_[n] < -band_);
    }
  }

  Stage stage_;
  HitMasks masks_;
  int hits_[stage_room];
  float excesses_[stage_room];
  int found_[tile_size];
  Job const& job_;
  Pass pass_;
  StencilWalk walk_;
  float band_ = 0;
  /// Where the tile's own particles are staged. They follow each other, since none is culled.
  int self_ = 0;
};

void search_some_tiles(Job const& all, Pass pass, int first, int last) {
  Job job = all;
  TileSearch search(job, pass);
  for (int n = first; n < last; ++n) {
    Tile const tile = with_rows(job, job.own.tiles[n]);
    if (tile.size == 0) continue;
    if (job.systems.given()) job.focus(tile);
    search.search(tile);
  }
}

}  // namespace
}  // namespace plesio::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail {

HWY_EXPORT(search_some_tiles);

void search_tiles(Job const& job, Pass pass, int first, int last) {
  HWY_DYNAMIC_DISPATCH(search_some_tiles)(job, pass, first, last);
}

}  // namespace plesio::detail
#endif
