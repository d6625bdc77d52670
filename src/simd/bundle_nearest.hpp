// Finds the nearest of the members of one leaf together, each in a lane. A lane keeps its nearest
// so far in order, as *keys*: the leading bits of a squared distance, and then the point. Exact
// distances then settle the order. It is included once for each instruction set.

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "search/candidates.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// `Candidates` that may know a row's nearest already. That leaves the rows near a period, with a
/// tie at their last place or in an uneven leaf to the usual search.
template <class Lanes>
class BundledCandidates : public search::Candidates<Lanes> {
  static constexpr int width = search::tree_width;
  static constexpr int most_nearest = 32;
  static constexpr std::uint64_t point_mask = (1U << 30U) - 1;
  /// No key is infinite or subnormal.
  static constexpr double least_square = 1e-300;
  static constexpr double most_square = 1e300;

  using Doubles = hn::CappedTag<double, width>;
  static constexpr int step = static_cast<int>(hn::MaxLanes(Doubles()));

  struct alignas(64) Keys {
    double of_lanes[width];
  };

 public:
  BundledCandidates(search::TreeSearch const& args, int worker)
      : search::Candidates<Lanes>(args.work, worker),
        args_(args),
        tree_(args.tree),
        wanted_(args.work.nearest),
        patience_(suits(args) ? most_failures : 0) {}

  /// Returns whether it now holds the nearest of that `point`.
  bool recall(int point, search::ImageRange const& images) {
    if (patience_ == 0) return false;
    if (point / width != leaf_) {
      leaf_ = point / width;
      settled_ = seek(images);
      patience_ = settled_ != 0 ? most_failures : patience_ - 1;
    }
    int const lane = point % width;
    if ((settled_ >> lane & 1U) == 0) return false;
    Vector const own = tree_.coordinates(point);
    this->take(wanted_, [&](int n) {
      auto const other = static_cast<int>(bits_of_key(n, lane) & point_mask);
      Vector const d = tree_.coordinates(other) - own;
      return search::Candidate{dot(d, d), tree_.indices[other], {}};
    });
    ++recalled_;
    return true;
  }

  /// The rows that it has known.
  [[nodiscard]] int recalled() const { return recalled_; }

 private:
  /// In a crystal nearly all rows have ties, so it gives up after so many leaves in a row.
  static constexpr int most_failures = 16;

  static bool suits(search::TreeSearch const& args) {
    rules::PairRules const& rules = args.test.rules;
    return !rules.queries && args.goes_by_distance() && args.work.nearest <= most_nearest &&
           args.tree.sections == 1 && !args.tree.stats->any_moved &&
           args.members() > args.work.nearest + 1;
  }

  [[nodiscard]] std::uint64_t bits_of_key(int slot, int lane) const {
    std::uint64_t bits = 0;
    hwy::CopyBytes<sizeof bits>(&kept_[slot].of_lanes[lane], &bits);
    return bits;
  }

  /// No nearer point has a greater squared distance than this, for a key in the last slot.
  [[nodiscard]] static double bound_of(double key) { return key * (1 + 0x1p-21); }

  /// Returns the lanes that are settled.
  search::Children seek(search::ImageRange const& images) {
    search::PointRange const all{0, args_.members()};
    search::Node const& parent = tree_.node(1, leaf_ / width);
    search::Probe probe{{}, {}, 0, INT_MAX};
    for (int k = 0; k < 3; ++k) {
      probe.low[k] = parent.low[k][leaf_ % width];
      probe.high[k] = parent.high[k][leaf_ % width];
    }
    // The last leaf may be short, and one with surplus points has those at infinity.
    auto const& own = tree_.leaves[leaf_].coordinates[0];
    if ((leaf_ + 1) * width > all.end || !(*std::max_element(own, own + width) < HUGE_VAL))
      return 0;
    for (int slot = 0; slot <= wanted_; ++slot)
      std::fill_n(kept_[slot].of_lanes, width, 2 * most_square);

    // The leaves beside it along the curve give the first bounds.
    int const around = wanted_ / 4 + 1;
    int const last = std::min(leaf_ + around, (all.end - 1) / width);
    int const first = std::max(leaf_ - around, 0);
    for (int leaf = first; leaf <= last; ++leaf) take_leaf(leaf, all);
    probe.squared_reach = squared_reach();
    int budget = 32 * (wanted_ + width);
    search::walk_tree<Lanes>(tree_, all, probe, [&](int const* leaves, int count) {
      for (int n = 0; n < count; ++n) {
        if ((leaves[n] < first || leaves[n] > last) && is_near(leaves[n]))
          take_leaf(leaves[n], all);
      }
      budget -= count;
      probe.squared_reach = budget >= 0 ? squared_reach() : -1;
    });
    if (budget < 0 ||
        images.near(probe.low, probe.high, std::sqrt(probe.squared_reach)).count() > 1)
      return 0;

    search::Children settled = 0;
    for (int lane = 0; lane < width; ++lane) {
      bool const is_apart =
          (bits_of_key(wanted_ - 1, lane) | point_mask) < bits_of_key(wanted_, lane);
      settled |= static_cast<search::Children>(is_apart) << lane;
    }
    return settled;
  }

