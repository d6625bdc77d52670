// Tests all children of a tree's node in vectors. It is included once for each instruction set.

#include <cfloat>

#include "search/tree_walk.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {

/// See `search::ScalarLanes`.
class VectorLanes {
  using Doubles = hn::CappedTag<double, search::tree_width>;
  using Children = search::Children;
  using Coordinates = search::Coordinates;
  static constexpr int tree_width = search::tree_width;
  static constexpr int step = static_cast<int>(hn::MaxLanes(Doubles()));

  static HWY_INLINE auto squared_gaps(search::Probe const& probe, Coordinates low, Coordinates high,
                                      int n) {
    Doubles const d;
    auto sum = hn::Zero(d);
    for (int k = 0; k < 3; ++k) {
      auto const gap = hn::Max(hn::Max(hn::Sub(hn::Load(d, low[k] + n), hn::Set(d, probe.high[k])),
                                       hn::Sub(hn::Set(d, probe.low[k]), hn::Load(d, high[k] + n))),
                               hn::Zero(d));
      sum = k == 0 ? hn::Mul(gap, gap) : hn::Add(sum, hn::Mul(gap, gap));
    }
    return sum;
  }

 public:
  static constexpr int bundle = search::widest_bundle;
  static constexpr int list_size = 8 * tree_width;

  static Children near(search::Probe const& probe, search::Node const& node) {
    Doubles const d;
    Children found = 0;
    for (int n = 0; n < tree_width; n += step) {
      found |= bits_of(d, hn::Le(squared_gaps(probe, node.low, node.high, n),
                                 hn::Set(d, probe.squared_reach)))
               << n;
    }
    return found;
  }

  static Children near(search::Probe const& probe, search::Leaf const& leaf, double* squares) {
    Doubles const d;
    Children found = 0;
    for (int n = 0; n < tree_width; n += step) {
      auto sum = hn::Zero(d);
      for (int k = 0; k < 3; ++k) {
        auto const gap = hn::Sub(hn::Load(d, leaf.coordinates[k] + n), hn::Set(d, probe.low[k]));
        sum = k == 0 ? hn::Mul(gap, gap) : hn::Add(sum, hn::Mul(gap, gap));
      }
      hn::StoreU(sum, d, squares + n);
      found |= bits_of(d, hn::Le(sum, hn::Set(d, probe.squared_reach))) << n;
    }
    return found;
  }

  static int list(Children children, int parent, int* numbers) {
    hn::CappedTag<int, tree_width> const d;
    for (int n = 0; n < tree_width; n += static_cast<int>(hn::MaxLanes(d))) {
      auto const lanes_first = hn::LoadU(d, compress_table.sources[children] + n);
      hn::StoreU(hn::Add(lanes_first, hn::Set(d, parent * tree_width)), d, numbers + n);
    }
    return static_cast<int>(hwy::PopCount(children));
  }

  static Children near(search::Probe const& probe, search::Leaf const& leaf,
                       search::PointCutoff const& cutoff) {
    Doubles const d;
    Children found = 0;
    for (int n = 0; n < tree_width; n += step) {
      auto const radii = hn::Load(d, leaf.radii + n);
      auto reach = hn::Set(d, cutoff.radius);
      if (cutoff.combine == Combine::sum) reach = hn::Add(reach, radii);
      if (cutoff.combine == Combine::maximum) reach = hn::Max(reach, radii);
      if (cutoff.combine == Combine::minimum) reach = hn::Min(reach, radii);
      reach = hn::Add(reach, hn::Set(d, cutoff.rest));
      auto const squares = squared_gaps(probe, leaf.coordinates, leaf.coordinates, n);
      found |= bits_of(d, hn::Le(squares, hn::Mul(reach, reach))) << n;
    }
    return found;
  }

  // These keep the squared distances to the children of a node, for a walk that takes the nearest
  // first. Infinity stands for a child that is not to be taken.

  /// Boxes overlap. Those that hold `x` get negative numbers, and the lowest goes to the one whose
  /// furthest corner is nearest.
  static void measure(Vector const& x, search::Node const& node, double* squares) {
    Doubles const d;
    for (int n = 0; n < tree_width; n += step) {
      auto sum = hn::Zero(d);
      auto corner = hn::Set(d, DBL_MIN);
      for (int k = 0; k < 3; ++k) {
        auto const below = hn::Load(d, node.low[k] + n) - hn::Set(d, x[k]);
        auto const above = hn::Set(d, x[k]) - hn::Load(d, node.high[k] + n);
        auto const gap = hn::Max(hn::Max(below, above), hn::Zero(d));
        sum = k == 0 ? gap * gap : sum + gap * gap;
        corner = corner - hn::Min(below, above);
      }
      // The complement of a positive number's bits is a negative number that rises with it.
      hn::Store(hn::IfThenElse(sum == hn::Zero(d), hn::Not(corner), sum), d, squares + n);
    }
  }

  static void keep(Children children, double* squares) {
    Doubles const d;
    hn::RebindToUnsigned<Doubles> const words;
    for (int n = 0; n < tree_width; n += step) {
      auto const bits = hn::Shl(hn::Set(words, 1), hn::Iota(words, n));
      auto const is_kept = hn::RebindMask(d, hn::TestBit(hn::Set(words, children), bits));
      hn::Store(hn::IfThenElse(is_kept, hn::Load(d, squares + n), hn::Set(d, HUGE_VAL)), d,
                squares + n);
    }
  }

  static bool has_within(double const* squares, double bound) {
    return !hn::AllFalse(Doubles(), hn::Le(least_of(squares), hn::Set(Doubles(), bound)));
  }

  /// The first child with the least square. If one is NaN, it may be any.
  static int least(double const* squares) {
    Doubles const d;
    auto const least = hn::MinOfLanes(d, least_of(squares));
    Children found = 1U << (tree_width - 1);
    for (int n = 0; n < tree_width; n += step)
      found |= bits_of(d, hn::Eq(hn::Load(d, squares + n), least)) << n;
    return lowest_bit(found);
  }

 private:
  static hn::Vec<Doubles> least_of(double const* squares) {
    auto least = hn::Load(Doubles(), squares);
    for (int n = step; n < tree_width; n += step)
      least = hn::Min(least, hn::Load(Doubles(), squares + n));
    return least;
  }
};

}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
