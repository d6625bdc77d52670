// The native counting sort by cell. It is one cooperative kernel, since a barrier between its steps
// costs less than a launch.

#include "cuda/kernels.cuh"
#include "cuda/scan.cuh"
#include "cuda/words.cuh"

namespace plesio::detail {
namespace {

/// Particles that a thread serves at once, so that their loads are in flight together.
constexpr int together = 4;

__device__ unsigned grid_size() { return gridDim.x * bin_block_size; }

/// Calls `work(n)` for the calling thread's share of `count`, and up to the end of its block's.
/// Each call stands for `width` of them, a grid's size apart.
template <int width = 1, class Work>
__device__ void for_each_block_of(int count, Work work) {
  for (unsigned first = blockIdx.x * bin_block_size; first < count; first += width * grid_size()) {
    work(first + threadIdx.x);
  }
}

template <class Work>
__device__ void for_each(int count, Work work) {
  for_each_block_of(count, [&](unsigned n) {
    if (n < count) work(static_cast<int>(n));
  });
}

/// These are cleared before the table's size is known, which saves a barrier if they are enough.
__device__ int cleared_slots(Job const& job) { return job.own.bins.capacity / 8; }

/// A plain search needs no wraps, so until packing they hold each particle's `Point`.
__device__ float3* loose_points(Bins const& bins) {
  static_assert(sizeof(float3) == sizeof(Shift));
  return reinterpret_cast<float3*>(bins.wraps);
}

__device__ void reset(Job const& job, CudaScratch* scratch) {
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    scratch->drawn = 0;
    job.status->totals = {};
    job.status->notes = 0;
    job.status->word_sectors = 0;
    job.own.census->tiles = 0;
    job.own.census->shuffled = false;
    job.own.census->crowding = 0;
  }
  for_each(job.rows.size, [&](int i) { job.rows.counts[i] = 0; });
  for_each(cleared_slots(job), [&](int slot) { job.own.bins.starts[slot] = 0; });
}

/// Merges the surveys of a block's threads. Each gets the result.
__device__ Survey merged(Survey const& survey) {
  __shared__ Survey shared;
  __syncthreads();
  if (threadIdx.x < Survey::field_count) shared.fields[threadIdx.x] = Survey::none;
  __syncthreads();
#pragma unroll
  for (int field = 0; field < Survey::field_count; ++field) {
    int const least = warp_least(survey.fields[field]);
    if (lane_index() == 0) atomicMin(shared.fields + field, least);
  }
  __syncthreads();
  return shared;
}

template <bool plain>
__device__ Survey locate_all(Job const& job, CudaScratch* scratch) {
  Survey survey;
  survey.clear();
  for_each(job.own.positions.size, [&](int i) {
    Place const place = locate_particle(job, i, survey);
    if constexpr (plain) {
      Point const point = filter_point(job.grid, place.within, i);
      loose_points(job.own.bins)[i] = {point.x, point.y, point.z};
    } else {
      job.own.bins.wraps[i] = place.wraps;
    }
  });
  survey = merged(survey);
  if (threadIdx.x == 0) scratch->surveys[blockIdx.x] = survey;
  wait_for_grid();
  for (unsigned block = threadIdx.x; block < gridDim.x; block += bin_block_size) {
    survey.merge(scratch->surveys[block]);
  }
  survey = merged(survey);
  if (blockIdx.x == 0 && threadIdx.x == 0) job.own.census->survey = survey;
  return survey;
}

struct TakeIfFree {
  __device__ int operator()(int* owner, int particle) const {
    return atomicCAS(owner, no_owner, particle);
  }
};

__device__ void count_members(Job const& job, CellTable const& table, unsigned first) {
  Bins const& bins = job.own.bins;
  Cell cells[together];
#pragma unroll
  for (int k = 0; k < together; ++k) {
    unsigned const i = first + k * grid_size();
    cells[k] = i < job.own.positions.size ? bins.cells[i] : Cell{not_binned, 0, 0};
  }
  // In spatial order a warp meets only a few cells, so one lane counts for all in the same cell.
  unsigned peers[together];
  int earlier[together];
#pragma unroll
  for (int k = 0; k < together; ++k) {
    auto const i = static_cast<int>(first + k * grid_size());
    int const slot = table.claim(bins, i, cells[k], TakeIfFree{});
    if (i < job.own.positions.size) bins.slots[i] = slot;
    peers[k] = __match_any_sync(all_lanes, slot);
    bool const counts = slot >= 0 && bits_below(peers[k], lane_index()) == 0;
    earlier[k] = counts ? atomicAdd(bins.starts + slot, __popc(peers[k])) : 0;
  }
#pragma unroll
  for (int k = 0; k < together; ++k) {
    unsigned const i = first + k * grid_size();
    int const rank =
        from_lane(earlier[k], __ffs(peers[k]) - 1) + bits_below(peers[k], lane_index());
    if (i < job.own.positions.size) bins.ranks[i] = rank;
  }
  // One block, away from the ends, stands for all.
  if (first / bin_block_size != job.own.positions.size / 2 / bin_block_size % gridDim.x) return;
  int const alone = __syncthreads_count(__popc(peers[0]) == 1);
  if (threadIdx.x == 0) job.own.census->shuffled = alone > bin_block_size / 2;
}

/// Lists particles among their cells' members, and returns what they add to `Census::crowding`.
__device__ double scatter(Job const& job, unsigned first) {
  Bins const& bins = job.own.bins;
  int slots[together];
  int ranks[together];
  int starts[together];
#pragma unroll
  for (int k = 0; k < together; ++k) {
    unsigned const i = first + k * grid_size();
    slots[k] = i < job.own.positions.size ? bins.slots[i] : -1;
    ranks[k] = i < job.own.positions.size ? bins.ranks[i] : 0;
  }
#pragma unroll
  for (int k = 0; k < together; ++k) starts[k] = bins.starts[max(slots[k], 0)];
  double tests = 0;
#pragma unroll
  for (int k = 0; k < together; ++k) {
    if (slots[k] < 0) continue;
    auto const i = static_cast<int>(first + k * grid_size());
    bins.members[starts[k] + ranks[k]] = i;
    tests += crowding_by(job, i, slots[k], ranks[k]);
  }
  return tests;
}

__device__ void group_by_cell(Job const& job, CellTable const& table, CudaScratch* scratch) {
  Bins const& bins = job.own.bins;
  int const size = job.own.positions.size;
  if (table.size() > cleared_slots(job)) {
    for_each(table.size(), [&](int slot) {
      bins.starts[slot] = 0;
      if (table.hashed()) bins.owners[slot] = no_owner;
    });
    wait_for_grid();
  }
  for_each_block_of<together>(size, [&](unsigned first) { count_members(job, table, first); });
  wait_for_grid();
  if (table.size() > scan_step) {
    int unused = 0;
    sum_chunk<int>(bins.starts, table.size(), scratch, unused);
    wait_for_grid();
  }
  scan_chunk(bins.starts, table.size(), scratch, bins.starts);
  wait_for_grid();
  double tests = 0;
  for_each_block_of<together>(size, [&](unsigned first) { tests += scatter(job, first); });
  tests = warp_reduce(tests, [](double a, double b) { return a + b; });
  if (tests > 0 && lane_index() == 0) atomicAdd(&job.own.census->crowding, tests);
}

/// A few crowded cells would keep a few warps busy while the rest of the device waits. So their
/// tiles shrink until each is a small share of all the work, at the price of gathering more often.
__device__ int tile_size_for(Job const& job, int members) {
  constexpr int least = 4;
  constexpr double shares = 8192;
  constexpr double stencil = 27;
  constexpr double usual_members = 16;
  int size = tile_size;
  if (members <= crowded_cell) return size;
  double const work = job.own.census->crowding / stencil + usual_members * job.own.positions.size;
  while (size > least && shares * size * members > work) size /= 2;
  return size;
}

/// How many of the `members` from `begin` to `end` are lower than `i`. Ranking by counting is
/// quadratic in a cell's size, but so is the number of pairs within that cell, unless it holds
/// small particles for a search by large ones.
__device__ int rank_among(int const* members, int begin, int end, int i) {
  auto const* const quads = reinterpret_cast<int4 const*>(members);
  auto const lower = [&](int4 const& four, unsigned chosen) {
    return __popc(chosen &
                  ((four.x < i) | (four.y < i) << 1 | (four.z < i) << 2 | (four.w < i) << 3));
  };
  int const first = begin >> 2;
  int const last = (end - 1) >> 2;
  unsigned const from_begin = ~first_bits(begin & 3);
  unsigned const before_end = first_bits(end - 4 * last);
  if (first == last) return lower(quads[first], from_begin & before_end);
  int rank = lower(quads[first], from_begin) + lower(quads[last], before_end);
#pragma unroll 4
  for (int n = first + 1; n < last; ++n) {
    int4 const four = quads[n];
    // Indices are not negative, so a difference has its sign.
    rank -=
        ((four.x - i) >> 31) + ((four.y - i) >> 31) + ((four.z - i) >> 31) + ((four.w - i) >> 31);
  }
  return rank;
}

/// Writes the points of some of the `count` members at their places in index order.
template <bool plain, int width>
__device__ void pack_members(Job const& job, int count, unsigned first) {
  Bins const& bins = job.own.bins;
  Point points[width];
  int slots[width];
  int2 cells[width];
#pragma unroll
  for (int k = 0; k < width; ++k) {
    points[k].index = bins.members[min<unsigned>(first + k * grid_size(), count - 1)];
  }
#pragma unroll
  for (int k = 0; k < width; ++k) {
    int const i = points[k].index;
    slots[k] = bins.slots[i];
    if constexpr (plain) {
      float3 const loose = loose_points(bins)[i];
      points[k] = {loose.x, loose.y, loose.z, i};
    } else {
      points[k] = point_of(job, i);
    }
  }
#pragma unroll
  for (int k = 0; k < width; ++k) cells[k] = {bins.starts[slots[k]], bins.starts[slots[k] + 1]};
#pragma unroll
  for (int k = 0; k < width; ++k) {
    if (first + k * grid_size() >= count) break;
    int const place =
        cells[k].x + rank_among(bins.members, cells[k].x, cells[k].y, points[k].index);
    job.own.points[place] = points[k];
    point_indices(bins)[place] = points[k].index;
  }
}

/// The order of the tiles varies from run to run, but no row depends on it.
__device__ void cut_tiles(Job const& job, int begin, int end) {
  __shared__ Raking<int>::Storage storage;
  __shared__ int first_tile;
  int const size = tile_size_for(job, end - begin);
  int tiles = 0;
  int const earlier = Raking<int>(storage).exclusive_sum(divide_up(end - begin, size), tiles);
  if (tiles == 0) return;
  if (threadIdx.x == 0) first_tile = atomicAdd(&job.own.census->tiles, tiles);
  __syncthreads();
  // NOLINTNEXTLINE(misc-const-correctness): it is written through.
  Tile* tile = job.own.tiles + first_tile + earlier;
  for (int first = begin; first < end; first += size) *tile++ = {first, min(size, end - first)};
}

template <bool plain>
__device__ void pack(Job const& job, CellTable const& table) {
  Bins const& bins = job.own.bins;
  if (job.is_held_back()) return;
  int const points = bins.starts[table.size()];
  if (blockIdx.x == 0 && threadIdx.x == 0) job.own.census->points = points;
  for_each_block_of(table.size(), [&](unsigned slot) {
    cut_tiles(job, bins.starts[min<int>(slot, table.size())],
              bins.starts[min<int>(slot + 1, table.size())]);
  });
  constexpr int width = plain ? together : 1;
  for_each_block_of<width>(points,
                           [&](unsigned first) { pack_members<plain, width>(job, points, first); });
}

template <Depth depth, bool plain = false>
__global__ void __launch_bounds__(bin_block_size, 1024 / bin_block_size)
    bin(Job const job, CudaScratch* scratch) {
  reset(job, scratch);
  CellTable const table(locate_all<plain>(job, scratch), job.own.bins);
  if (depth == Depth::locate) return;
  group_by_cell(job, table, scratch);
  if (depth == Depth::group) return;
  wait_for_grid();
  pack<plain>(job, table);
}

constexpr auto block_size = &cuda::Tuning::bin_block_size;

}  // namespace

Kernel const kernels::bin[3] = {{"plesio::locate", detail::bin<Depth::locate>, block_size},
                                {"plesio::group", detail::bin<Depth::group>, block_size},
                                {"plesio::bin", detail::bin<Depth::pack>, block_size}};

Kernel const kernels::bin_plain{"plesio::bin_plain", detail::bin<Depth::pack, true>, block_size};

}  // namespace plesio::detail
