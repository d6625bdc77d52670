// Finds a few of the nearest for consecutive rows at once, with a lane for each. The lanes share
// one walk, and each keeps its nearest so far in order, as *keys*: the leading bits of a squared
// distance in float, and then a number for the point. Exact distances then settle the order. A row
// that this cannot settle is left to `NearestSeeker`: one near a period, with a tie at its last
// place, or among far neighbors. It is included once for each instruction set.

#include <algorithm>
#include <climits>

#include "simd/settled_rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

class NearestBundle {
  static constexpr int width = search::tree_width;
  /// The numbers that a key can give its point.
  static constexpr int places = 1 << 10;
  /// The keys of 2^-100 and 2^120. Floats hold the squares that a bundle goes by, which lie from
  /// the first up to `most_square`, far from underflow and overflow.
  static constexpr int least_key = 27 << 23;
  static constexpr int no_key = 247 << 23;
  static constexpr float most_square = 1e30F;
  /// So many keys pass the slots together.
  static constexpr int batch = 4;
  static constexpr int most_waiting = 16;

  struct alignas(4 * lanes) Keys {
    int of_lanes[lanes];
  };

 public:
  NearestBundle(search::TreeSearch const& args, SettledRows& settled)
      : args_(args), tree_(args.tree), wanted_(args.work.nearest), settled_(settled) {}

  void run() {
    // In a crystal nearly all rows have ties, so it passes over more rows after each failure.
    int pause = 0;
    for (auto [first, end] = settled_.tasks(); first < end; first += size_ + pause) {
      int const before = settled_.count();
      if (start(first, end) && seek()) write();
      pause = settled_.count() > before ? 0 : 2 * pause + size_ / 4;
    }
  }

 private:
  /// Takes the rows of one system. Lanes that cannot take part follow one that can. Returns false
  /// if none can.
  bool start(int first, int end) {
    active_ = 0;
    for (size_ = 0; size_ < min(lanes, end - first); ++size_) {
      if (!settled_.locate(first + size_, rows_[size_])) continue;
      if (active_ != 0 && rows_[size_].system != leader().system) break;
      active_ |= 1U << size_;
    }
    if (active_ == 0) return false;
    points_ = settled_.points_of(leader().system);
    first_point_ = args_.test.rules.queries ? -lanes : first;
    origin_ = leader().x;
    probe_ = {origin_, origin_, 0, INT_MAX};
    for (int lane = 0; lane < lanes; ++lane) {
      if (!is_active(lane)) rows_[lane].x = origin_;
      Vector const& x = rows_[lane].x;
      for (int k = 0; k < 3; ++k) {
        probe_.low[k] = min(probe_.low[k], x[k]);
        probe_.high[k] = max(probe_.high[k], x[k]);
        own_[k][lane] = static_cast<float>(x[k] - origin_[k]);
      }
    }
    Vector const diagonal = probe_.high - probe_.low;
    return dot(diagonal, diagonal) < most_square;
  }

  [[nodiscard]] PlainRow const& leader() const { return rows_[lowest_bit(active_)]; }

  [[nodiscard]] bool is_active(int lane) const { return (active_ >> lane & 1U) != 0; }

  /// Returns false if the rows lie so far apart that each is better served alone.
  bool seek() {
    for (int slot = 0; slot <= wanted_; ++slot) store(splat(no_key), kept_[slot].of_lanes);
    store(squares({0, 0, 0}) * splat(0x1p-27F), slack_);
    taken_ = inserted_ = fetched_ = 0;
    // The leaves around the rows along the curve give the first bounds.
    int const middle = args_.test.rules.queries
                           ? search::point_near(tree_, points_, rows_[size_ / 2].x)
                           : first_point_ + size_ / 2;
    int const around = lanes / 2 + wanted_;
    int const first = max(min(middle - around, points_.end - 2 * around), points_.begin) / width;
    int const last =
        (min(max(middle + around, points_.begin + 2 * around), points_.end) - 1) / width;
    for (int leaf = first; leaf <= last; ++leaf) take<true>(leaf);
    insert_waiting();
    int budget = 32 * (wanted_ + lanes);
    if (!aim()) return false;
    search::walk_tree<VectorLanes>(tree_, points_, probe_, [&](int const* leaves, int count) {
      budget -= count;
      for (int n = 0; n < count && budget >= 0; ++n) {
        if ((leaves[n] >= first && leaves[n] <= last) || !is_near(leaves[n])) continue;
        take<false>(leaves[n]);
        if (taken_ > places - width - batch) budget = -1;
      }
      if (budget < 0 || !aim()) probe_.squared_reach = budget = -1;
    });
    insert_waiting();
    return budget >= 0 && aim();
  }

  /// For each lane: no point whose square in float or in double is greater can be among its
  /// nearest. The manual's page on exactness has the reason.
  [[nodiscard]] FloatVector bounds() const {
    auto const last = hn::Max(load(kept_[wanted_ - 1].of_lanes), splat(least_key));
    return hn::BitCast(Floats(), last) * splat(1 + 0x1p-12F) + load(slack_);
  }

  /// Shortens the reach of the walk. Returns false if that is too long for floats.
  bool aim() {
    probe_.squared_reach = hn::GetLane(hn::MaxOfLanes(Floats(), bounds()));
    return probe_.squared_reach < most_square;
  }

  static FloatVector squares_of(FloatVector x, FloatVector y, FloatVector z) {
    return hn::MulAdd(z, z, hn::MulAdd(y, y, x * x));
  }

  /// From each lane to a point, which is given from the origin.
  [[nodiscard]] FloatVector squares(Triple<float> const& x) const {
    return squares_of(splat(x[0]) - load(own_[0]), splat(x[1]) - load(own_[1]),
                      splat(x[2]) - load(own_[2]));
  }

