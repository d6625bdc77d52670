// Fills a list with shifts from its hit masks.

#include "cuda/fill/square.cuh"

namespace plesio::detail::cuda {
namespace {

using search::block_size;

/// The first points of a record's blocks, which lie between their images.
struct FirstsOfBlocks {
  search::Block const* blocks;

  __device__ uint4 next() {
    auto const first = [&](int n) { return static_cast<unsigned>(__ldg(&blocks[n].first)); };
    uint4 const firsts{first(0), first(1), first(2), first(3)};
    blocks += search::quad_size;
    return firsts;
  }
};

/// Whether all blocks of the warp's rows lie in the box itself.
__device__ bool has_no_images(search::RowMasks const& row) {
  auto const* const blocks = reinterpret_cast<int4 const*>(row.firsts);
  constexpr int together = 2 * search::quad_size;
  for (int first = 0; any_lane(first < row.blocks); first += together) {
    int components = 0;
#pragma unroll
    for (int n = first; n < first + together; ++n) {
      int4 const block = n < row.blocks ? __ldg(blocks + n) : int4{};
      components |= block.y | block.z | block.w;
    }
    if (any_lane(components != 0)) return false;
  }
  return true;
}

/// The warp clears the ints from `begin` to `end`.
__device__ void clear(int* values, std::int64_t begin, std::int64_t end) {
  std::int64_t const first_line = min(round_up<std::int64_t>(begin, warp_size), end);
  std::int64_t const last_line = max(end & -std::int64_t{warp_size}, first_line);
  if (begin + lane_index() < first_line) values[begin + lane_index()] = 0;
  if (last_line + lane_index() < end) values[last_line + lane_index()] = 0;
  auto* const quads = reinterpret_cast<uint4*>(values + first_line);
#pragma unroll 4
  for (std::int64_t n = lane_index(); n < (last_line - first_line) / search::quad_size;
       n += warp_size) {
    store_streaming(quads + n, uint4{});
  }
}

/// Far from the box's faces, consecutive rows are a plain fill and one stretch of zeros.
__device__ void fill_without_images(ExpandParameters const& parameters, SquareStorage& storage,
                                    RowTask const& task, search::RowMasks const& masks) {
  Rows const& rows = parameters.output.rows;
  SkewedRow const row(task.start, task.count, 2 * warp_size);
  Square<FirstsOfBlocks> square(storage, masks,
                                {reinterpret_cast<search::Block const*>(masks.firsts)},
                                parameters.j_grid.positions.size, task.count, row.skew);
  write_lines(square, parameters.j_grid.indices, rows.indices + (task.start - row.skew), warp_size,
              row.begun, task.count + row.skew);
  clear(rows.shifts, 3 * from_lane(task.start, 0),
        3 * from_lane(task.start + task.count, warp_size - 1));
}

/// Numbers the candidates of a record, so that an entry tells its block.
struct NumberedFirsts {
  unsigned first = 0;

  __device__ uint4 next() {
    first += search::quad_size * block_size;
    return {first - 4 * block_size, first - 3 * block_size, first - 2 * block_size,
            first - block_size};
  }
};

/// What a row without entries reads in place of its blocks.
__device__ search::Block const no_block{};

struct WarpStorage {
  search::Block const* blocks[warp_size];
  /// The image flags of the rows' particles.
  search::ImageFlags flags[warp_size];
  /// The shifts of one line pass through here, to be written by whole sectors.
  int components[3 * warp_size];
};

/// Writes a line of each of a warp's rows. Each `Target` has the place of its first entry, as an
/// address among the indices.
template <bool any_outside>
class LineWriter {
 public:
  __device__ LineWriter(ExpandParameters const& parameters, Square<NumberedFirsts> const& square,
                        WarpStorage& storage)
      : grid_(parameters.j_grid),
        rows_(parameters.output.rows),
        square_(square),
        storage_(storage) {}

  /// `rows` has a bit for each that has entries in this line.
  __device__ void write(unsigned rows) const {
    constexpr int depth = 8;
#pragma unroll 1
    for (int first = 0; first < warp_size; first += depth) {
      if ((rows >> first & search::first_bits(depth)) == 0) continue;
      // First a block, and then a particle with its shift.
      int4 entries[depth];
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        entries[n] = __ldg(reinterpret_cast<int4 const*>(storage_.blocks[first + n]) +
                           candidate_in(first + n) / block_size);
      }
      __syncwarp();
      unsigned shifted = 0;
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        look_up(entries[n], first + n);
        shifted |= static_cast<unsigned>((entries[n].y | entries[n].z | entries[n].w) != 0) << n;
      }
      shifted = warp_or(shifted);
      // Without these barriers, the compiler would put each load just before its use.
      __syncwarp();
#pragma unroll
      for (int n = 0; n < depth; ++n) {
        store(entries[n], square_.line(first + n).load_target(), (shifted >> n & 1U) != 0);
      }
    }
  }

