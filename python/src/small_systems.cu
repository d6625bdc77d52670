// A warp tests all particles of its row's system. Each lane finds the images of one that may be
// near, and then the lanes share out those images, so that the edges come in the order of j and S.

#include <plesio/detail/basis.hpp>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "cuda/device/ptx.cuh"
#include "cuda/device/warp.cuh"
#include "small_systems.hpp"

namespace plesio::detail::python {
namespace {

using cuda::ballot;
using cuda::from_lane;
using cuda::lane_index;
using cuda::warp_size;
using cuda::compiled::bin_block_size;

constexpr int warps = bin_block_size / warp_size;

__device__ double sum_of_magnitudes(Vector const& v) {
  return std::fabs(v[0]) + std::fabs(v[1]) + std::fabs(v[2]);
}

/// The images of one particle that may be near: so many `sides` along each axis, from `first` on.
struct alignas(16) Images {
  Vector x;
  Shift first;
  Triple<int> sides;
};

class Row {
 public:
  __device__ Row(SmallSearch const& search, int i) : search_(search), i_(i) {
    Structures const& given = search.given;
    x_ = given.particles.positions(i);
    if (given.system.given() && !find_system()) return;
    auto const cell = given.cells.vectors_of(static_cast<int>(system_));
    Triple<bool> const periodic = given.cells.periodicity_of(static_cast<int>(system_));
    for (int a = 0; a < 3; ++a) vectors_[a] = periodic[a] ? cell[a] : Vector{};
    duals_ = duals_of(completed(vectors_));
    // Within these limits, rounding changes a number of periods by much less than the margin.
    constexpr double most_skew = 100;
    constexpr double most_periods = 4;
    constexpr float margin = 1e-4F;
    is_usual_ = is_close(x_);
    for (int a = 0; a < 3; ++a) {
      if (!periodic[a]) duals_[a] = {};
      Vector const scaled = search.test.rules.cutoff * duals_[a];
      spans_[a] = sqrtf(static_cast<float>(plesio::dot(scaled, scaled))) + margin;
      is_usual_ &= is_close(cell[a]) && (!periodic[a] || cell[a] != Vector{}) &&
                   spans_[a] <= most_periods &&
                   sum_of_magnitudes(cell[a]) * sum_of_magnitudes(duals_[a]) <= most_skew;
    }
  }

  [[nodiscard]] __device__ bool is_usual() const { return is_usual_; }

  /// All lanes call `visit(is_edge, j, shift, d)` together. `all` is the warp's shared memory.
  template <class Visit>
  __device__ void for_each_image(Images* all, Visit const& visit) const {
    Structures const& given = search_.given;
    int const end = given.particles.positions.size;
    for (int first = search_.test.rules.half ? i_ : begin_; first < end; first += warp_size) {
      int const j = min(first + lane_index(), end - 1);
      std::int64_t const system = given.system.given() ? given.system(j) : 0;
      Images const own = images_of(j);
      bool const is_candidate = first + lane_index() < end && system == system_ && is_close(own.x);
      int const count = is_candidate ? own.sides[0] * own.sides[1] * own.sides[2] : 0;
      int const so_far = cuda::warp_inclusive_sum(count);
      __syncwarp();
      all[lane_index()] = own;
      __syncwarp();
      int const total = from_lane(so_far, warp_size - 1);
      for (int n = lane_index(); n - lane_index() < total; n += warp_size) {
        int owner = 0;
        for (int step = warp_size / 2; step > 0; step /= 2) {
          if (from_lane(so_far, owner + step - 1) <= n) owner += step;
        }
        Images const images = all[owner];
        Shift const shift = shift_of(images, n - from_lane(so_far - count, owner));
        Vector const d = base::displacement(vectors_, x_, images.x, shift);
        visit(n < total && search_.test.is_pair(i_, first + owner, shift, d), first + owner, shift,
              d);
      }
      if (cuda::any_lane(system > system_)) return;
    }
  }

 private:
  [[nodiscard]] __device__ bool is_close(Vector const& v) const {
    return sum_of_magnitudes(v) <= 0x1p14 * search_.test.rules.cutoff;
  }

  /// Returns false unless the systems follow each other without a gap, and this one is small.
  __device__ bool find_system() {
    constexpr int step = 2 * warp_size;
    Structures const& given = search_.given;
    system_ = given.system(i_);
    std::int64_t const before = i_ > 0 ? given.system(i_ - 1) : -1;
    int const probed = i_ - step * (lane_index() + 1);
    int const steps = __popc(ballot(probed >= 0 && given.system(probed) == system_));
    begin_ = max(i_ - step * (steps + 1), 0);
    bool const is_last = i_ == given.particles.positions.size - 1;
    return system_ >= 0 && system_ < given.systems &&
           (before == system_ || before == system_ - 1) &&
           (!is_last || system_ == given.systems - 1) && steps < warp_size;
  }

  [[nodiscard]] __device__ Images images_of(int j) const {
    Images images{search_.given.particles.positions(j), {}, {}};
    for (int a = 0; a < 3; ++a) {
      double const periods = is_close(images.x) ? plesio::dot(images.x - x_, duals_[a]) : 0;
      images.first[a] = -floor_to_int(periods + spans_[a]);
      images.sides[a] = floor_to_int(spans_[a] - periods) - images.first[a] + 1;
    }
    return images;
  }

