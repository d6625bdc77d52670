// The host's binned search. It stages a tile's culled candidates as arrays, and tests each of the
// tile's particles against a vector of them at a time. Highway compiles this file once for each
// instruction set, and picks one at run time.

#include "simd/cell_search.hpp"

#include <algorithm>
#include <cstdint>

#include "core/append.hpp"
#include "simd/compress_table.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/cell_search.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): that is how Highway repeats.
// It must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, spare_points>;
using Ints = hn::RebindToSigned<Floats>;

constexpr int stage_capacity = 1024;
/// Whole vectors are stored, so arrays reach beyond their last candidate.
constexpr int stage_room = stage_capacity + 2 * spare_points;
constexpr int image_capacity = 64;

int lanes() { return static_cast<int>(hn::Lanes(Floats())); }

/// Stores a whole vector with the lanes of `mask` in front, and returns how many those are. Where
/// the CPU has no instruction for it, Highway 1.0 under GCC would copy its table at every call.
template <class Vector, class Mask, class T>
HWY_INLINE int compress(Vector values, Mask mask, T* to) {
  hn::Rebind<T, Floats> const d;
  if constexpr (HWY_HAVE_SCALABLE || hn::MaxLanes(Floats()) > CompressTable::lanes) {
    return static_cast<int>(hn::CompressStore(values, mask, d, to));
  } else {
    std::uint8_t bits[8]{};
    hn::StoreMaskBits(d, mask, bits);
    auto const sources = hn::SetTableIndices(d, compress_table.sources[bits[0]]);
    hn::StoreU(hn::TableLookupLanes(values, sources), d, to);
    return static_cast<int>(hn::CountTrue(d, mask));
  }
}

struct Stage {
  HWY_ALIGN float x[stage_room];
  HWY_ALIGN float y[stage_room];
  HWY_ALIGN float z[stage_room];
  HWY_ALIGN float norm[stage_room];
  HWY_ALIGN int index[stage_room];
  /// Which of `images` a candidate is met in.
  HWY_ALIGN int image[stage_room];
  Shift images[image_capacity];
  int size = 0;
  int image_count = 0;

  [[nodiscard]] bool is_full() const {
    return size >= stage_capacity || image_count == image_capacity;
  }

  /// Stages what `bounds` admits from the front of `run`, which shrinks, until the stage is full.
  void gather(Job const& job, Run& run, Point const& offset, TileBounds const& bounds) {
    Floats const f;
    Ints const d;
    Point const center = bounds.center();
    Point const half_sides = bounds.half_sides();
    auto const limit = hn::Set(f, TileBounds::limit(job.grid));
    auto const too_low = hn::Set(d, job.halves_by_index() ? center.index - 1 : -1);
    auto const entry = hn::Set(d, image_count);
    images[image_count++] = run.image;
    for (; run.begin < run.end && size < stage_capacity; run.begin += lanes()) {
      hn::Vec<Floats> px;
      hn::Vec<Floats> py;
      hn::Vec<Floats> pz;
      hn::Vec<Floats> bits;
      hn::LoadInterleaved4(f, reinterpret_cast<float const*>(job.other.points + run.begin), px, py,
                           pz, bits);
      px = hn::Add(px, hn::Set(f, offset.x));
      py = hn::Add(py, hn::Set(f, offset.y));
      pz = hn::Add(pz, hn::Set(f, offset.z));
      auto const j = hn::BitCast(d, bits);
      auto const gaps = squares(gap(px, center.x, half_sides.x), gap(py, center.y, half_sides.y),
                                gap(pz, center.z, half_sides.z));
      auto const keep = hn::And(hn::And(hn::Le(gaps, limit), hn::FirstN(f, run.end - run.begin)),
                                hn::RebindMask(f, hn::Gt(j, too_low)));
      compress(px, keep, x + size);
      compress(py, keep, y + size);
      compress(pz, keep, z + size);
      hn::StoreU(entry, d, image + size);
      size += compress(j, hn::RebindMask(d, keep), index + size);
    }
  }

  /// Pads the last vector with candidates that are near nothing, and works out the norms.
  void close() {
    Floats const f;
    hn::StoreU(hn::Set(f, far_point().x), f, x + size);
    hn::StoreU(hn::Zero(f), f, y + size);
    hn::StoreU(hn::Zero(f), f, z + size);
    hn::StoreU(hn::Zero(Ints()), Ints(), index + size);
    for (int n = 0; n < size; n += lanes()) {
      hn::Store(squares(hn::Load(f, x + n), hn::Load(f, y + n), hn::Load(f, z + n)), f, norm + n);
    }
  }

