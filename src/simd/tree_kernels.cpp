// The searches of a tree on a CPU, which test all children of a node in vectors. Highway compiles
// this file once for each instruction set, and picks one at run time.

#include <plesio/detail/threads.hpp>

#include "search/tree_nearest.hpp"
#include "search/tree_pairs.hpp"
#include "simd/kernels.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/tree_kernels.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): that is how Highway repeats.

#include "simd/vectors.hpp"
// It needs those.
#include "simd/bundle_nearest.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {
namespace {

using search::Children;
using search::tree_width;
using threads::HostAtomics;

/// See `search::ScalarLanes`.
class VectorLanes {
  using Doubles = hn::CappedTag<double, tree_width>;
  using Coordinates = search::Coordinates;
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
};

PLESIO_FLATTEN void search_share(search::TreeSearch const& args, int worker) {
  if (args.work.nearest > 0) {
    search::NearestSeeker<BundledCandidates<VectorLanes>, HostAtomics> seeker(args, worker,
                                                                              {args, worker});
    seeker.run();
    HostAtomics::add(&args.report->bundled_rows, seeker.found().recalled());
  } else {
    search::PairSeeker<VectorLanes, HostAtomics>(args, worker).run();
  }
}

PLESIO_FLATTEN void search_ball_range(search::BallSearch const& args, int first, int last) {
  search::BallSeeker<VectorLanes, tree_width>(args).run(first, last);
}

}  // namespace
}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail::simd {

HWY_EXPORT(search_share);
HWY_EXPORT(search_ball_range);

void search_balls(search::BallSearch const& args, int first, int last) {
  HWY_DYNAMIC_DISPATCH(search_ball_range)(args, first, last);
}

void search_tree(search::TreeSearch const& args, int worker) {
  HWY_DYNAMIC_DISPATCH(search_share)(args, worker);
}

}  // namespace plesio::detail::simd
#endif