  /// It takes in all that could tie with the last of the nearest.
  [[nodiscard]] double squared_reach() const {
    auto const& last = kept_[wanted_ - 1].of_lanes;
    return bound_of(*std::max_element(last, last + width));
  }

  /// Whether the box around another `leaf` is within the bound of some lane.
  [[nodiscard]] bool is_near(int leaf) const {
    Doubles const d;
    search::Node const& parent = tree_.node(1, leaf / width);
    auto any = hn::FirstN(d, 0);
    for (int n = 0; n < width; n += step) {
      auto sum = hn::Zero(d);
      for (int k = 0; k < 3; ++k) {
        auto const own = hn::Load(d, tree_.leaves[leaf_].coordinates[k] + n);
        auto const gap = hn::Max(hn::Max(hn::Sub(hn::Set(d, parent.low[k][leaf % width]), own),
                                         hn::Sub(own, hn::Set(d, parent.high[k][leaf % width]))),
                                 hn::Zero(d));
        sum = hn::Add(sum, hn::Mul(gap, gap));
      }
      auto const bound =
          hn::Mul(hn::Load(d, kept_[wanted_ - 1].of_lanes + n), hn::Set(d, bound_of(1)));
      any = hn::Or(any, hn::Le(sum, bound));
    }
    return !hn::AllFalse(d, any);
  }

  /// Lists the points that some lane needs, so that a CPU has no branch to guess for each.
  void take_leaf(int leaf, search::PointRange const& all) {
    Doubles const d;
    hn::RebindToUnsigned<Doubles> const words;
    auto const& own = tree_.leaves[leaf_].coordinates;
    auto const& others = tree_.leaves[leaf].coordinates;
    Keys found[width + 1];
    int count = 0;
    for (int other = 0, end = std::min(+width, all.end - leaf * width); other < end; ++other) {
      auto const point = hn::Set(words, static_cast<std::uint64_t>(leaf) * width + other);
      auto any = hn::FirstN(d, 0);
      for (int n = 0; n < width; n += step) {
        auto sum = hn::Zero(d);
        for (int k = 0; k < 3; ++k) {
          auto const gap = hn::Sub(hn::Set(d, others[k][other]), hn::Load(d, own[k] + n));
          sum = k == 0 ? hn::Mul(gap, gap) : hn::Add(sum, hn::Mul(gap, gap));
        }
        sum = hn::Min(hn::Max(sum, hn::Set(d, least_square)), hn::Set(d, most_square));
        auto const key = hn::BitCast(
            d, hn::Or(hn::AndNot(hn::Set(words, point_mask), hn::BitCast(words, sum)), point));
        hn::Store(key, d, found[count].of_lanes + n);
        any = hn::Or(any, hn::Lt(key, hn::Load(d, kept_[wanted_].of_lanes + n)));
      }
      // A member is not among its own nearest.
      if (leaf == leaf_) found[count].of_lanes[other] = 2 * most_square;
      count += static_cast<int>(!hn::AllFalse(d, any));
    }
    for (int k = 0; k < count; ++k) insert(found[k]);
  }

  void insert(Keys const& keys) {
    Doubles const d;
    hn::Vec<Doubles> moving[width / step];
    for (int n = 0; n < width; n += step) moving[n / step] = hn::Load(d, keys.of_lanes + n);
    for (int slot = 0; slot <= wanted_; ++slot) {
      for (int n = 0; n < width; n += step) {
        auto const kept = hn::Load(d, kept_[slot].of_lanes + n);
        hn::Store(hn::Min(kept, moving[n / step]), d, kept_[slot].of_lanes + n);
        moving[n / step] = hn::Max(kept, moving[n / step]);
      }
    }
  }

  /// One more than the nearest shows whether the last of those has a tie.
  Keys kept_[most_nearest + 1];
  search::TreeSearch const& args_;
  search::Tree const& tree_;
  int wanted_;
  int patience_;
  int leaf_ = -1;
  search::Children settled_ = 0;
  int recalled_ = 0;
};

template <class Lanes>
bool recalls(BundledCandidates<Lanes>& found, int task, search::ImageRange const& images) {
  return found.recall(task, images);
}

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
