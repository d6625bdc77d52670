// The search of cells that hold few particles. A tile is then many cutoffs long, and each of its
// rows is near a small part of its runs. So here each thread takes a row, and looks up its own
// runs. It saves the blocks in which it has hits as a record of one row.

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/fill/fill_order.hpp"
#include "cuda/launch/kernels.hpp"
#include "cuda/search/mask_chunk.cuh"

namespace plesio::detail::cuda {
namespace {

using compiled::build_block_size;
using geometry::Cell;
using search::slice_bits;
using search::slices_per_cell;

/// Whether the cells around a sample of the points hold few enough. All warps come to one verdict.
__device__ bool is_sparse(search::CellGrid const& grid) {
  constexpr int most_per_cell = 4;
  search::GridStats const& stats = *grid.stats;
  geometry::Geometry const& geometry = *grid.geometries.all;
  if (stats.table.hashed || stats.points == 0 || stats.crowding > stats.points ||
      geometry.grid.stencil_radius != Triple<int>{1, 1, 1})
    return false;
  auto const first = static_cast<int>(std::int64_t{stats.points} * lane_index() / warp_size);
  geometry::Place const place = grid.locate(grid.indices[first]);
  int const slice = stats.table.slice_of(place);
  constexpr int cells = 4;
  search::PointRange const around = grid.points_in(stats.table, stats.table.pencil_of(place.cell),
                                                   0, slice - cells * slices_per_cell / 2,
                                                   slice + (cells * slices_per_cell / 2 - 1));
  int const spanned = cells * slices_per_cell + (1 << stats.table.shift) - 1;
  int const others = warp_sum(min(around.end - around.begin - 1, 1 << 20));
  return others * slices_per_cell <= most_per_cell * warp_size * spanned;
}

/// What every row reads again and again, in shared memory.
struct alignas(16) Frame {
  Triple<search::Floats3> edges;
  Triple<int> divisions;
  search::BinTable table;
};

/// The way from a row's pencil to a block's, and the block's length. The ways along the three axes
/// and the length, which is the lowest byte, join by a bitwise or.
struct Way {
  unsigned word;

  __device__ static unsigned along(int axis, int cells, int periods) {
    return (axis == 0 ? static_cast<unsigned>(cells) << 24U : (cells & 3U) << (6 + 2 * axis)) |
           (periods & 3U) << (12 + 2 * axis);
  }
  [[nodiscard]] __device__ int length() const { return static_cast<int>(word & 0xFFU); }
  [[nodiscard]] __device__ int cells(int axis) const {
    return axis == 0 ? static_cast<int>(word) >> 24 : two_bits(6 + 2 * axis);
  }
  [[nodiscard]] __device__ Triple<int> periods() const {
    return {two_bits(12), two_bits(14), two_bits(16)};
  }

 private:
  [[nodiscard]] __device__ int two_bits(int lowest) const {
    return static_cast<int>(word << (30 - lowest)) >> 30;
  }
};

/// A thread's blocks in shared memory. Each is its first point with its `Way`, and later with its
/// mask. A row with more takes them in several rounds.
struct Slots {
  static constexpr int size = 20;
  using Memory = uint2[size][build_block_size];

  Memory& memory;

  __device__ uint2& operator[](int n) const { return memory[n][threadIdx.x]; }

  /// Writes all of a record: the first `count` slots, and then empty blocks.
  __device__ void fill(search::RowMasks const& record, int count) const {
#pragma unroll 1
    for (int first = 0; first < record.blocks; first += quad_size) {
      uint2 quad[quad_size]{};
#pragma unroll
      for (int k = 0; k < quad_size; ++k) {
        if (first + k < count) quad[k] = (*this)[first + k];
      }
      *reinterpret_cast<uint4*>(record.firsts + first) = {quad[0].x, quad[1].x, quad[2].x,
                                                          quad[3].x};
      *reinterpret_cast<uint4*>(record.masks + first) = {quad[0].y, quad[1].y, quad[2].y,
                                                         quad[3].y};
    }
  }

  __device__ void append_to(search::RowMasks const& record, int blocks_before, int count) const {
#pragma unroll 1
    for (int n = 0; n < count; ++n) {
      record.describe(blocks_before + n, {static_cast<int>((*this)[n].x), {}});
      record.mask(blocks_before + n) = (*this)[n].y;
    }
  }
};

/// The bins around one row.
class RowStencil {
 public:
  __device__ RowStencil(search::CellGrid const& grid, Frame const& frame, int i)
      : grid_(grid), frame_(frame), table_(frame.table) {
    geometry::Geometry const& geometry = *grid.geometries.all;
    geometry::Place const place = geometry.locate(grid.positions(i));
    cell_ = place.cell;
    for (int a = 0; a < 3; ++a) {
      int const steps = a == 0 ? slices_per_cell : 1;
      first_[a] = max(floor_to_int((place.within[a] - geometry.grid.span[a]) * steps), -steps);
      last_[a] =
          min(floor_to_int((place.within[a] + geometry.grid.span[a]) * steps), 2 * steps - 1);
    }
  }

