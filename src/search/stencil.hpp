#pragma once

// The steps of a binned search that all back ends share: walking the cells around a tile, culling
// their points, and filtering the rest in float.

#include "search/cell_grid.hpp"

namespace plesio::detail {

/// The entry of the home cell itself.
PLESIO_FUNCTION int stencil_center(Grid const& grid) { return stencil_size(grid) / 2; }

/// The cells from home to stencil entry `entry`, x fastest.
PLESIO_FUNCTION Cell stencil_step(Grid const& grid, int entry) {
  int const nx = 2 * grid.reach[0] + 1;
  int const ny = 2 * grid.reach[1] + 1;
  return {entry % nx - grid.reach[0], entry / nx % ny - grid.reach[1],
          entry / nx / ny - grid.reach[2]};
}

/// The same in the usual stencil.
PLESIO_FUNCTION Cell usual_step(int entry) {
  auto const n = static_cast<unsigned>(entry);
  return {static_cast<int>(n % 3) - 1, static_cast<int>(n / 3 % 3) - 1,
          static_cast<int>(n / 9) - 1};
}

/// Whether a grid reaches one cell along each axis.
PLESIO_FUNCTION bool has_usual_stencil(Grid const& grid) { return grid.reach == Cell{1, 1, 1}; }

/// The points of one cell of a stencil.
struct Run {
  int begin;
  int end;
  /// The periodic image in which the stencil meets the cell.
  Shift image;
};

PLESIO_FUNCTION Run stencil_run(Job const& job, CellTable const& table, Cell const& home,
                                Cell const& step) {
  Cell cell{home[0] + step[0], home[1] + step[1], home[2] + step[2]};
  Shift const image = wrap(job.grid, cell);
  int const slot = table.find(job.other.bins, cell, job.system);
  if (slot < 0) return {0, 0, image};
  return {job.other.bins.starts[slot], job.other.bins.starts[slot + 1], image};
}

/// The shift of the pair of `i` and the copy of `j` in `image`, for the positions as given.
PLESIO_FUNCTION Shift pair_shift(Job const& job, int i, int j, Shift const& image) {
  Shift shift{};
  for (int a = 0; a < 3; ++a)
    shift[a] = image[a] + (job.own.bins.wraps[i][a] - job.other.bins.wraps[j][a]);
  return shift;
}

/// `point`, seen from a cell that lies `-offset` from its own.
PLESIO_FUNCTION Point moved(Point const& point, Point const& offset) {
  return {point.x + offset.x, point.y + offset.y, point.z + offset.z, point.index};
}

/// The bounding box of a tile's points, and their lowest index.
class TileBounds {
 public:
  PLESIO_FUNCTION TileBounds(Point const& low, Point const& high)
      : center_{(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2, low.index},
        half_sides_{(high.x - low.x) / 2, (high.y - low.y) / 2, (high.z - low.z) / 2, 0} {}

  /// False if `candidate` is certain to be in none of the tile's rows.
  [[nodiscard]] PLESIO_FUNCTION bool admits(Grid const& grid, bool half,
                                            Point const& candidate) const {
    float const x = gap(candidate.x - center_.x, half_sides_.x);
    float const y = gap(candidate.y - center_.y, half_sides_.y);
    float const z = gap(candidate.z - center_.z, half_sides_.z);
    return (x * x + y * y + z * z <= limit(grid)) & (!half | (candidate.index >= center_.index));
  }

  /// One band is for the points' errors, and one for the rounding of their squared gaps.
  PLESIO_FUNCTION static float limit(Grid const& grid) {
    return grid.cutoff_squared + 2 * grid.band;
  }
  [[nodiscard]] PLESIO_FUNCTION Point const& center() const { return center_; }
  [[nodiscard]] PLESIO_FUNCTION Point const& half_sides() const { return half_sides_; }

 private:
  /// How far `offset` lies outside [-half_side, half_side].
  PLESIO_FUNCTION static float gap(float offset, float half_side) {
#ifdef __CUDA_ARCH__
    return __saturatef(fabsf(offset) - half_side);  // Free, and no filter distance exceeds 1.
#else
    float const outside = std::fabs(offset) - half_side;
    return (outside + std::fabs(outside)) / 2;  // A maximum would compile to a branch.
#endif
  }

  Point center_;
  Point half_sides_;
};

/// `tile` without the particles at its end that have no rows.
PLESIO_FUNCTION Tile with_rows(Job const& job, Tile tile) {
  while (tile.size > 0 && !job.has_row(job.own.points[tile.first + tile.size - 1].index)) {
    --tile.size;
  }
  return tile;
}

PLESIO_FUNCTION TileBounds bounds_of(Job const& job, Tile const& tile) {
  Point low = job.own.points[tile.first];
  Point high = low;
  for (int n = 1; n < tile.size; ++n) {
    Point const p = job.own.points[tile.first + n];
    low = {min(low.x, p.x), min(low.y, p.y), min(low.z, p.z), low.index};
    high = {max(high.x, p.x), max(high.y, p.y), max(high.z, p.z), p.index};
  }
  return {low, high};
}

PLESIO_FUNCTION float squared_norm(Point const& p) { return p.x * p.x + p.y * p.y + p.z * p.z; }

/// Padding among staged candidates, which no band reaches.
PLESIO_FUNCTION Point far_point() { return {1e15F, 0, 0, 0}; }

/// For the tile of particle `i`: candidates whose `excess` is within this of zero must be settled
/// by `within_cutoff`. Near a clamped particle, float distances can be too short by any amount, so
/// that is all of them.
PLESIO_FUNCTION float doubt_band(Job const& job, int i) {
  Grid const& grid = job.grid;
  if (!job.own.census->survey.clamped() && !job.other.census->survey.clamped()) return grid.band;
  Vector const x = job.own.positions(i);
  Vector const origin = job.origin(grid, job.system);
  double farthest = 0;
  for (int k = 0; k < 3; ++k) farthest = max(farthest, std::fabs(x[k] - origin[k]));
  return farthest < grid.range - 2 * grid.unit ? grid.band : 2.0F;
}

/// One particle's side of the float filter.
struct alignas(16) Probe {
  float x;
  float y;
  float z;
  float w;

  /// The squared distance to a candidate minus the squared cutoff, in four operations.
  [[nodiscard]] PLESIO_FUNCTION float excess(float cx, float cy, float cz, float norm) const {
    return x * cx + (y * cy + (z * cz + (w + norm)));
  }
};

PLESIO_FUNCTION Probe probe_of(Grid const& grid, Point const& p) {
  return {-2 * p.x, -2 * p.y, -2 * p.z, squared_norm(p) - grid.cutoff_squared};
}

}  // namespace plesio::detail
