#include <Kokkos_Core.hpp>

#include <plesio/cell_pairs.hpp>
#include <plesio/detail/loops/describe_cutoffs.hpp>

#include "features/cell_sorter.hpp"
#include "features/pair_checks.hpp"
#include "geometry/image_table.hpp"
#include "geometry/wrapping.hpp"
#include "portable/largest.hpp"
#include "spaces/region.hpp"
#include "spaces/spaces.hpp"

namespace plesio {
namespace detail {
namespace {

/// Writes a point, and returns the largest extent.
struct WrapMembers : portable::Largest {
  Positions positions;
  geometry::Grid grid;
  Vector origin;
  geometry::Wrapping wrapping;
  int cells;
  Triple<int> const* coordinates;
  int const* permutation;
  CellPoint* points;

  KOKKOS_FUNCTION void operator()(std::int64_t p, double& extent) const {
    int const i = permutation[p];
    Vector const x = positions(i);
    geometry::Place const place = geometry::locate(grid, origin, x);
    points[p] = {wrapping.wrap(x, place.image_flags), i,
                 first_cell_from(coordinates, cells, place.cell)};
    extent = max(extent, wrapping.extent(x, place.image_flags));
  }
};

/// Returns the cells and their origin. The sorter's memory is free again afterwards.
template <class ExecutionSpace>
auto find_cells(ExecutionSpace const& exec, Positions const& positions, geometry::Grid const& grid,
                Kernels kernels) {
  features::CellSorter<ExecutionSpace> sorter(exec, kernels);
  sorter.sort(positions, grid, nullptr, true);
  return std::pair(sorter.cells(), positions.size > 0 ? sorter.read_geometry().origin : Vector{});
}

}  // namespace
}  // namespace detail

template <class ExecutionSpace, class Scalar>
void CellPairs<ExecutionSpace, Scalar>::sort(detail::Columns const& particles, Box const& box,
                                             Rules const& rules, PairOptions const& options) {
  using namespace detail;
  spaces::Region const region("plesio::cell_pairs");
  ExecutionSpace const& exec = storage_.exec;
  features::check_for_cells(particles, rules);
  geometry::check_plane(particles.positions, box);
  auto const [cutoffs, largest, sizes] =
      describe_cutoffs(exec, nullptr, particles, rules, options.strict);
  Positions const& positions = particles.positions;
  auto const wrapping = geometry::Wrapping::of(box);
  // Where no cutoff makes a pair, any cells will do.
  double const width = largest > 0 ? largest : max(geometry::length(wrapping.lengths), 1.0);
  geometry::Grid const grid =
      geometry::checked_geometry(box, positions.size, {width, width, true, false}).grid;
  auto [cells, origin] = find_cells(exec, positions, grid, options.kernels);

  Buffer memory("plesio::cell_points");
  auto* const points = memory.reserve<CellPoint>(spaces::SpaceAllocator(exec), positions.size);
  int const count = cells.coordinates.extent_int(0);
  double const extent = spaces::reduce("plesio::cell_pairs::wrap", exec, positions.size,
                                       WrapMembers{{},
                                                   positions,
                                                   grid,
                                                   origin,
                                                   wrapping,
                                                   count,
                                                   cells.coordinates.data(),
                                                   cells.permutation.data(),
                                                   points});
  cells.permutation = {};

  auto& rows = storage_.rows;
  rows = {
      positions.size,
      particles.owned,
      points,
      count,
      cells.offsets.data(),
      cells.coordinates.data(),
      grid.divisions,
      largest > 0 ? grid.stencil_radius : Triple<int>{},
      {},
      cutoffs,
      largest,
      borderline_width(largest, 2 * extent + geometry::ImageTable(grid).extent(wrapping.lengths)),
      positions,
      wrapping.periods,
      {}};
  auto const duals = geometry::given_lattice(box).duals;
  for (int a = 0; a < 3; ++a) {
    if (!box.is_periodic(a)) continue;
    rows.cell_periods[a] = combine(grid.periods[a], wrapping.periods);
    rows.duals[a] = duals[a];
  }
  memory_.insert(memory_.end(), {sizes, memory.owner(), std::make_shared<decltype(cells)>(cells)});
  storage_.particles = particles.owned;
}

#define PLESIO_INSTANTIATE(Space)          \
  template class CellPairs<Space, double>; \
  template class CellPairs<Space, float>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
