#pragma once

// Where the candidates of one tile are, and how far the float filter can be trusted about them.
// Every kernel family walks the same stencil, so all give a row's entries in the same order.

#include <cmath>

#include "search/cell_grid.hpp"

namespace plesio::detail::search {

using Floats3 = Triple<float>;

PLESIO_FUNCTION float squared_norm(float x, float y, float z) { return x * x + y * y + z * z; }

/// How far a point is from the center of its pencil along `axis`, in cells.
PLESIO_FUNCTION float in_cells(Geometry const& geometry, Point const& point, int axis) {
  Floats3 const& dual = geometry.floats.to_cells[axis];
  return point.x * dual[0] + point.y * dual[1] + point.z * dual[2];
}

/// The least and the greatest `in_cells` of a tile's rows.
struct TileBounds {
  Floats3 low;
  Floats3 high;

  /// The middle, as a point. The filter measures from there.
  [[nodiscard]] PLESIO_FUNCTION Floats3 center(Geometry const& geometry) const {
    Vector const v = combine(Floats3{low[0] + high[0], low[1] + high[1], low[2] + high[2]},
                             geometry.floats.edges);
    return {static_cast<float>(v[0] / 2), static_cast<float>(v[1] / 2),
            static_cast<float>(v[2] / 2)};
  }
};

/// The float filter computes a pair's *excess*: its squared distance minus its squared cutoff. This
/// bounds the error of that for one tile. docs/exactness.md derives the numbers.
struct ErrorBound {
  /// The largest distance from the tile's center to a row, plus that to a neighbor.
  float size;
  /// The error that comes from storing positions as floats.
  float position_error;
  /// Set near the edge of the grid's range. Particles beyond it were clamped, so a distance in the
  /// filter may be too short by any amount.
  bool near_edge;

  ErrorBound() = default;

  /// No row is further than the root of `squared_radius` from the center. `position` is any row's.
  PLESIO_FUNCTION ErrorBound(Geometry const& geometry, float squared_radius, Vector const& position)
      : size(1.001F * (2 * std::sqrt(squared_radius) + geometry.floats.cutoff) +
             2 * geometry.floats.error),
        position_error(geometry.floats.error *
                       (2.001F * geometry.floats.cutoff + geometry.floats.error)),
        near_edge(false) {
    for (int k = 0; k < 3; ++k) {
      near_edge |= std::fabs(position[k] - geometry.origin[k]) >=
                   geometry.grid.range - 3 * geometry.floats.unit;
    }
  }

  /// A candidate whose excess is within this margin of zero is *borderline*, for a filter whose
  /// arithmetic is wrong by so many `roundings` of a number of the tile's size.
  [[nodiscard]] PLESIO_FUNCTION float margin(int roundings) const {
    return static_cast<float>(roundings) * geometry::float_roundoff * size * size + position_error;
  }

  /// The margin for plain float arithmetic. Near the edge it makes every candidate borderline.
  [[nodiscard]] PLESIO_FUNCTION float float_margin(bool cutoffs_vary) const {
    return near_edge ? 1e20F : margin(cutoffs_vary ? 40 : 20);
  }
};

/// The candidates that one pencil has for a tile.
struct alignas(16) Run {
  PointRange points;
  /// What takes those points to the tile's center.
  Floats3 offset;
  /// The periodic image in which the stencil meets the pencil.
  Shift image;

  [[nodiscard]] PLESIO_FUNCTION int blocks() const {
    return static_cast<int>(divide_up<unsigned>(points.end - points.begin, block_size));
  }
};

/// The pencils that come within the cutoff of a tile, and the slices of them that do.
class Stencil {
 public:
  Stencil() = default;