  /// `Probe::excess` of the vector of candidates at `n`.
  [[nodiscard]] hn::Vec<Floats> excess(int n, Probe const& probe) const {
    Floats const f;
    auto sum = hn::Add(hn::Set(f, probe.w), hn::Load(f, norm + n));
    sum = hn::MulAdd(hn::Set(f, probe.z), hn::Load(f, z + n), sum);
    sum = hn::MulAdd(hn::Set(f, probe.y), hn::Load(f, y + n), sum);
    return hn::MulAdd(hn::Set(f, probe.x), hn::Load(f, x + n), sum);
  }

 private:
  static hn::Vec<Floats> gap(hn::Vec<Floats> value, float center, float half_side) {
    Floats const f;
    auto const outside =
        hn::Sub(hn::Abs(hn::Sub(value, hn::Set(f, center))), hn::Set(f, half_side));
    return hn::Max(outside, hn::Zero(f));
  }

  static hn::Vec<Floats> squares(hn::Vec<Floats> a, hn::Vec<Floats> b, hn::Vec<Floats> c) {
    return hn::MulAdd(a, a, hn::MulAdd(b, b, hn::Mul(c, c)));
  }
};

class TileSearch {
 public:
  TileSearch(Job const& job, Pass pass) : job_(job), pass_(pass), table_(job.other.table()) {}

  void search(Tile const& tile) {
    Point const* const own = job_.own.points + tile.first;
    Cell const home = job_.own.bins.cells[own->index];
    TileBounds const bounds = bounds_of(job_, tile);
    band_ = doubt_band(job_, own->index);
    for (int n = 0; n < tile.size; ++n) {
      found_[n] = job_.append ? job_.rows.counts[own[n].index] : 0;
    }
    for (int entry = 0; entry < stencil_size(job_.grid); ++entry) {
      Cell const step = stencil_step(job_.grid, entry);
      for (Run run = stencil_run(job_, table_, home, step); run.begin < run.end;) {
        stage_.gather(job_, run, filter_point(job_.grid, step, 0), bounds);
        if (stage_.is_full()) test_staged(own, tile.size);
      }
    }
    test_staged(own, tile.size);
    for (int n = 0; n < tile.size; ++n) job_.rows.counts[own[n].index] = found_[n];
  }

 private:
  void test_staged(Point const* own, int size) {
    stage_.close();
    // Shifts make each hit a matter of its own, as do rules.
    bool const one_by_one = job_.extra.any || job_.rules.shifts;
    for (int n = 0; n < size; ++n) {
      int const i = own[n].index;
      if (!job_.has_row(i)) continue;
      Probe const probe = probe_of(job_.grid, own[n]);
      if (one_by_one || !extend_if_certain(i, probe, found_[n])) settle(i, probe, found_[n]);
    }
    stage_.size = 0;
    stage_.image_count = 0;
  }

  /// Extends row `i` by the float filter alone, unless that is in doubt about a candidate.
  bool extend_if_certain(int i, Probe const probe, int& found) {
    Floats const f;
    Ints const d;
    auto const self = hn::Set(d, i);
    auto const too_low = hn::Set(d, job_.rules.half ? i : -1);
    auto margin = hn::Set(f, HUGE_VALF);
    bool const fill = pass_ == Pass::fill;
    int hits = 0;
    for (int n = 0, size = stage_.size; n < size; n += lanes()) {
      auto const excess = stage_.excess(n, probe);
      auto const j = hn::Load(d, stage_.index + n);
      auto const hit = hn::And(hn::RebindMask(d, hn::Lt(excess, hn::Zero(f))),
                               hn::AndNot(hn::Eq(j, self), hn::Gt(j, too_low)));
      margin = hn::Min(margin, hn::Abs(excess));
      hits += fill ? compress(j, hit, hits_ + hits) : static_cast<int>(hn::CountTrue(d, hit));
    }
    if (!hn::AllFalse(f, hn::Le(margin, hn::Set(f, band_)))) return false;
    if (fill && job_.rows.has_column(found)) {
      auto const room = lesser<std::int64_t>(hits, job_.rows.capacity - found);
      std::copy_n(hits_, room, job_.rows.indices + job_.rows.at(i, found));
    }
    found += hits;
    return true;
  }

  /// Extends row `i` by deciding about each candidate that passes the filter.
  void settle(int i, Probe const probe, int& found) {
    Floats const f;
    Ints const d;
    int hits = 0;
    for (int n = 0, size = stage_.size; n < size; n += lanes()) {
      auto const excess = stage_.excess(n, probe);
      auto const hit = hn::Le(excess, hn::Set(f, band_));
      compress(excess, hit, excesses_ + hits);
      hits += compress(hn::Iota(d, n), hn::RebindMask(d, hit), hits_ + hits);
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
  int hits_[stage_room];
  float excesses_[stage_room];
  int found_[tile_size];
  Job const& job_;
  Pass pass_;
  CellTable table_;
  float band_ = 0;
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
