// Finds the pairs of a tree as `search::PairSeeker` does, with a lane for each seeker. The warp
// walks around the seekers' box, through all size classes at once. Every seeker tests the points
// that are near the box, and their encounters queue up until there is one for each lane to decide.

#include <cfloat>

#include "cuda/device/atomics.cuh"
#include "cuda/device/ptx.cuh"
#include "cuda/launch/kernels.hpp"
#include "cuda/tree/tree_walk.cuh"
#include "search/tree_pairs.hpp"

namespace plesio::detail::cuda {
namespace {

using compiled::pair_block_size;
using search::Seekers;
using search::TreeSearch;

/// As `search::FoundEntries`, for one task. Its room starts with the numbers of its records. Those
/// without a shift follow, and those with one fill the room from its end.
class TaskEntries {
 public:
  using Counts = int[2];

  __device__ TaskEntries(TreeSearch const& args, int task, Counts& counts)
      : args_(args), words_(args.work.words + std::int64_t{task} * room), counts_(counts) {
    if (lane_index() < 2) counts[lane_index()] = 0;
  }

  /// Writes what is saved, if that is all.
  [[nodiscard]] __device__ bool write_saved() const {
    int const plain = words_[0];
    int const shifted = words_[1];
    if (!fits(plain, shifted)) return false;
    for (int n = lane_index(); n < plain + shifted; n += warp_size) {
      bool const is_shifted = n >= plain;
      int const* const saved = record(is_shifted, is_shifted ? n - plain : n);
      write(saved[0], saved[1], is_shifted ? Shift{saved[2], saved[3], saved[4]} : Shift{});
    }
    return true;
  }

  __device__ void add(int i, int entry, Shift const& shift) const {
    if (args_.fills) {
      write(i, entry, shift);
      return;
    }
    Atomics::add(args_.rows.counts + i, 1);
    bool const is_shifted = args_.has_shifts && shift != Shift{};
    int const n = is_shifted ? Atomics::add(counts_ + 1, 1) : Atomics::add(counts_, 1);
    if (!(is_shifted ? fits(0, n + 1) : fits(n + 1, 0))) {
      // That keeps the count from overflowing.
      atomicExch(counts_ + static_cast<int>(is_shifted), room);
      return;
    }
    int* const saved = record(is_shifted, n);
    saved[0] = i;
    saved[1] = entry;
    for (int a = 0; a < 3 && is_shifted; ++a) saved[2 + a] = shift[a];
  }

  __device__ void end_task() const {
    __syncwarp();
    if (!args_.fills && lane_index() < 2) words_[lane_index()] = counts_[lane_index()];
  }

 private:
  static constexpr int room = warp_size * search::saved_words;
  static constexpr int plain_words = 2;
  static constexpr int shifted_words = 5;

  __device__ static bool fits(int plain, int shifted) {
    return plain_words * (plain + 1) + shifted_words * shifted <= room;
  }

  [[nodiscard]] __device__ int* record(bool is_shifted, int n) const {
    return words_ + (is_shifted ? room - shifted_words * (n + 1) : plain_words * (n + 1));
  }

  __device__ void write(int i, int entry, Shift const& shift) const {
    args_.rows.store(args_.rows.at(i, Atomics::add(args_.work.cursors + i, 1)), entry, shift);
  }

  TreeSearch const& args_;
  int* words_;
  int* counts_;
};

/// An image of a point, and what its cutoff has beside the radii.
struct alignas(16) NearPoint {
  Vector x;
  double radius;
  double rest;
  int point;
};

struct WarpMemory {
  WarpWalk::Memory walk;
  double squared_reaches[walk_slots];
  double rests[walk_slots];
  Vector seekers[warp_size];
  NearPoint near[warp_size];
  /// A particle and a point.
  int2 encounters[2 * warp_size];
  TaskEntries::Counts counts;
};

class WarpSeeker {
 public:
  __device__ WarpSeeker(TreeSearch const& args, int task, WarpMemory& memory)
      : args_(args), task_(task), memory_(memory), found_(args, task, memory.counts) {}

