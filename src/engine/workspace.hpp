#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/options.hpp>

#include "kokkos/views.hpp"
#include "search/cell_grid.hpp"

namespace plesio::detail {

/// Owns the arrays that sort one set of particles into cells: 76 bytes a particle.
template <class ExecutionSpace>
class Workspace {
 public:
  /// Points `side.bins` at room for its particles.
  void provide_bins(ExecutionSpace const& exec, Side& side) {
    int const size = side.positions.size;
    int const slots = slot_capacity(size);
    side.bins = {slots,
                 reserve(exec, cells_, "plesio::cells", size),
                 reserve(exec, wraps_, "plesio::wraps", size),
                 reserve(exec, slots_, "plesio::slots", size),
                 reserve(exec, ranks_, "plesio::ranks", size),
                 reserve(exec, starts_, "plesio::starts", slots + 1),
                 reserve(exec, owners_, "plesio::owners", slots),
                 reserve(exec, members_, "plesio::members", round_up(size, 4)),
                 nullptr};
  }

  /// Points `side.points` and `side.tiles` at room for its particles.
  void provide_points(ExecutionSpace const& exec, Side& side) {
    side.points = reserve(exec, points_, "plesio::points", side.positions.size + spare_points);
    side.tiles = reserve(exec, tiles_, "plesio::tiles", side.positions.size);
  }

  Geometry* provide_geometries(ExecutionSpace const& exec, int systems) {
    return reserve(exec, geometries_, "plesio::geometries", systems);
  }
  [[nodiscard]] Geometry const* geometries() const { return geometries_.data(); }

 private:
  template <class T>
  using Array = Kokkos::View<T*, typename ExecutionSpace::memory_space>;

  Array<Cell> cells_;
  Array<Shift> wraps_;
  Array<int> slots_;
  Array<int> ranks_;
  Array<int> starts_;
  Array<int> owners_;
  Array<int> members_;
  Array<Point> points_;
  Array<Tile> tiles_;
  Array<Geometry> geometries_;
};

}  // namespace plesio::detail