  /// Puts the blocks after the first `skipped` into `slots`, in the order of a tile's stencil.
  /// Returns how many follow the skipped ones, which may be more than fit.
  [[nodiscard]] __device__ int list_blocks(int skipped, Slots const& slots) const {
    // Three cells lie in at most three pencils.
    Stretch stretches[3]{};
    int slice = first_[0];
#pragma unroll
    for (Stretch& stretch : stretches) {
      if (slice <= last_[0]) stretch = next_stretch(slice);
    }
    int listed = -skipped;
    Layer const along[3] = {layer(1, -1), layer(1, 0), layer(1, 1)};
#pragma unroll 1
    for (int z = -1; z <= 1; ++z) {
      Layer const across = layer(2, z);
      if (across.line == none) continue;
      search::PointRange runs[3];
#pragma unroll
      for (int y = 0; y < 3; ++y) runs[y] = run_of(stretches[0], along[y], across);
#pragma unroll
      for (int y = 0; y < 3; ++y) {
#pragma unroll
        for (int x = 0; x < 3; ++x) {
          if (x > 0 && stretches[x].begin == stretches[x].end) continue;
          add(x == 0 ? runs[y] : run_of(stretches[x], along[y], across),
              stretches[x].way | along[y].way | across.way, slots, listed);
        }
      }
    }
    return listed;
  }

 private:
  static constexpr int none = -1;

  /// The bins that one pencil of each line has for the row.
  struct Stretch {
    int begin;
    int end;
    unsigned way;
  };

  /// A cell along the second or third axis, and what it adds to the first bin of a line.
  struct Layer {
    int line;
    unsigned way;
  };

  [[nodiscard]] __device__ int periods_to(int axis, int step) const {
    int const cell = cell_[axis] + step;
    int const period = frame_.divisions[axis];
    return period > 0 && (cell < 0 || cell >= period) ? step : 0;
  }

  [[nodiscard]] __device__ Layer layer(int axis, int step) const {
    int const periods = periods_to(axis, step);
    Cell cell = table_.lowest;
    cell[axis] = cell_[axis] + step - periods * frame_.divisions[axis];
    bool const is_held =
        step >= first_[axis] && step <= last_[axis] &&
        static_cast<unsigned>(cell[axis] - table_.lowest[axis]) < table_.extents[axis];
    return {is_held ? table_.line_of(cell) : none, Way::along(axis, step, periods)};
  }

  /// The stretch from `slice` on, which counts from the row's own cell and moves past it.
  __device__ Stretch next_stretch(int& slice) const {
    int const step = slice >> slice_bits;
    int const period = frame_.divisions[0];
    int const periods = periods_to(0, step);
    int const cell = cell_[0] + step - periods * period;
    Cell const pencil = table_.pencil_of({cell, 0, 0});
    int const cells =
        period > 0 ? min(period - pencil[0], +geometry::pencil_cells) : geometry::pencil_cells;
    int const from = (cell - pencil[0]) * slices_per_cell + (slice & (slices_per_cell - 1));
    int const count = min(last_[0] + 1 - slice, cells * slices_per_cell - from);
    slice += count;
    auto const within_line = [&](int bin) { return min(max(bin, 0), table_.line_bins); };
    return {within_line(table_.bin_in_line(pencil, from)),
            within_line(table_.bin_in_line(pencil, from + count - 1) + 1),
            Way::along(0, pencil[0] + periods * period - table_.pencil_of(cell_)[0], periods)};
  }

  [[nodiscard]] __device__ search::PointRange run_of(Stretch const& x, Layer const& y,
                                                     Layer const& z) const {
    if (y.line == none) return {};
    int const* const starts = grid_.starts + (z.line + y.line);
    return {__ldg(starts + x.begin), __ldg(starts + x.end)};
  }

  /// Numbers the blocks of a run from `listed` on. Those whose number is a slot's go there. A half
  /// list skips none: the lanes would fall out of step, which costs more than it saves.
  __device__ static void add(search::PointRange const& run, unsigned way, Slots const& slots,
                             int& listed) {
#pragma unroll 1
    for (int first = run.begin; first < run.end; first += block_size) {
      int const length = min(run.end - first, +block_size);
      if (static_cast<unsigned>(listed) < Slots::size)
        slots[listed] = {static_cast<unsigned>(first), way | length};
      ++listed;
    }
  }

