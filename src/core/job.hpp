#pragma once

#include <plesio/detail/positions.hpp>

#include "core/cell_table.hpp"
#include "core/grid.hpp"
#include "core/pair_rules.hpp"
#include "core/rows.hpp"

namespace plesio::detail {

/// A particle for the float filter: its position relative to a cell's center, and its index.
struct alignas(16) Point {
  float x;
  float y;
  float z;
  int index;
};

/// The most particles that are searched for together: one per lane of a warp.
inline constexpr int tile_size = 32;

/// Up to `tile_size` consecutive points of one cell.
struct alignas(8) Tile {
  int first;
  int size;
};

/// Everything that the kernels of a build read and write. It holds no Kokkos type, so that portable
/// and native kernels share it and the functions that work on it.
struct Job {
  Positions positions;
  Grid grid;
  Bins bins;
  Point* points;  ///< Ordered by slot, and by index within a slot.
  Tile* tiles;
  PairRules rules;
  Rows rows;
};

/// Records where particle `i` lies.
PLESIO_FUNCTION void locate_particle(Job const& job, int i, Survey& survey) {
  Place const place = locate(job.grid, job.positions(i));
  job.bins.cells[i] = place.cell;
  job.bins.wraps[i] = place.wraps;
  survey.include(i, place);
}

/// Lists particle `i` among its cell's members, once the counts have been scanned.
PLESIO_FUNCTION void scatter_particle(Bins const& bins, int i) {
  bins.members[bins.starts[bins.slots[i]] + bins.ranks[i]] = i;
}

/// A displacement given in cells, in the units of the float filter.
template <class Scalar>
PLESIO_FUNCTION Point filter_point(Grid const& grid, Triple<Scalar> const& cells, int index) {
  Vector const v = combine(cells, grid.edges);
  return {static_cast<float>(v[0]), static_cast<float>(v[1]), static_cast<float>(v[2]), index};
}

PLESIO_FUNCTION Point point_of(Job const& job, int i) {
  return filter_point(job.grid, locate(job.grid, job.positions(i)).within, i);
}

/// The tile that starts at point `p` of a cell with the points [begin, end); empty if none does.
PLESIO_FUNCTION Tile tile_at(int p, int begin, int end) {
  return {p, (p - begin) % tile_size == 0 ? lesser(tile_size, end - p) : 0};
}

}  // namespace plesio::detail