  /// `cell` is that of any of the tile's particles. With `CellGrid::highest_indices`, runs leave
  /// out leading points whose indices are all below `lowest_index`.
  PLESIO_FUNCTION Stencil(Geometry const& geometry, int system, Cell const& cell,
                          TileBounds const& bounds, Floats3 const& center, int lowest_index)
      : home_{cell[0] & -geometry::pencil_cells, cell[1], cell[2]},
        center_(center),
        system_(system),
        lowest_index_(lowest_index) {
    geometry::Grid const& grid = geometry.grid;
    for (int a = 0; a < 3; ++a) {
      int const cells = a == 0 ? geometry::pencil_length(grid) : 1;
      int const steps = a == 0 ? slices_per_cell : 1;
      auto const step_at = [&](float from_center) {
        float const step =
            (from_center + 0.5F * static_cast<float>(cells)) * static_cast<float>(steps);
        int const radius = grid.stencil_radius[a];
        int const rounded = floor_to_int(min(max(step, -0x1p30F), 0x1p30F));
        return min(max(rounded, -radius * steps), (cells + radius) * steps - 1);
      };
      first_[a] = step_at(bounds.low[a] - geometry.floats.span[a]);
      extents_[a] = step_at(bounds.high[a] + geometry.floats.span[a]) - first_[a] + 1;
    }
    first_slice_ = first_[0];
    last_slice_ = first_[0] + extents_[0] - 1;
    first_[0] = pencil_number(grid, home_[0] + (first_slice_ >> slice_bits));
    extents_[0] = pencil_number(grid, home_[0] + (last_slice_ >> slice_bits)) - first_[0] + 1;
  }

  [[nodiscard]] PLESIO_FUNCTION Floats3 const& center() const { return center_; }

  /// How many pencils there are along each axis, and in all.
  [[nodiscard]] PLESIO_FUNCTION Triple<int> const& extents() const { return extents_; }
  [[nodiscard]] PLESIO_FUNCTION int size() const { return extents_[0] * extents_[1] * extents_[2]; }

  /// The run of pencil `n`, counted with the first axis fastest.
  [[nodiscard]] PLESIO_FUNCTION Run run(CellGrid const& grid, int n) const {
    unsigned const line = static_cast<unsigned>(n) / extents_[0];
    unsigned const layer = line / extents_[1];
    return run(grid,
               Triple<int>{static_cast<int>(n - line * extents_[0]),
                           static_cast<int>(line - layer * extents_[1]), static_cast<int>(layer)});
  }

  [[nodiscard]] PLESIO_FUNCTION Run run(CellGrid const& grid, Triple<int> const& n) const {
    Geometry const& geometry = grid.geometries.all[system_];
    Cell const step{pencil_start(geometry.grid, first_[0] + n[0]) - home_[0], first_[1] + n[1],
                    first_[2] + n[2]};
    Cell pencil{home_[0] + step[0], home_[1] + step[1], home_[2] + step[2]};
    Run run{};
    run.image = geometry::wrap(geometry.grid, pencil);
    int const before = step[0] * slices_per_cell;
    int const slices = geometry::pencil_length(geometry.grid) * slices_per_cell;
    run.points = grid.points_in(grid.stats->table, pencil, system_, max(first_slice_ - before, 0),
                                min(last_slice_ - before, slices - 1));
    int& begin = run.points.begin;
    while (grid.highest_indices != nullptr && begin < run.points.end &&
           grid.highest_indices[begin / block_size] < lowest_index_) {
      begin = min((begin | (block_size - 1)) + 1, run.points.end);
    }
    Vector const offset = combine(step, geometry.floats.edges);
    for (int k = 0; k < 3; ++k) run.offset[k] = static_cast<float>(offset[k] - center_[k]);
    return run;
  }

 private:
  // Along a periodic first axis, the pencils of all images are numbered in one sequence. The last
  // pencil of each period may be short.

  PLESIO_FUNCTION static int pencil_number(geometry::Grid const& grid, int cell) {
    int const period = grid.divisions[0];
    if (geometry::is_inside(grid, 0, cell)) return cell >> geometry::pencil_bits;
    int const periods = divide_down(cell, period);
    return periods * divide_up(period, +geometry::pencil_cells) +
           ((cell - periods * period) >> geometry::pencil_bits);
  }

  PLESIO_FUNCTION static int pencil_start(geometry::Grid const& grid, int number) {
    int const period = grid.divisions[0];
    if (period == 0) return number * geometry::pencil_cells;
    if (period <= geometry::pencil_cells) return number * period;
    int const per_period = divide_up(period, +geometry::pencil_cells);
    int const periods = divide_down(number, per_period);
    return periods * period + (number - periods * per_period) * geometry::pencil_cells;
  }

  Cell home_;
  Floats3 center_;
  int system_;
  int lowest_index_;
  /// The number of the first pencil along the first axis, and its steps from home along the others.
  Triple<int> first_;
  Triple<int> extents_;
  /// Counted from the start of the home pencil.
  int first_slice_;
  int last_slice_;
};

}  // namespace plesio::detail::search