  search::CellGrid const& grid_;
  Frame const& frame_;
  search::BinTable const& table_;
  Cell cell_;
  /// The slices along the first axis, and the cells along the others, from the row's own cell.
  Triple<int> first_;
  Triple<int> last_;
};

/// Turns the blocks of one row into masks.
class RowFilter {
 public:
  __device__ RowFilter(search::SearchArgs const& args, Frame const& frame, int point, int i)
      : args_(args), frame_(frame), point_(point), i_(i), own_(load_point(args.j_grid, point)) {
    // docs/exactness.md derives the margin.
    geometry::Geometry const& geometry = *args.j_grid.geometries.all;
    geometry::FloatGrid const& floats = geometry.floats;
    float const error = floats.error + 12 * geometry::float_roundoff;
    float const reach = floats.cutoff + error;
    margin_ = search::ErrorBound(geometry, 0, args.j_grid.positions(i)).near_edge
                  ? 1e20F
                  : 2.001F * error * reach + 24 * geometry::float_roundoff * reach * reach;
    radius_scale_ = args.test.rules.radii ? floats.largest_cutoff : 0;
    own_reach_ = args.test.rules.radii ? own_.size * radius_scale_ : floats.cutoff;
  }

  /// Leaves the blocks that may have hits in the first slots, and returns how many those are. Adds
  /// their hits to `count`.
  __device__ int operator()(Slots const& slots, int blocks, int& count) const {
    rules::PairRules const& rules = args_.test.rules;
    unsigned borderline = 0;
    int const kept = rules.half && !rules.newton && !rules.has_exclusions()
                         ? filter_blocks<true>(slots, blocks, count, borderline)
                         : filter_blocks<false>(slots, blocks, count, borderline);
    for (; borderline != 0; borderline &= borderline - 1) {
      uint2& slot = slots[lowest_bit(borderline)];
      slot.y = recheck(args_, i_, static_cast<int>(slot.x), {slot.y});
      count += __popc(slot.y);
    }
    return kept;
  }

 private:
  /// A block that is marked as `borderline` still has its way. `by_index` is for a half list that
  /// has no other rule.
  template <bool by_index>
  __device__ int filter_blocks(Slots const& slots, int blocks, int& count,
                               unsigned& borderline) const {
    int kept = 0;
#pragma unroll 1
    for (int n = 0; n < blocks; ++n) {
      uint2 slot = slots[n];
      auto const first = static_cast<int>(slot.x);
      Mask hits = 0;
      if (filter<by_index>(first, {slot.y}, hits) && (by_index || apply_rules(first, hits))) {
        slot.y = hits;
        count += __popc(hits);
      } else {
        borderline |= 1U << kept;
      }
      slots[kept] = slot;
      kept += static_cast<int>(slot.y != 0);
    }
    return kept;
  }

  /// Returns false if a candidate is borderline.
  template <bool by_index>
  __device__ bool filter(int first, Way way, Mask& hits) const {
    constexpr int together = 4;
    search::Floats3 x{own_.x, own_.y, own_.z};
    for (int a = 0; a < 3; ++a) {
      for (int k = 0; k < 3; ++k)
        x[k] = fmaf(-static_cast<float>(way.cells(a)), frame_.edges[a][k], x[k]);
    }
    auto const* const points = reinterpret_cast<float4 const*>(args_.j_grid.points) + first;
    int const* const indices = args_.j_grid.indices + first;
    unsigned least = UINT_MAX;
    int tested = 0;
#pragma unroll 1
    do {
#pragma unroll
      for (int k = 0; k < together; ++k) {
        float4 const p = __ldg(points + tested + k);
        float const dx = p.x - x[0];
        float const dy = p.y - x[1];
        float const dz = p.z - x[2];
        float const reach = fmaf(p.w, radius_scale_, own_reach_);
        // The excess plus the margin is negative for a certain hit.
        unsigned const bits =
            __float_as_uint(fmaf(-reach, reach, fmaf(dz, dz, fmaf(dy, dy, fmaf(dx, dx, margin_)))));
        least = min(least, bits);
        unsigned const is_higher =
            by_index ? static_cast<unsigned>(i_) - __ldg(indices + tested + k) : ~0U;
        hits = __funnelshift_l(bits & is_higher, hits, 1);
      }
      tested += together;
    } while (tested < way.length());
    hits = __brev(hits) >> (block_size - tested) & search::first_bits(way.length());
    return least > __float_as_uint(2 * margin_);
  }

  /// Returns false if that takes the direction of a pair.
  __device__ bool apply_rules(int first, Mask& hits) const {
    using Verdict = rules::PairTest::Verdict;
    auto const own = static_cast<unsigned>(point_ - first);
    if (own < block_size) hits &= ~(1U << own);
    if (!args_.test.rules.half && !args_.test.rules.has_exclusions()) return true;
    for (Mask rest = hits; rest != 0; rest &= rest - 1) {
      Verdict const verdict =
          args_.test.admits(i_, __ldg(args_.j_grid.indices + first + lowest_bit(rest)));
      if (verdict == Verdict::by_direction) return false;
      if (verdict == Verdict::no) hits ^= rest & -rest;
    }
    return true;
  }

