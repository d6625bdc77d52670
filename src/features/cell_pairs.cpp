#include <Kokkos_Core.hpp>

#include <plesio/cell_pairs.hpp>

#include "engine/list/buffer_list.hpp"
#include "engine/loops/float_lengths.hpp"
#include "engine/loops/loop_source.hpp"
#include "features/cell_sorter.hpp"
#include "geometry/image_table.hpp"
#include "geometry/wrapping.hpp"
#include "spaces/spaces.hpp"
#include "spaces/stream.hpp"

namespace plesio {
namespace detail {
namespace {

struct CopyPosition {
  Positions positions;
  Vector* copies;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    copies[i] = positions(static_cast<int>(i));
  }
};

/// Its sum has the larger of each two.
struct Extent {
  double largest;
  bool is_wrapped;

  KOKKOS_FUNCTION Extent& operator+=(Extent const& more) {
    return *this = {max(largest, more.largest), is_wrapped || more.is_wrapped};
  }
};

struct WrapMembers : spaces::SumOf<Extent> {
  Positions positions;
  geometry::Grid grid;
  Vector origin;
  geometry::Wrapping wrapping;
  int cells;
  Triple<int> const* coordinates;
  int const* permutation;
  CellPoint* points;

  KOKKOS_FUNCTION void operator()(std::int64_t p, Extent& extent) const {
    int const i = permutation[p];
    geometry::Place const place = geometry::locate(grid, origin, positions(i));
    points[p] = {wrapping.wrap(positions(i), place.image_flags), i,
                 first_cell_from(coordinates, cells, place.cell)};
    extent += {wrapping.extent(positions(i), place.image_flags), place.image_flags != Shift{}};
  }
};

template <class ExecutionSpace>
class CellSource final : public engine::LoopSource {
 public:
  CellSource(ExecutionSpace const& exec, bool mixed, search::Input const& input,
             PairOptions const& options)
      : LoopSource(spaces::context_of(exec), mixed), engine_(make_engine(exec, options)) {
    search::check_input(input, engine_.options());
    engine::Call const call = engine_.begin_call(context(), false);
    call.run(clearing(call));
    rows().listed.cutoffs = engine_.loop_cutoffs().describe(call, input, options.strict, true);
    read_checked_report(call, input);
    rules::Division const division = engine_.divide(context(), input);
    if (mixed) engine::check_floats_hold(division.largest_cutoff);
    if (division.is_even || !try_to_list(exec, input, options))
      sort(exec, input, division.largest_cutoff, options.kernels);
    wait_for(exec);
  }

 private:
  static engine::Engine make_engine(ExecutionSpace const& exec, PairOptions const& given) {
    Options options;
    options.shifts = true;
    options.algorithm = Algorithm::binned;
    options.kernels = given.kernels;
    return {spaces::SpaceStream<ExecutionSpace>(exec), options};
  }

  Vector const* copy(ExecutionSpace const& exec, Positions const& positions) {
    auto* const copies = positions_.reserve<Vector>(*context().allocator, positions.size);
    spaces::for_each("plesio::cell_pairs::copy", exec, positions.size,
                     CopyPosition{positions, copies});
    return copies;
  }

  bool try_to_list(ExecutionSpace const& exec, search::Input const& input,
                   PairOptions const& options) try {
    // Its workspace goes with it.
    make_engine(exec, options).search(context(), list_, input, engine_.options(), std::nullopt);
    Columns own = input.particles;
    own.positions = {copy(exec, own.positions), 3, 1, own.positions.size};
    take_list(engine_.backend(), list_.snapshot(),
              search::Input{nullptr, own, input.box, {}, input.rules});
    return true;
  } catch (OutOfMemory const&) {
    return false;
  }

  void sort(ExecutionSpace const& exec, search::Input const& input, double largest,
            Kernels kernels) {
    Positions const& positions = input.particles.positions;
    // Where no cutoff makes a pair, any cells will do.
    Box const box = largest > 0 ? input.box : Box();
    double const width = largest > 0 ? largest : geometry::largest_length / 2;
    geometry::Wrapping const wrapping(box);
    geometry::Grid const grid =
        geometry::checked_geometry(box, positions.size, {width, width, true, false}).grid;
    Vector origin{};
    {
      features::CellSorter<ExecutionSpace> sorter(exec, kernels);
      sorter.sort(positions, grid, nullptr, true);
      cells_ = sorter.cells();
      if (positions.size > 0) origin = sorter.read_geometry().origin;
    }
    auto* const points = points_.reserve<CellPoint>(*context().allocator, positions.size);
    int const count = cells_.coordinates.extent_int(0);
    WrapMembers const wrap{{},
                           positions,
                           grid,
                           origin,
                           wrapping,
                           count,
                           cells_.coordinates.data(),
                           cells_.permutation.data(),
                           points};
    auto const [extent, is_wrapped] =
        spaces::reduce("plesio::cell_pairs::wrap", exec, positions.size, wrap);
    cells_.permutation = {};

    rows().store = LoopRows::Store::cells;
    rows().rows = input.particles.owned;
    rows().particles = positions.size;
    rows().cells = {
        positions.size,
        input.particles.owned,
        points,
        count,
        cells_.offsets.data(),
        cells_.coordinates.data(),
        grid.divisions,
        largest > 0 ? grid.stencil_radius : Triple<int>{},
        {},
        rows().listed.cutoffs,
        largest,
        borderline_width(largest, 2 * extent + geometry::ImageTable(grid).extent(wrapping.lengths)),
        is_wrapped ? copy(exec, positions) : nullptr,
        wrapping};
    for (int a = 0; a < 3; ++a)
      rows().cells.cell_periods[a] = combine(grid.periods[a], wrapping.periods);
  }

  engine::Engine engine_;
  Buffer positions_{"plesio::cell_positions"};
  Buffer points_{"plesio::cell_points"};
  CellStorage<typename ExecutionSpace::memory_space> cells_;
  engine::BufferList list_{*context().allocator};
};

}  // namespace
}  // namespace detail

template <class ExecutionSpace, class Scalar>
void CellPairs<ExecutionSpace, Scalar>::sort(detail::Columns const& particles, Box const& box,
                                             Rules const& rules, PairOptions const& options) {
  detail::spaces::Region const region("plesio::cell_pairs");
  if (options.half) throw InvalidInput("CellPairs keeps no list, so it cannot be half");
  if (particles.active.given() || options.nearest != 0 || !rules.excluded_groups.empty() ||
      (rules.exclude_intra | rules.exclude_inter) != 0 || rules.special != Rules().special) {
    throw InvalidInput(
        "CellPairs takes cutoffs and excluded types, but not the nearest, no active particles and "
        "no rules about groups, molecules or special partners: apply those in your function, or "
        "use a VerletList");
  }
  storage_.source = std::make_shared<detail::CellSource<ExecutionSpace>>(
      storage_.exec, std::is_same_v<Scalar, float>,
      detail::search::Input{nullptr, particles, box, {}, rules}, options);
}

#define PLESIO_INSTANTIATE(Space)          \
  template class CellPairs<Space, double>; \
  template class CellPairs<Space, float>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
