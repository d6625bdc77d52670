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
#include "simd/tree_lanes.hpp"
// These need that.
#include "simd/bundle_nearest.hpp"
#include "simd/leaf_pairs.hpp"
#include "simd/scattered_nearest.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {
namespace {

using threads::HostAtomics;

template <class Search>
PLESIO_FLATTEN void settle(search::TreeSearch const& args, SettledRows& rows) {
  Search(args, rows).run();
}

void settle_share(search::TreeSearch const& args, int worker) {
  SettledRows rows(args, worker);
  suits_bundles(args) ? settle<NearestBundle>(args, rows) : settle<ScatteredNearest>(args, rows);
  rows.report();
}

PLESIO_FLATTEN void search_share(search::TreeSearch const& args, int worker) {
  if (args.work.nearest > 0) {
    using Found = search::Candidates<VectorLanes>;
    search::NearestSeeker<Found, HostAtomics>(args, worker, {args.work, worker}).run();
  } else {
    search::PairSeeker<VectorLanes, HostAtomics>(args, worker).run();
  }
}

PLESIO_FLATTEN void search_ball_range(search::BallSearch const& args, int first, int last) {
  search::BallSeeker<VectorLanes, search::tree_width>(args).run(first, last);
}

/// `first` is the first member of a leaf.
void search_ball_share(search::BallSearch const& args, int first, int last) {
  if (!LeafPairs::suits(args)) {
    search_ball_range(args, first, last);
    return;
  }
  LeafPairs pairs(args);
  int paired = 0;
  for (int task = first; task < last; task += search::tree_width) {
    int const end = min(task + search::tree_width, last);
    if (pairs.run(task / search::tree_width)) {
      paired += end - task;
    } else {
      search_ball_range(args, task, end);
    }
  }
  HostAtomics::add(&args.report->bundled_rows, paired);
}

}  // namespace
}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail::simd {

HWY_EXPORT(settle_share);
HWY_EXPORT(search_share);
HWY_EXPORT(search_ball_share);

void search_balls(search::BallSearch const& args, int first, int last) {
  HWY_DYNAMIC_DISPATCH(search_ball_share)(args, first, last);
}

void search_tree(search::TreeSearch const& args, int worker) {
  if (args.work.settled != nullptr) HWY_DYNAMIC_DISPATCH(settle_share)(args, worker);
  HWY_DYNAMIC_DISPATCH(search_share)(args, worker);
}

}  // namespace plesio::detail::simd
#endif
