// The search of cells that hold few particles. A tile is then many cutoffs long, and each of its
// rows is near a small part of its runs. So here each thread takes a row, and looks up its own
// runs. It saves the blocks in which it has hits as a record of one row.

#include "cuda/atomics.cuh"
#include "cuda/fill_order.hpp"
#include "cuda/kernels.hpp"
#include "cuda/mask_chunk.cuh"
#include "cuda/ptx.cuh"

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

/// The bins that one pencil of each line has for a row.
struct Stretch {
  int begin;
  int end;
  /// The cells from the row's pencil to that one, and the periods that those cross.
  int step;
  int periods;
};

/// What every row reads again and again, in shared memory.
struct alignas(16) Frame {
  Triple<search::Floats3> edges;
  Triple<int> divisions;
  search::BinTable table;
};

class RowSearch {
 public:
  __device__ RowSearch(search::SearchArgs const& args, Frame const& frame, int point, int i)
      : args_(args),
        grid_(args.j_grid),
        frame_(frame),
        table_(frame.table),
        point_(point),
        i_(i),
        own_(load_point(grid_, point)) {
    geometry::Geometry const& geometry = *grid_.geometries.all;
    Vector const position = grid_.positions(i);
    geometry::Place const place = geometry.locate(position);
    cell_ = place.cell;
    for (int a = 0; a < 3; ++a) {
      int const steps = a == 0 ? slices_per_cell : 1;
      first_[a] = max(floor_to_int((place.within[a] - geometry.grid.span[a]) * steps), -steps);
      last_[a] =
          min(floor_to_int((place.within[a] + geometry.grid.span[a]) * steps), 2 * steps - 1);
    }
    // docs/exactness.md derives the margin.
    geometry::FloatGrid const& floats = geometry.floats;
    float const error = floats.error + 12 * geometry::float_roundoff;
    float const reach = floats.cutoff + error;
    margin_ = search::ErrorBound(geometry, 0, position).near_edge
                  ? 1e20F
                  : 2.001F * error * reach + 24 * geometry::float_roundoff * reach * reach;
    radius_scale_ = args.test.rules.radii ? floats.largest_cutoff : 0;
    own_reach_ = args.test.rules.radii ? own_.size * radius_scale_ : floats.cutoff;
  }

  /// Calls `visit(first, hits)` for each block with hits, in the order of a tile's stencil.
  template <class Visit>
  __device__ void for_each_block(Visit const& visit) const {
    int slice = first_[0];
    Stretch const first = next_stretch(slice);
    int const second_slice = slice;
#pragma unroll 1
    for (int z = first_[2]; z <= last_[2]; ++z) {
      Layer const across = layer(2, z);
#pragma unroll 1
      for (int y = first_[1]; y <= last_[1] && across.is_held; ++y) {
        Layer const along = layer(1, y);
        if (!along.is_held) continue;
        int const* const starts = grid_.starts + table_.line_of({0, along.cell, across.cell});
        slice = second_slice;
#pragma unroll 1
        for (Stretch stretch = first;; stretch = next_stretch(slice)) {
          search::Floats3 x{own_.x, own_.y, own_.z};
          Triple<int> const steps{stretch.step, y, z};
          for (int a = 0; a < 3; ++a) {
            for (int k = 0; k < 3; ++k)
              x[k] = fmaf(-static_cast<float>(steps[a]), frame_.edges[a][k], x[k]);
          }
          search_run({__ldg(starts + stretch.begin), __ldg(starts + stretch.end)}, x,
                     {stretch.periods, along.periods, across.periods}, visit);
          if (slice > last_[0]) break;
        }
      }
    }
  }

 private:
  /// A cell along one axis, and the periods that lead there from the row's own.
  struct Layer {
    int cell;
    int periods;
    bool is_held;
  };

  [[nodiscard]] __device__ Layer layer(int axis, int step) const {
    int const cell = cell_[axis] + step;
    int const period = frame_.divisions[axis];
    int const periods = period > 0 && (cell < 0 || cell >= period) ? step : 0;
    int const wrapped = cell - periods * period;
    return {wrapped, periods,
            static_cast<unsigned>(wrapped - table_.lowest[axis]) < table_.extents[axis]};
  }

  /// The stretch from `slice` on, which counts from the row's own cell and moves past it.
  __device__ Stretch next_stretch(int& slice) const {
    int const step = slice >> slice_bits;
    Layer const there = layer(0, step);
    Cell const pencil = table_.pencil_of({there.cell, 0, 0});
    int const period = frame_.divisions[0];
    int const cells =
        period > 0 ? min(period - pencil[0], +geometry::pencil_cells) : geometry::pencil_cells;
    int const from = (there.cell - pencil[0]) * slices_per_cell + (slice & (slices_per_cell - 1));
    int const count = min(last_[0] + 1 - slice, cells * slices_per_cell - from);
    slice += count;
    auto const within_line = [&](int bin) { return min(max(bin, 0), table_.line_bins); };
    return {within_line(table_.bin_in_line(pencil, from)),
            within_line(table_.bin_in_line(pencil, from + count - 1) + 1),
            pencil[0] + there.periods * period - table_.pencil_of(cell_)[0], there.periods};
  }

  /// `x` is the row as seen from the run's pencil.
  template <class Visit>
  __device__ void search_run(search::PointRange const& run, search::Floats3 const& x,
                             Triple<int> const& periods, Visit const& visit) const {
#pragma unroll 1
    for (int first = run.begin; first < run.end; first += block_size) {
      int const length = min(run.end - first, +block_size);
      if (int const* const highest = grid_.highest_indices) {
        unsigned const last = first + length - 1;
        if (max(__ldg(highest + static_cast<unsigned>(first) / block_size),
                __ldg(highest + last / block_size)) < i_)
          continue;
      }
      Mask hits = 0;
      if (!filter(first, length, x, hits) || !apply_rules(first, hits))
        hits = recheck(args_, i_, first, periods, search::first_bits(length));
      if (hits != 0) visit(first, hits);
    }
  }