  /// The numbers are so small that floats divide them exactly.
  __device__ static Shift shift_of(Images const& images, int n) {
    Shift shift = images.first;
    for (int a = 2; a > 0; --a) {
      auto const rest = static_cast<int>(
          __fdividef(static_cast<float>(n) + 0.5F, static_cast<float>(max(images.sides[a], 1))));
      shift[a] += n - rest * images.sides[a];
      n = rest;
    }
    shift[0] += n;
    return shift;
  }

  SmallSearch const& search_;
  int i_;
  std::int64_t system_ = 0;
  /// No particle of the system comes before this one.
  int begin_ = 0;
  bool is_usual_ = false;
  Vector x_{};
  /// Both are zero on open axes.
  Basis vectors_{};
  Basis duals_{};
  /// The cutoff in periods.
  Triple<float> spans_{};
};

__global__ void __launch_bounds__(bin_block_size, 4)
    count_edges(__grid_constant__ SmallSearch const search) {
  __shared__ Images images[warps][warp_size];
  __shared__ int counts[warps];
  cuda::ptx::follow_previous_kernel();
  int const warp = cuda::warp_in_block();
  int const i = static_cast<int>(blockIdx.x) * warps + warp;
  int count = 0;
  bool declines = false;
  if (i < search.given.particles.positions.size) {
    Row const row(search, i);
    declines = cuda::any_lane(!row.is_usual());
    if (!declines) {
      row.for_each_image(images[warp], [&](bool is_edge, int, Shift const&, Vector const&) {
        count += __popc(ballot(is_edge));
      });
    }
    search.counts[i] = count;
  }
  if (lane_index() == 0) counts[warp] = count;
  declines = __syncthreads_or(static_cast<int>(declines)) != 0;
  int const sum = cuda::warp_sum(lane_index() < warps ? counts[lane_index()] : 0);
  if (threadIdx.x == 0) search.block_counts[blockIdx.x] = declines ? -1 : sum;
}

__global__ void __launch_bounds__(bin_block_size, 4)
    write_edges(__grid_constant__ SmallSearch const search) {
  __shared__ Images images[warps][warp_size];
  cuda::ptx::follow_previous_kernel();
  int const warp = cuda::warp_in_block();
  int const i = static_cast<int>(blockIdx.x) * warps + warp;
  if (i >= search.given.particles.positions.size) return;
  std::int64_t before = lane_index() < warp ? search.counts[i - 1 - lane_index()] : 0;
#pragma unroll 8
  for (unsigned n = lane_index(); n < blockIdx.x; n += warp_size) before += search.block_counts[n];
  Row const row(search, i);
  before = cuda::warp_reduce(before, [](std::int64_t a, std::int64_t b) { return a + b; });
  EdgeColumns const& edges = search.edges;
  row.for_each_image(images[warp], [&](bool is_edge, int j, Shift const& shift, Vector const& d) {
    unsigned const lanes = ballot(is_edge);
    std::int64_t const n = before + cuda::lanes_before(lanes);
    before += __popc(lanes);
    if (!is_edge) return;
    if (edges.i.given()) edges.i.store(n, 0, i);
    if (edges.j.given()) edges.j.store(n, 0, j);
    for (int k = 0; k < 3 && edges.shifts.given(); ++k) edges.shifts.store(n, k, shift[k]);
    edges.store_lengths(n, {i, j, d, base::dot(d, d), 0});
  });
}

bool suits(Settings const& settings, Structures const& given) {
  constexpr double most_particles = 1 << 14;
  constexpr double most_candidates = 1 << 22;
  double const particles = given.particles.positions.size;
  double const cutoff = settings->cutoff.value_or(0);
  return cutoff > 1e-10 && cutoff < 1e10 && !given.particles.radii.given() &&
         !given.particles.types.given() && settings->type_cutoffs.empty() && settings->skin == 0 &&
         settings->nearest == 0 && settings->max_edges == 0 && particles > 0 &&
         particles <= most_particles && particles * particles <= most_candidates * given.systems;
}

}  // namespace

SmallSystems::SmallSystems(int device, Context context, Settings settings)
    : launcher_(cuda::Launcher::of(device)),
      context_(std::move(context)),
      settings_(std::move(settings)) {}

std::optional<std::int64_t> SmallSystems::count(Structures const& given) {
  if (!suits(settings_, given) || context_.stream->is_capturing()) return std::nullopt;
  int const rows = given.particles.positions.size;
  auto const tuning = cuda::toolkit::tuning_for(launcher_.architecture());
  std::vector<int> counts(divide_up(rows, tuning.bin_block_size / tuning.warp_size));
  search_ = {given, {}, nullptr, nullptr, {}};
  search_.test.rules.cutoff = settings_->cutoff.value_or(0);
  search_.test.rules.half = settings_->half;
  search_.test.rules.strict = settings_->strict;
  search_.counts = memory_.reserve<int>(*context_.allocator, std::int64_t{2} * rows);
  search_.block_counts = search_.counts + rows;
  launch(count_edges);
  context_.stream->copy_to_host(counts.data(), search_.block_counts, counts.size() * sizeof(int));
  if (*std::min_element(counts.begin(), counts.end()) < 0) return std::nullopt;
  return std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
}

void SmallSystems::write(EdgeColumns const& edges) {
  search_.edges = edges;
  launch(write_edges);
}

void SmallSystems::launch(void (*kernel)(SmallSearch)) const {
  std::int64_t const rows = search_.given.particles.positions.size;
  launcher_.launch(
      cuda::Kernel<SmallSearch>{
          kernel, {"plesio::python::small_systems", &cuda::toolkit::Tuning::bin_block_size}},
      cuda::Grid::covering, rows * launcher_.properties().warpSize, {*context_.stream, nullptr},
      search_);
}

}  // namespace plesio::detail::python
