// Finds a few of the nearest for 32 consecutive rows at once, with a lane for each. The lanes share
// one walk, and each keeps its nearest so far in registers, in order. A row that this cannot settle
// is left to `tree_nearest`: one near a period, with many equal distances, or among far neighbors.

#include <climits>

#include "cuda/device/ptx.cuh"
#include "cuda/launch/launcher.hpp"
#include "cuda/tree/tree_walk.cuh"

namespace plesio::detail::cuda {
namespace {

using compiled::pair_block_size;
using search::PointRange;
using search::tree_width;

/// A key has the *lead* of a squared distance, and then the place of its point among the leaves
/// that the warp has taken. Leads rise with the distances, but may be equal where those are not.
constexpr unsigned place_bits = 11;
constexpr unsigned places = 1U << place_bits;
constexpr int most_leaves = places / tree_width;

/// Leads have 15 bits of a double's fraction, and span 64 octaves.
class Leads {
 public:
  static constexpr unsigned last = UINT_MAX >> place_bits;

  /// No square of interest is much greater than one whose high word is `typical`.
  __device__ explicit Leads(int typical) : base_(typical - 48 * octave) {}

  /// Whether all its squares are far from overflow and underflow.
  [[nodiscard]] __device__ bool is_usable() const {
    return base_ > 100 * octave && base_ < 1900 * octave;
  }
  [[nodiscard]] __device__ unsigned of(double square) const {
    return min(static_cast<unsigned>(max(__double2hiint(square) - base_, 0)) >> dropped_bits,
               +last);
  }
  /// All squares with this lead are less.
  [[nodiscard]] __device__ double end_of(unsigned lead) const {
    return lead == last ? HUGE_VAL
                        : __hiloint2double(base_ + static_cast<int>((lead + 1) << dropped_bits), 0);
  }

 private:
  static constexpr int octave = 1 << 20;
  static constexpr unsigned dropped_bits = 5;

  int base_;
};

template <int slots>
struct BundleMemory {
  int leaves[most_leaves];
  union {
    WarpWalk::Memory walk;
    unsigned keys[warp_size][slots + 1];
  };
};

/// The last of the wanted is in a fixed slot, so unused slots come first. The two after it show
/// whether all with its lead are kept.
template <int slots>
class Bundle {
  static constexpr int last_wanted = slots - 1 - search::spare_slots;

 public:
  __device__ Bundle(search::TreeSearch const& args, BundleMemory<slots>& memory, int task)
      : args_(args),
        memory_(memory),
        task_(task),
        first_slot_(last_wanted + 1 - args.work.nearest) {}

  /// Returns whether this lane's row is settled.
  __device__ bool run() {
    if (!start()) return false;
    int const middle = args_.test.rules.queries
                           ? search::point_near(args_.tree, points_, from_lane(x_, warp_size / 2))
                           : from_lane(task_, warp_size / 2);
    // These leaves hold enough for every lane, and come first.
    int const seeds = max(slots, +warp_size) / tree_width + 2;
    int const first_leaf = divide_up(points_.begin, +tree_width);
    int const end_leaf = points_.end / tree_width;
    if (end_leaf - first_leaf < seeds) return false;
    int const seed = min(max(middle / tree_width - seeds / 2, first_leaf), end_leaf - seeds);
    Vector const d = args_.tree.coordinates(seed * tree_width) - x_;
    leads_ = Leads(warp_max(__double2hiint(dot(d, d))));
    if (!leads_.is_usable()) return false;
#pragma unroll
    for (int n = 0; n < slots; ++n) keys_[n] = n < first_slot_ || !is_active_ ? 0 : UINT_MAX;
    for (int n = 0; n < seeds; ++n) take(seed + n);
    if (!take_others({seed, seed + seeds})) return false;
    bool const is_settled = is_active_ && is_complete();
    write(ballot(is_settled));
    return is_settled;
  }

 private:
  __device__ static Vector from_lane(Vector const& x, int lane) {
    return {cuda::from_lane(x[0], lane), cuda::from_lane(x[1], lane), cuda::from_lane(x[2], lane)};
  }
  __device__ static int from_lane(int value, int lane) { return cuda::from_lane(value, lane); }