 private:
  [[nodiscard]] __device__ unsigned candidate_in(int row) const {
    return square_.line(row).entry(lane_index());
  }

  __device__ void look_up(int4& entry, int row) const {
    unsigned const point = entry.x + candidate_in(row) % block_size;
    if constexpr (any_outside) {
      int4 const other = __ldg(reinterpret_cast<int4 const*>(grid_.image_flags) + point);
      Shift const own = storage_.flags[row].flags;
      entry = {other.w, entry.y + own[0] - other.x, entry.z + own[1] - other.y,
               entry.w + own[2] - other.z};
    } else {
      entry.x = grid_.indices[point];
    }
  }

  __device__ void store(int4 const& entry, Target const& to, bool is_shifted) const {
    if ((to.used[0] & 1U << lane_index()) != 0) store_streaming(to.first + lane_index(), entry.x);
    int components[3]{};
    if (is_shifted) {
      __syncwarp();
      int const own = 3 * lane_index();
      storage_.components[own] = entry.y;
      storage_.components[own + 1] = entry.z;
      storage_.components[own + 2] = entry.w;
      __syncwarp();
#pragma unroll
      for (int n = 0; n < 3; ++n) components[n] = storage_.components[n * warp_size + lane_index()];
    }
    int* const target = rows_.shifts + 3 * (to.first - rows_.indices) + lane_index();
#pragma unroll
    for (int n = 0; n < 3; ++n) {
      unsigned const bit = 1U << (n * warp_size + lane_index()) / 3;
      if ((to.used[0] & bit) != 0)
        store_streaming(target + std::ptrdiff_t{n} * warp_size, components[n]);
    }
  }

  search::CellGrid const& grid_;
  Rows const& rows_;
  Square<NumberedFirsts> const& square_;
  WarpStorage& storage_;
};

__global__ void __launch_bounds__(build_block_size, compiled::fill_blocks)
    expand_csr_shifts(__grid_constant__ ExpandParameters const parameters) {
  __shared__ SquareStorage squares;
  __shared__ WarpStorage warps[build_block_size / warp_size];
  ptx::follow_previous_kernel();
  int const i = row_of_thread(parameters);
  RowTask const task = task_of(parameters.output, i);
  // An inactive row has no address.
  search::RowMasks const masks =
      parameters.output.masks.open(task.count > 0 ? task.address : search::RowAddress{});
  bool const any_outside =
      parameters.i_grid.stats->any_outside || parameters.j_grid.stats->any_outside;
  auto const end_before = __shfl_up_sync(all_lanes, task.start + task.count, 1);
  if (!any_lane(any_outside || (lane_index() > 0 && end_before != task.start)) &&
      has_no_images(masks)) {
    fill_without_images(parameters, squares, task, masks);
    return;
  }

  SkewedRow const row(task.start, task.count, warp_size);
  WarpStorage& storage = warps[warp_in_block()];
  storage.blocks[lane_index()] =
      task.count > 0 ? reinterpret_cast<search::Block const*>(masks.firsts) : &no_block;
  storage.flags[lane_index()] = {
      any_outside && task.count > 0 ? parameters.i_grid.locate(i).image_flags : Shift{}, 0};

  Square<NumberedFirsts> square(squares, masks, {}, task.count > 0 ? masks.blocks * block_size : 1,
                                task.count, row.skew);
  int const end = task.count + row.skew;
  for (int offset = 0; any_lane(offset < end); offset += warp_size) {
    unsigned const used = search::first_bits(end - offset) & (offset == 0 ? row.begun : all_lanes);
    __syncwarp();
    square.own().target = {parameters.output.rows.indices + (task.start - row.skew + offset),
                           {used, 0}};
    square.read(end - offset);
    unsigned const rows = ballot(used != 0);
    if (any_outside) {
      LineWriter<true>(parameters, square, storage).write(rows);
    } else {
      LineWriter<false>(parameters, square, storage).write(rows);
    }
  }
}

__global__ void __launch_bounds__(build_block_size)
    expand_table_shifts(__grid_constant__ ExpandParameters const parameters) {
  ptx::follow_previous_kernel();
  if (toolkit::thread_index() >= parameters.output.rows.table_rows) return;
  parameters(toolkit::thread_index());
}

constexpr auto threads = &toolkit::Tuning::build_block_size;

}  // namespace

Kernel<ExpandParameters> const kernels::expand_csr_shifts{
    cuda::expand_csr_shifts, {"plesio::expand_csr_shifts", threads, &toolkit::Tuning::fill_blocks}};
Kernel<ExpandParameters> const kernels::expand_table_shifts{
    cuda::expand_table_shifts, {"plesio::expand_table_shifts", threads}};

}  // namespace plesio::detail::cuda
