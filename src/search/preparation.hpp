#pragma once

#include <cstdint>

#include <plesio/detail/input/erased.hpp>
#include <plesio/detail/list/listed_rows.hpp>

#include "search/binning.hpp"

namespace plesio::detail::search {

/// The first step of a build, or of each further grid. It does those parts that are not null.
struct Preparation {
  Gate gate;

  /// These two are cleared.
  Report* report;
  int* counts;
  int rows;

  /// This is cleared, and given `range`.
  GridStats* stats;
  CellRange range;
  /// So many are cleared.
  int* starts;
  int start_count;

  /// Gets `geometry` with its origin, or for each of `systems` one that suits `search`.
  Geometry* geometries;
  Geometry geometry;
  Systems systems;
  geometry::Search search;
  /// All particles, which give every grid the same origin. None for a `CellList`.
  Positions origin_samples;
  /// Learns of the first system whose geometry is not usable.
  Report* errors;
  /// With more `Report::image_work` than this, the build is deferred.
  double work_limit;
  /// Those of the particles are dropped, in a box with these duals.
  Anchors anchors;
  Basis duals;

  /// Makes it clear what the binning of one grid counts in.
  void clear_for(BinArgs const& binning) {
    stats = binning.grid.stats;
    starts = binning.grid.starts;
    start_count = starts != nullptr ? binning.input.limits.bins() + 1 : 0;
  }

  [[nodiscard]] PLESIO_FUNCTION int items() const {
    return max(max(rows, start_count), max(anchored(), 1));
  }
  [[nodiscard]] PLESIO_FUNCTION int anchored() const {
    return anchors.of[1] != nullptr ? origin_samples.size : 0;
  }

  /// Does one of the `items`. The geometries of a batch have a kernel of their own, since their
  /// code would take many registers from all threads.
  PLESIO_FUNCTION void operator()(std::int64_t n) const {
    if (gate.is_closed()) return;
    if (n < rows) counts[n] = 0;
    if (n < start_count) starts[n] = 0;
    if (n < anchored()) anchors.of[1][n] = ImageFinder::fractions(origin_samples(n), duals);
    if (n > 0) return;
    if (anchors.any_far != nullptr) *anchors.any_far = 0;
    if (report != nullptr) *report = {};
    if (stats != nullptr) {
      *stats = {};
      stats->range = range;
    }
    if (geometries == nullptr || systems.given()) return;
    *geometries = geometry;
    geometries->origin = origin_for(geometry.grid, origin_samples, 0, origin_samples.size);
  }
};

}  // namespace plesio::detail::search
