#pragma once

// The warp's version of `TileFrame::of`.

#include <climits>

#include "cuda/search/mask_chunk.cuh"
#include "cuda/search/tile_plan.hpp"

namespace plesio::detail::cuda {

__device__ inline Point from_center(Point const& p, search::Floats3 const& center) {
  return {p.x - center[0], p.y - center[1], p.z - center[2], p.size};
}

/// Plans so many `tiles` at once, each with a *team* of lanes.
template <int tiles>
class TilePlanner {
 public:
  /// Only `count` tiles from `first` on exist.
  __device__ TilePlanner(search::SearchArgs const& args, int first, int count)
      : args_(args), grid_(args.i_grid), tile_(grid_.tiles[first + min(team(), count - 1)]) {}

  /// `plans` is in shared memory.
  __device__ void plan(TilePlan* plans) const {
    int const any = grid_.indices[tile_.first];
    int const system = grid_.geometries.system_of(any);
    geometry::Geometry const& geometry = grid_.geometries.all[system];
    Vector const position = grid_.positions(any);
    Extent const extent = measure(geometry);
    search::Floats3 const center = extent.bounds.center(geometry);
    search::TileFrame const frame{&geometry,
                                  {geometry, squared_radius(extent.rows, center), position},
                                  {geometry, system, geometry.locate(position).cell, extent.bounds,
                                   center, extent.lowest_index}};
    __syncwarp();
    if (member() == 0) plans[team()] = {frame, tile_.first, extent.rows, TilePlan::not_stored};
    __syncwarp();
  }

 private:
  struct Extent {
    search::TileBounds bounds;
    int lowest_index;
    Mask rows;
  };

  static constexpr int team_size = warp_size / tiles;

  __device__ static int team() { return lane_index() / team_size; }
  __device__ static int member() { return lane_index() % team_size; }

  /// Calls `visit(n, point)` for the lane's share of the tile. Some points come more than once.
  template <class Visit>
  __device__ void for_each_point(Visit const& visit) const {
#pragma unroll
    for (int first = 0; first < search::tile_size; first += team_size) {
      int const n = min(first + member(), tile_.size - 1);
      visit(n, load_point(grid_, tile_.first + n));
    }
  }

  /// Calls `merge(other)` until each member has heard from all. `other(value)` is a partner's.
  template <class Merge>
  __device__ static void within_team(Merge const& merge) {
#pragma unroll 1
    for (int distance = 1; distance < team_size; distance *= 2) {
      merge([=](auto value) { return __shfl_xor_sync(all_lanes, value, distance); });
    }
  }

  [[nodiscard]] __device__ Extent measure(geometry::Geometry const& geometry) const {
    Extent own{{{HUGE_VALF, HUGE_VALF, HUGE_VALF}, {-HUGE_VALF, -HUGE_VALF, -HUGE_VALF}}, INT_MAX};
    search::Floats3& low = own.bounds.low;
    search::Floats3& high = own.bounds.high;
    for_each_point([&](int n, Point const& point) {
      int const particle = __ldg(grid_.indices + tile_.first + n);
      bool const has_row = args_.test.has_row(particle);
      own.rows |= static_cast<Mask>(has_row) << n;
      own.lowest_index = min(own.lowest_index, has_row ? particle : INT_MAX);
#pragma unroll
      for (int a = 0; a < 3; ++a) {
        float const cells = search::in_cells(geometry, point, a);
        low[a] = has_row ? fminf(low[a], cells) : low[a];
        high[a] = has_row ? fmaxf(high[a], cells) : high[a];
      }
    });
    within_team([&](auto const& other) {
      own.rows |= other(own.rows);
      own.lowest_index = min(own.lowest_index, other(own.lowest_index));
#pragma unroll
      for (int a = 0; a < 3; ++a) {
        low[a] = fminf(low[a], other(low[a]));
        high[a] = fmaxf(high[a], other(high[a]));
      }
    });
    if (own.rows == 0) own.bounds = {};
    return own;
  }

  [[nodiscard]] __device__ float squared_radius(Mask rows, search::Floats3 const& center) const {
    float most = 0;
    for_each_point([&](int n, Point const& point) {
      Point const p = from_center(point, center);
      most = fmaxf(most, (rows >> n & 1U) != 0 ? search::squared_norm(p.x, p.y, p.z) : 0);
    });
    within_team([&](auto const& other) { most = fmaxf(most, other(most)); });
    return most;
  }

  search::SearchArgs const& args_;
  search::CellGrid const& grid_;
  search::Tile tile_;
};

}  // namespace plesio::detail::cuda