  /// Lanes that cannot take part follow one that can. Returns false if none can.
  __device__ bool start() {
    i_ = task_ < args_.work.tasks ? args_.row_of(task_) : -1;
    is_active_ = i_ >= 0 && args_.test.has_row(i_) && args_.i_checks[i_] >= 0;
    int const system = is_active_ ? args_.geometries.system_of(i_) : -1;
    if (is_active_) {
      x_ = args_.test.i_set.positions(i_);
      auto const own = search::Wrapped::of(args_.geometries.all[system], x_);
      is_active_ = own.x == x_ && own.image_flags == Shift{};
    }
    unsigned const able = ballot(is_active_);
    if (able == 0 || args_.tree.stats->any_moved) return false;
    int const leader = lowest_bit(able);
    system_ = from_lane(system, leader);
    is_active_ = is_active_ && system == system_;
    Vector const led = from_lane(x_, leader);
    if (!is_active_) x_ = led;
    points_ = {args_.tree.starts[system_], args_.tree.starts[system_ + 1]};
    return points_.begin < points_.end;
  }

  [[nodiscard]] __device__ double bound() const {
    return leads_.end_of(keys_[last_wanted] >> place_bits);
  }

  __device__ void take(int leaf) {
    auto const& coordinates = args_.tree.leaves[leaf].coordinates;
    int const own_point = args_.test.rules.queries ? -1 : task_;
    if (lane_index() == 0) memory_.leaves[taken_] = leaf;
    unsigned keys[tree_width];
#pragma unroll
    for (int n = 0; n < tree_width; ++n) {
      Vector const d = corner(coordinates, n) - x_;
      keys[n] = leads_.of(dot(d, d)) << place_bits | (taken_ * tree_width + n);
    }
    ++taken_;
    unsigned wanted = 0;
#pragma unroll
    for (int n = 0; n < tree_width; ++n)
      wanted |= static_cast<unsigned>(keys[n] <= (keys_[last_wanted] | (places - 1))) << n;
    wanted &= is_active_ ? search::children_with(points_, 0, leaf) : 0;
    if (own_point >> search::tree_bits == leaf) wanted &= ~(1U << own_point % tree_width);
    // Each lane inserts its own next key, so the warp takes as many turns as one lane needs.
    for (; any_lane(wanted != 0); wanted &= wanted - 1) {
      unsigned key = UINT_MAX;
#pragma unroll
      for (int n = tree_width - 1; n >= 0; --n) key = (wanted >> n & 1U) != 0 ? keys[n] : key;
#pragma unroll
      for (int n = slots - 1; n > 0; --n) keys_[n] = max(keys_[n - 1], min(keys_[n], key));
      keys_[0] = min(keys_[0], key);
    }
  }

  /// Takes the leaves that some lane needs, but for those that are `done`. Returns false if the
  /// rows lie so far apart that each is better served alone.
  __device__ bool take_others(PointRange const& done) {
    // The tests of boxes round differently.
    constexpr double margin = 1 + search::tree_roundoff;
    Vector low{};
    Vector high{};
    for (int k = 0; k < 3; ++k) {
      low[k] = -warp_max(-x_[k]);
      high[k] = warp_max(x_[k]);
    }
    double reach = 0;
    auto const is_near = [&](int /*slot*/, search::Node const& node, int child) {
      return squared_gap(low, high, corner(node.low, child), corner(node.high, child)) <= reach;
    };
    WarpWalk walk(args_.tree, memory_.walk, lane_index() == 0 ? points_ : PointRange{});
    for (int steps = 0; steps < most_leaves; ++steps) {
      reach = margin * leads_.end_of(warp_max(static_cast<int>(keys_[last_wanted] >> place_bits)));
      Sighting const seen = walk.next(is_near);
      if (!seen.is_step) return true;
      unsigned const with_points = ballot(seen.has_point);
      for (int first = 0; first < warp_size; first += tree_width) {
        int const leaf = from_lane(seen.point, first) / tree_width;
        if ((with_points >> first & 0xFFU) == 0 || (leaf >= done.begin && leaf < done.end))
          continue;
        search::Node const& node = args_.tree.node(1, leaf / tree_width);
        double const gap = squared_gap(x_, x_, corner(node.low, leaf % tree_width),
                                       corner(node.high, leaf % tree_width));
        if (!any_lane(is_active_ && gap <= margin * bound())) continue;
        if (taken_ == most_leaves) return false;
        take(leaf);
      }
    }
    return false;
  }