  __device__ __noinline__ static Mask recheck(search::SearchArgs const& args, int i, int first,
                                              Way way) {
    Shift const image = geometry::to_box_shift(args.j_grid.geometries.all->grid, way.periods());
    return args.recheck(i, {first, image}, search::first_bits(way.length()));
  }

  search::SearchArgs const& args_;
  Frame const& frame_;
  int point_;
  int i_;
  Point own_;
  float margin_;
  /// A pair's cutoff is the reach, plus the candidate's size times the scale.
  float own_reach_;
  float radius_scale_;
};

/// All lanes call this. Returns the row's length. The row's masks wait in the slots until the warp
/// has memory for its records. A row that takes several rounds is then searched again.
__device__ int search_row(SearchParameters const& parameters, Frame const& frame,
                          Slots const& slots, int point) {
  search::SearchArgs const& args = parameters.args;
  search::SearchOutput const& output = parameters.output;
  int const points = args.i_grid.stats->points;
  int const i = __ldg(args.i_grid.indices + min(point, points - 1));
  bool const has_row = point < points && args.test.has_row(i);
  auto const address = [&]() -> auto& {
    return output.masks.directory[fills_by_point(args.i_grid, output) ? point : i];
  };
#pragma unroll 1
  for (bool is_again = false;; is_again = true) {
    int count = 0;
    int blocks = 0;
    int skipped = 0;
#pragma unroll 1
    while (has_row) {
      int const listed = RowStencil(args.j_grid, frame, i).list_blocks(skipped, slots);
      int const kept = RowFilter(args, frame, point, i)(slots, min(listed, +Slots::size), count);
      if (is_again) slots.append_to(output.masks.open(address()), blocks, kept);
      blocks += kept;
      if (listed <= Slots::size) break;
      skipped += Slots::size;
    }
    if (is_again) return count;
    auto const quads = static_cast<int>(output.masks.record_quads(blocks, 1));
    int const end = warp_inclusive_sum(quads);
    std::uint64_t const start =
        ptx::fetch_add(&output.report->mask_quads, end, lane_index() == warp_size - 1);
    auto const own_address =
        output.masks.address(from_lane(start, warp_size - 1) + (end - quads), blocks, 1, 0);
    if (!has_row) return 0;
    address() = own_address;
    output.rows.counts[i] = output.part.begin(i) + count;
    search::RowMasks const record = output.masks.open(own_address);
    slots.fill(record, skipped == 0 ? blocks : 0);
    if (skipped == 0 || record.blocks == 0) return count;
  }
}

__global__ void __launch_bounds__(build_block_size, 768 / build_block_size)
    search_sparse(__grid_constant__ SearchParameters const parameters) {
  __shared__ Frame frame;
  __shared__ Slots::Memory slots;
  ptx::follow_previous_kernel();
  search::CellGrid const& grid = parameters.args.i_grid;
  search::Report& report = *parameters.output.report;
  bool const runs = !any_lane(report.deferred) && is_sparse(grid);
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    report.searched_sparse = runs;
    if (runs) report.filter = Filter::scalar;
  }
  if (!any_lane(runs)) return;
  if (threadIdx.x == 0) {
    geometry::Geometry const& geometry = *grid.geometries.all;
    for (int a = 0; a < 3; ++a) frame.edges[a] = triple_cast<float>(geometry.floats.edges[a]);
    frame.divisions = geometry.grid.divisions;
    frame.table = grid.stats->table;
  }
  __syncthreads();
  ListTotals totals{};
  share_out(divide_up(from_lane(grid.stats->points, 0), warp_size), report.next_tile,
            warp_in_block(), build_block_size / warp_size, [&](int n) {
              int const count =
                  search_row(parameters, frame, {slots}, n * warp_size + lane_index());
              __syncwarp();
              totals = {totals.pairs + count, max(totals.max_count, count)};
            });
  if (parameters.totals == nullptr) return;
  totals = {warp_reduce(totals.pairs, [](std::int64_t a, std::int64_t b) { return a + b; }),
            warp_max(totals.max_count)};
  if (lane_index() > 0) return;
  Atomics::add(&parameters.totals->pairs, totals.pairs);
  Atomics::max(&parameters.totals->max_count, totals.max_count);
}

}  // namespace

Kernel<SearchParameters> const kernels::search_sparse{
    cuda::search_sparse, {"plesio::search_sparse", &toolkit::Tuning::build_block_size}};

}  // namespace plesio::detail::cuda