  __device__ void run() {
    bool const of_members = task_ < args_.work.member_tasks;
    auto [next, end] =
        of_members
            ? search::PointRange{task_ * warp_size, min((task_ + 1) * warp_size, args_.members())}
            : search::tiles_of(args_, task_ - args_.work.member_tasks);
    if (next >= end || args_.members() == 0 || (args_.fills && found_.write_saved())) return;
    while (next < end) {
      Seekers seekers = of_members ? search::member_range(args_, next, end)
                                   : search::tile_range(args_, args_.cells.tiles[next]);
      next = of_members ? seekers.points.end : next + 1;
      take_seat(seekers);
      seek(seekers);
    }
    found_.end_task();
  }

 private:
  /// Gives each lane its seeker, and includes them all. Spare lanes repeat the last.
  __device__ void take_seat(Seekers& seekers) {
    own_ = min(seekers.points.begin + lane_index(), seekers.points.end - 1);
    i_ = seekers.indices[own_];
    if (seekers.are_members) {
      x_ = args_.tree.coordinates(own_);
      radius_ = args_.tree.radius(own_);
    } else {
      rules::ParticleSet const& set = args_.test.i_set;
      geometry::Geometry const& geometry = args_.geometries.all[seekers.system];
      auto const wrapped = search::is_bulk_inside(args_, seekers.system)
                               ? search::Wrapped::by(geometry, set.positions(i_), {})
                               : search::Wrapped::of(geometry, set.positions(i_));
      x_ = wrapped.x;
      radius_ = args_.test.rules.radii ? set.radii(i_) : 0;
      seekers.extent = warp_bound(wrapped.extent);
      seekers.are_moved = any_lane(wrapped.image_flags != Shift{});
    }
    for (int k = 0; k < 3; ++k) {
      double const first = from_lane(x_[k], 0);
      seekers.high[k] = min(__dadd_ru(first, warp_bound(__dsub_ru(x_[k], first))), DBL_MAX);
      seekers.low[k] = max(__dsub_rd(first, warp_bound(__dsub_ru(first, x_[k]))), -DBL_MAX);
    }
    seekers.largest_radius = warp_bound(radius_);
    __syncwarp();
    memory_.seekers[lane_index()] = x_;
  }

  __device__ void seek(Seekers const& seekers) {
    search::ImageRange images;
    images.serve(args_.geometries.all[seekers.system]);
    double const extent = seekers.extent + args_.tree.stats->extent;
    for (int first = seekers.first_sought; first < args_.classes.paired; first += walk_slots) {
      bool const has_slot = lane_index() < min(walk_slots, args_.classes.paired - first);
      auto const sought =
          has_slot ? search::Sought::of(args_, seekers, first + lane_index()) : search::Sought{};
      if (!any_lane(!sought.is_empty())) continue;
      images.for_each(images.near(seekers.low, seekers.high, warp_bound(sought.reach)), extent,
                      [&](search::Image const& image) { seek_image(seekers, sought, image); });
    }
  }

  __device__ void seek_image(Seekers const& seekers, search::Sought const& sought,
                             search::Image const& image) {
    WarpWalk walk(args_.tree, memory_.walk, sought.points);
    if (!sought.is_empty()) {
      memory_.squared_reaches[lane_index()] = sought.squared_reach_in(image);
      memory_.rests[lane_index()] = sought.rest_in(image);
    }
    Vector const low = seekers.low - image.translation;
    Vector const high = seekers.high - image.translation;
    // A long walk may be due to seekers that lie far apart, and then asks each of them.
    constexpr int usual_steps = 64;
    int steps = 0;
    auto const is_near = [&](int slot, search::Node const& node, int child) {
      Vector const child_low = corner(node.low, child);
      Vector const child_high = corner(node.high, child);
      double const limit = memory_.squared_reaches[slot];
      bool is_within = squared_gap(low, high, child_low, child_high) <= limit;
      if (!is_within || steps < usual_steps) return is_within;
#pragma unroll 1
      for (Vector const& seeker : memory_.seekers) {
        Vector const x = seeker - image.translation;
        is_within = squared_gap(x, x, child_low, child_high) <= limit;
        if (is_within) break;
      }
      return is_within;
    };

    int queued = 0;
    for (bool goes_on = true; goes_on; steps = min(steps + 1, usual_steps)) {
      Sighting const sighting = walk.next(is_near);
      goes_on = sighting.is_step;
      unsigned hits = goes_on ? meet(seekers, sighting, image, low, high) : 0;
      do {
        unsigned const lanes = ballot(hits != 0);
        if (hits != 0)
          memory_.encounters[queued + lanes_before(lanes)] = {i_,
                                                              memory_.near[lowest_bit(hits)].point};
        hits &= hits - 1;
        queued += __popc(lanes);
        if (queued < warp_size && goes_on) continue;
        int const count = min(queued, warp_size);
        queued -= count;
        decide(seekers, memory_.encounters + queued, count, image.shift);
      } while (any_lane(hits != 0));
    }
  }