  /// Whether the lane has all of its nearest, and no periodic image can be among them.
  [[nodiscard]] __device__ bool is_complete() const {
    unsigned const lead = keys_[last_wanted] >> place_bits;
    if (lead == 0 || keys_[slots - 1] >> place_bits == lead) return false;
    search::ImageRange images;
    images.serve(args_.geometries.all[system_]);
    return images.shortest_period() == HUGE_VAL ||
           images.near(x_, x_, std::sqrt(bound())).count() == 1;
  }

  [[nodiscard]] __device__ search::Candidate candidate(unsigned key, Vector const& x) const {
    int const point = memory_.leaves[key % places / tree_width] * tree_width + key % tree_width;
    Vector const d = args_.tree.coordinates(point) - x;
    return {dot(d, d), args_.tree.indices[point], {}};
  }

  /// The lanes share out the entries of the `settled` rows. Those with equal leads find their
  /// columns by their exact distances.
  __device__ void write(unsigned settled) {
    __syncwarp();
#pragma unroll
    for (int n = 0; n < slots; ++n) memory_.keys[lane_index()][n] = keys_[n];
    __syncwarp();
    int const wanted = args_.work.nearest;
    int longest = 0;
    for (int item = lane_index(); item < warp_size * slots; item += warp_size) {
      int const lane = item / slots;
      int const slot = item % slots;
      Vector const x = from_lane(x_, lane);
      int const i = from_lane(i_, lane);
      unsigned const* const keys = memory_.keys[lane];
      unsigned const lead = keys[slot] >> place_bits;
      if ((settled >> lane & 1U) == 0 || slot < first_slot_ ||
          lead > keys[last_wanted] >> place_bits)
        continue;
      search::Candidate const own = candidate(keys[slot], x);
      int column = slot - first_slot_;
      for (int way = -1; way <= 1; way += 2) {
        for (int n = slot + way; n >= first_slot_ && n < slots && keys[n] >> place_bits == lead;
             n += way) {
          search::Candidate const other = candidate(keys[n], x);
          bool const precedes = other.squared_distance != own.squared_distance
                                    ? other.squared_distance < own.squared_distance
                                    : other.entry < own.entry;
          column += static_cast<int>(precedes) - static_cast<int>(way < 0);
        }
      }
      if (column >= wanted) continue;
      args_.store_nearest(i, column, own);
      if (column < wanted - 1 || args_.kth_distances == nullptr) continue;
      double const distance = args_.kth_distances[i] = std::sqrt(own.squared_distance);
      longest = max(longest, std::ilogb(distance) + search::Report::exponent_bias);
    }
    longest = warp_max(longest);
    if (lane_index() > 0) return;
    if (longest > args_.report->longest_exponent)
      atomicMax(&args_.report->longest_exponent, longest);
    atomicAdd(&args_.report->bundled_rows, __popc(settled));
  }

  search::TreeSearch const& args_;
  BundleMemory<slots>& memory_;
  int task_;
  int first_slot_;

  int i_ = -1;
  bool is_active_ = false;
  int system_ = 0;
  Vector x_{};
  PointRange points_{};
  Leads leads_{0};
  int taken_ = 0;
  unsigned keys_[slots];
};

template <int slots>
__global__ void __launch_bounds__(pair_block_size)
    seek_in_bundles(__grid_constant__ search::TreeSearch const args) {
  __shared__ BundleMemory<slots> memory[pair_block_size / warp_size];
  ptx::follow_previous_kernel();
  auto const task = static_cast<int>(toolkit::thread_index());
  if (task - lane_index() >= args.work.tasks || !args.is_due()) return;
  bool const is_settled = Bundle<slots>(args, memory[warp_in_block()], task).run();
  if (task < args.work.tasks) args.work.settled[task] = is_settled;
}

template <int slots, int... more>
void launch_smallest(Launcher& launcher, search::Queue const& queue,
                     search::TreeSearch const& args) {
  if constexpr (sizeof...(more) > 0) {
    if (args.work.nearest + search::spare_slots > slots)
      return launch_smallest<more...>(launcher, queue, args);
  }
  launcher.launch(
      Kernel<search::TreeSearch>{seek_in_bundles<slots>,
                                 {"plesio::bundle_nearest", &toolkit::Tuning::pair_block_size}},
      Grid::covering, args.work.tasks, queue, args);
}

}  // namespace

void bundle_nearest(Launcher& launcher, search::Queue const& queue,
                    search::TreeSearch const& args) {
  launch_smallest<6, 12, 18, 26, 34, 44, 54, search::nearest_in_bundles + search::spare_slots>(
      launcher, queue, args);
}

}  // namespace plesio::detail::cuda
