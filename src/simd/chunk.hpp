// The candidates of some blocks, and the rows of a tile, as arrays.

#include "search/tile_frame.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

using search::chunk_blocks;
using search::tile_size;

/// Positions are measured from the tile's center.
struct Chunk {
  static constexpr int capacity = chunk_blocks * block_size;

  alignas(64) float x[capacity];
  alignas(64) float y[capacity];
  alignas(64) float z[capacity];
  /// The squared norm, less the squared radius if cutoffs depend on that.
  alignas(64) float norm[capacity];
  /// The radius or the kind.
  alignas(64) float size[capacity];
  /// Per block, a mask for each row.
  alignas(64) Mask masks[chunk_blocks][tile_size];
  search::Block blocks[chunk_blocks];
  /// The candidates of each block that are to be tested. `add` leaves them to its caller.
  Mask present[chunk_blocks];
  /// Per block, the least and the greatest x of those.
  alignas(64) float lowest_x[chunk_blocks]{};
  alignas(64) float highest_x[chunk_blocks]{};
  int count = 0;

  /// Adds the block of `run` that starts at point `first`. `radius_unit` turns `Point::size` into a
  /// radius, and is 0 if cutoffs do not depend on radii.
  void add(search::CellGrid const& grid, search::Run const& run, int first, float radius_unit) {
    int const length = min(run.points.end - first, +block_size);
    int const start = count * block_size;
    blocks[count] = {first, run.image};
    FloatVector lowest = splat(HUGE_VALF);
    FloatVector highest = splat(-HUGE_VALF);
    auto const* const points = reinterpret_cast<float const*>(grid.points + first);
    FloatVector const dx = splat(run.offset[0]);
    FloatVector const dy = splat(run.offset[1]);
    FloatVector const dz = splat(run.offset[2]);
    for (int k = 0; k < length; k += lanes) {
      FloatVector px;
      FloatVector py;
      FloatVector pz;
      FloatVector extent;
      hn::LoadInterleaved4(Floats(), points + std::ptrdiff_t{4} * k, px, py, pz, extent);
      // What lies beyond the last point may be denormal, which some CPUs take long over.
      auto const real = hn::FirstN(Floats(), length - k);
      px = hn::Add(hn::IfThenElseZero(real, px), dx);
      py = hn::Add(hn::IfThenElseZero(real, py), dy);
      pz = hn::Add(hn::IfThenElseZero(real, pz), dz);
      FloatVector squared = hn::MulAdd(px, px, hn::MulAdd(py, py, hn::Mul(pz, pz)));
      if (radius_unit > 0) {
        extent = hn::Mul(hn::IfThenElseZero(real, extent), splat(radius_unit));
        squared = hn::NegMulAdd(extent, extent, squared);
      }
      store(px, x + start + k);
      store(py, y + start + k);
      store(pz, z + start + k);
      store(squared, norm + start + k);
      store(extent, size + start + k);
      lowest = hn::Min(lowest, hn::IfThenElse(real, px, lowest));
      highest = hn::Max(highest, hn::IfThenElse(real, px, highest));
    }
    lowest_x[count] = hn::GetLane(hn::MinOfLanes(Floats(), lowest));
    highest_x[count++] = hn::GetLane(hn::MaxOfLanes(Floats(), highest));
  }
};

/// The last row is repeated to fill the arrays.
struct TileRows {
  alignas(64) float x[tile_size];
  alignas(64) float y[tile_size];
  alignas(64) float z[tile_size];
  /// `Point::size`.
  alignas(64) float size[tile_size];
  alignas(64) int points[tile_size];
  alignas(64) int indices[tile_size];
  int count;

  void load(search::CellGrid const& grid, search::Tile const& tile, Mask rows,
            search::Floats3 const& center) {
    count = count_bits(rows);
    int point = 0;
    for (int n = 0, end = round_up(count, lanes); n < end; ++n, rows &= rows - 1) {
      if (rows != 0) point = tile.first + lowest_bit(rows);
      search::Point const p = grid.points[point];
      x[n] = p.x - center[0];
      y[n] = p.y - center[1];
      z[n] = p.z - center[2];
      size[n] = p.size;
      points[n] = point;
      indices[n] = grid.indices[point];
    }
  }
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