  /// Whether the box around a `leaf` is within the bound of some lane.
  [[nodiscard]] bool is_near(int leaf) const {
    search::Node const& parent = tree_.node(1, leaf / width);
    FloatVector gaps[3];
    for (int k = 0; k < 3; ++k) {
      auto const low = splat(static_cast<float>(parent.low[k][leaf % width] - origin_[k]));
      auto const high = splat(static_cast<float>(parent.high[k][leaf % width] - origin_[k]));
      gaps[k] = hn::Max(low, hn::Min(high, load(own_[k]))) - load(own_[k]);
    }
    return !hn::AllFalse(Floats(), squares_of(gaps[0], gaps[1], gaps[2]) <= bounds());
  }

  /// Lists the points that some lane needs, so that a CPU has no branch to guess for each.
  template <bool may_have_rows>
  void take(int leaf) {
    fetch_a_row();
    float others[3][width];
    for (int k = 0; k < 3; ++k) {
      for (int n = 0; n < width; ++n)
        others[k][n] = static_cast<float>(tree_.leaves[leaf].coordinates[k][n] - origin_[k]);
    }
    auto const highest = load(kept_[wanted_].of_lanes);
    auto const own_points = hn::Iota(Ints(), first_point_);
    search::Children const members = search::children_with(points_, 0, leaf);
    int taken = taken_;
    for (int n = 0; n < width; ++n) {
      auto key = hn::BitCast(Ints(), squares({others[0][n], others[1][n], others[2][n]}));
      // A member is not among its own nearest.
      if constexpr (may_have_rows)
        key = hn::IfThenElse(own_points == splat(leaf * width + n), splat(no_key), key);
      store(hn::AndNot(splat(places - 1), key) | splat(taken),
            waiting_[taken % most_waiting].of_lanes);
      taken_points_[taken] = leaf * width + n;
      taken +=
          static_cast<int>(!hn::AllFalse(Ints(), key < highest)) & static_cast<int>(members >> n);
    }
    taken_ = taken;
    while (taken_ - inserted_ >= batch) insert_batch();
  }

  /// Rows lie anywhere in the caller's tables. They are asked for one by one, while there is other
  /// work to do.
  void fetch_a_row() {
    if (fetched_ < size_ && is_active(fetched_)) args_.table.prefetch_row(rows_[fetched_].i);
    ++fetched_;
  }

  void insert_waiting() {
    for (; taken_ % batch != 0; ++taken_)
      store(splat(no_key), waiting_[taken_ % most_waiting].of_lanes);
    while (inserted_ < taken_) insert_batch();
  }

  void insert_batch() {
    IntVector moving[batch];
    for (int n = 0; n < batch; ++n)
      moving[n] = load(waiting_[inserted_ % most_waiting + n].of_lanes);
    inserted_ += batch;
    for (Keys *slot = kept_, *const end = slot + wanted_ + 1; slot < end; ++slot) {
      auto kept = load(slot->of_lanes);
      for (auto& key : moving) {
        auto const lower = hn::Min(kept, key);
        key = hn::Max(kept, key);
        kept = lower;
      }
      store(kept, slot->of_lanes);
    }
  }

  /// Writes the rows whose next nearest is surely further than their last, with no image nearer.
  void write() {
    while (fetched_ < size_) fetch_a_row();
    float reaches[lanes];
    store(bounds(), reaches);
    auto const next = hn::AndNot(splat(places - 1), load(kept_[wanted_].of_lanes));
    bool const has_images = settled_.sees_images(leader().system, probe_);
    for (Mask apart = active_ & bits_of(Floats(), bounds() < hn::BitCast(Floats(), next));
         apart != 0; apart &= apart - 1) {
      int const lane = lowest_bit(apart);
      PlainRow const& row = rows_[lane];
      if (!has_images || !settled_.sees_images(row.system, {row.x, row.x, reaches[lane], 0}))
        write_row(lane);
    }
  }

  void write_row(int lane) {
    auto const point_in = [&](int slot) {
      return taken_points_[kept_[slot].of_lanes[lane] & (places - 1)];
    };
    search::Candidate found[search::nearest_in_bundles];
    search::CandidateSegment const all{found, wanted_};
    Vector const x = rows_[lane].x;
    double before = -1;
    for (int n = 0; n < all.size(); ++n) {
      Vector const d = tree_.coordinates(point_in(n)) - x;
      found[n] = {dot(d, d), tree_.indices[point_in(n)], {}};
      if (dot(d, d) <= before) {
        for (int k = n; k > 0 && all.less(k, k - 1); --k) all.swap(k, k - 1);
      }
      before = max(before, dot(d, d));
    }
    settled_.settle(rows_[lane], found, point_in(0));
  }

  /// One more than the nearest shows whether the last of those has a tie.
  Keys kept_[search::nearest_in_bundles + 1];
  /// The keys from `inserted_` up to `taken_`, in a ring.
  Keys waiting_[most_waiting];
  /// Per lane: its position from `origin_`, and what rounding that may add to a square.
  alignas(4 * lanes) float own_[3][lanes];
  alignas(4 * lanes) float slack_[lanes];
  PlainRow rows_[lanes];
  int taken_points_[places];

  search::TreeSearch const& args_;
  search::Tree const& tree_;
  int wanted_;
  SettledRows& settled_;

  // Of the bundle at hand.
  /// The member that the first lane is, or a number so low that no lane is one.
  int first_point_ = 0;
  int size_ = 0;
  Mask active_ = 0;
  search::PointRange points_{};
  Vector origin_{};
  search::Probe probe_{};
  int taken_ = 0;
  int inserted_ = 0;
  int fetched_ = 0;
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