  /// Returns false if a candidate is borderline.
  __device__ bool filter(int first, int length, search::Floats3 const& x, Mask& hits) const {
    constexpr int together = 4;
    unsigned least = UINT_MAX;
    int tested = 0;
    auto const* const points = reinterpret_cast<float4 const*>(grid_.points) + first;
#pragma unroll 1
    for (; tested < length; tested += together) {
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
        hits = __funnelshift_l(bits, hits, 1);
        least = min(least, bits);
      }
    }
    hits = __brev(hits) >> (block_size - tested) & search::first_bits(length);
    auto const own = static_cast<unsigned>(point_ - first);
    if (own < block_size) hits &= ~(1U << own);
    return least > __float_as_uint(2 * margin_);
  }

  /// Returns false if that takes the direction of a pair.
  __device__ bool apply_rules(int first, Mask& hits) const {
    using Verdict = rules::PairTest::Verdict;
    rules::PairRules const& rules = args_.test.rules;
    if (!rules.half && !rules.has_exclusions()) return true;
    bool const goes_by_index = !rules.newton && !rules.has_exclusions();
    for (Mask rest = hits; rest != 0; rest &= rest - 1) {
      int const j = __ldg(grid_.indices + first + lowest_bit(rest));
      if (goes_by_index) {
        if (j < i_) hits ^= rest & -rest;
        continue;
      }
      Verdict const verdict = args_.test.admits(i_, j);
      if (verdict == Verdict::by_direction) return false;
      if (verdict == Verdict::no) hits ^= rest & -rest;
    }
    return true;
  }

  __device__ __noinline__ static Mask recheck(search::SearchArgs const& args, int i, int first,
                                              Triple<int> periods, Mask candidates) {
    return args.recheck(
        i, {first, geometry::to_box_shift(args.j_grid.geometries.all->grid, periods)}, candidates);
  }

  search::SearchArgs const& args_;
  search::CellGrid const& grid_;
  Frame const& frame_;
  search::BinTable const& table_;
  int point_;
  int i_;
  Point own_;
  Cell cell_;
  /// The slices along the first axis, and the cells along the others, from the row's own cell.
  Triple<int> first_;
  Triple<int> last_;
  float margin_;
  /// A pair's cutoff is the reach, plus the candidate's size times the scale.
  float own_reach_;
  float radius_scale_;
};

/// A row's blocks wait here until the warp has memory for its records. A row with more is searched
/// again.
constexpr int waiting_blocks = 12;
using Waiting = uint2[waiting_blocks][build_block_size];

/// All lanes call this. Returns the row's length.
__device__ int search_row(SearchParameters const& parameters, Frame const& frame, Waiting& waiting,
                          int point) {
  search::SearchArgs const& args = parameters.args;
  search::SearchOutput const& output = parameters.output;
  int const points = args.i_grid.stats->points;
  int const i = __ldg(args.i_grid.indices + min(point, points - 1));
  bool const has_row = point < points && args.test.has_row(i);
  RowSearch const row(args, frame, min(point, points - 1), i);
  search::RowMasks record{};
  int count = 0;
  int blocks = 0;
#pragma unroll 1
  for (bool is_again = false;; is_again = true) {
    if (has_row) {
      count = blocks = 0;
      row.for_each_block([&](int first, Mask hits) {
        if (is_again) {
          record.describe(blocks, {first, {}});
          record.mask(blocks) = hits;
        } else if (blocks < waiting_blocks) {
          waiting[blocks][threadIdx.x] = {static_cast<unsigned>(first), hits};
        }
        count += __popc(hits);
        ++blocks;
      });
    }
    if (is_again) break;
    auto const quads = static_cast<int>(output.masks.record_quads(blocks, 1));
    int const end = warp_inclusive_sum(quads);
    std::uint64_t const start =
        ptx::fetch_add(&output.report->mask_quads, end, lane_index() == warp_size - 1);
    auto const address =
        output.masks.address(from_lane(start, warp_size - 1) + (end - quads), blocks, 1, 0);
    if (!has_row) return 0;
    output.masks.directory[fills_by_point(args.i_grid, output) ? point : i] = address;
    record = output.masks.open(address);
    for (int first = 0; first < record.blocks; first += quad_size) {
      uint2 quad[quad_size]{};
#pragma unroll
      for (int k = 0; k < quad_size; ++k) {
        if (first + k < blocks && first < waiting_blocks) quad[k] = waiting[first + k][threadIdx.x];
      }
      *reinterpret_cast<uint4*>(record.firsts + first) = {quad[0].x, quad[1].x, quad[2].x,
                                                          quad[3].x};
      *reinterpret_cast<uint4*>(record.masks + first) = {quad[0].y, quad[1].y, quad[2].y,
                                                         quad[3].y};
    }
    if (record.blocks <= waiting_blocks) break;
  }
  output.rows.counts[i] = output.part.begin(i) + count;
  return count;
}

__global__ void __launch_bounds__(build_block_size, 768 / build_block_size)
    search_sparse(__grid_constant__ SearchParameters const parameters) {
  __shared__ Frame frame;
  __shared__ Waiting waiting;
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
  search::ListTotals totals{};
  share_out(divide_up(from_lane(grid.stats->points, 0), warp_size), report.next_tile,
            warp_in_block(), build_block_size / warp_size, [&](int n) {
              int const count =
                  search_row(parameters, frame, waiting, n * warp_size + lane_index());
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