  /// Lists the points that are near the seekers' box, and returns those near the lane's own seeker.
  __device__ unsigned meet(Seekers const& seekers, Sighting const& sighting,
                           search::Image const& image, Vector const& low, Vector const& high) {
    Combine const combine = search::either_row(args_.test.rules);
    search::Leaf const& leaf = args_.tree.leaves[sighting.point / search::tree_width];
    int const child = lane_index() % search::tree_width;
    Vector const x = corner(leaf.coordinates, child);
    double const radius = __ldg(&leaf.radii[child]);
    double const rest = memory_.rests[sighting.slot];
    double const reach = combined(combine, seekers.largest_radius, radius) + rest;
    bool const is_near = sighting.has_point && squared_gap(low, high, x, x) <= reach * reach;
    unsigned const lanes = ballot(is_near);
    if (lanes == 0) return 0;
    if (is_near)
      memory_.near[lanes_before(lanes)] = {x + image.translation, radius, rest, sighting.point};
    __syncwarp();

    // A member seeks the points after itself, and meets its own images in one direction.
    int const first_sought =
        seekers.are_members ? own_ + static_cast<int>(geometry::direction(image.shift) <= 0) : 0;
    unsigned hits = 0;
    auto const test_all = [&](Combine how) {
#pragma unroll 2
      for (int n = __popc(lanes) - 1; n >= 0; --n) {
        NearPoint const other = memory_.near[n];
        Vector const d = other.x - x_;
        double const cutoff = combined(how, radius_, other.radius) + other.rest;
        bool const is_hit = fma(d[0], d[0], fma(d[1], d[1], d[2] * d[2])) <= cutoff * cutoff;
        hits = 2 * hits + static_cast<unsigned>(is_hit && other.point >= first_sought);
      }
    };
    combine == Combine::sum ? test_all(Combine::sum) : test_all(combine);
    return seekers.points.begin + lane_index() < seekers.points.end ? hits : 0;
  }

  __device__ void decide(Seekers const& seekers, int2 const* encounters, int count,
                         Shift const& image) {
    __syncwarp();
    if (lane_index() < count) {
      int2 const own = encounters[lane_index()];
      search::find_entries(args_, args_.geometries.all[seekers.system], seekers,
                           {own.x, own.y, image}, found_);
    }
    __syncwarp();
  }

  TreeSearch const& args_;
  int task_;
  WarpMemory& memory_;
  TaskEntries found_;

  // The calling lane's seeker.
  int own_ = 0;
  int i_ = 0;
  Vector x_{};
  double radius_ = 0;
};

__global__ void __launch_bounds__(pair_block_size, 768 / pair_block_size)
    tree_pairs(__grid_constant__ TreeSearch const args) {
  constexpr int warps = pair_block_size / warp_size;
  __shared__ WarpMemory memory[warps];
  ptx::follow_previous_kernel();
  int const warp = warp_in_block();
  int task = static_cast<int>(blockIdx.x) * warps + warp;
  if (task >= args.work.tasks || !args.is_due()) return;
  // The rare classes come last among the members. They take longest, and so start first.
  if (task < args.work.member_tasks) task = args.work.member_tasks - 1 - task;
  if (task == 0) args.announce(Filter::scalar);
  WarpSeeker(args, task, memory[warp]).run();
}

}  // namespace

Kernel<TreeSearch> const kernels::tree_pairs{
    cuda::tree_pairs, {"plesio::tree_pairs", &toolkit::Tuning::pair_block_size}};

}  // namespace plesio::detail::cuda
