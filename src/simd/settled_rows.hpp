#pragma once

// The searches for a few of the nearest know only distances within the box. They write the rows
// that those settle, and leave the others to `NearestSeeker`. This is what they share.

#include <algorithm>
#include <cmath>

#include <plesio/detail/threads.hpp>

#include "search/candidates.hpp"

namespace plesio::detail::simd {

/// The row of a task.
struct PlainRow {
  int task;
  int i;
  int system;
  Vector x;
};

/// The tasks of one worker, in a tree whose members are where the caller has them.
class SettledRows {
 public:
  SettledRows(search::TreeSearch const& args, int worker)
      : args_(args), tasks_{args.first_task(worker), args.first_task(worker + 1)} {
    std::fill(args.work.settled + tasks_.begin, args.work.settled + tasks_.end, false);
  }

  [[nodiscard]] search::PointRange const& tasks() const { return tasks_; }
  [[nodiscard]] int count() const { return count_; }

  [[nodiscard]] search::PointRange points_of(int system) const {
    return {args_.tree.starts[system], args_.tree.starts[system + 1]};
  }

  /// Returns whether the task has a row in the box, with more than its nearest to choose from.
  bool locate(int task, PlainRow& row) const {
    row.task = task;
    row.i = args_.row_of(task);
    if (row.i < 0 || !args_.test.has_row(row.i)) return false;
    row.system = args_.geometries.system_of(row.i);
    search::PointRange const points = points_of(row.system);
    if (points.end - points.begin <= args_.work.nearest + 1) return false;
    if (!args_.test.rules.queries) {
      row.x = args_.tree.coordinates(task);
      return row.x[0] < HUGE_VAL;
    }
    // Only the queries that have passed their checks are put in order.
    if (args_.query_order == nullptr && args_.i_checks[row.i] < 0) return false;
    constexpr int lead = 16;
    if (args_.query_order != nullptr && task + lead < *args_.ordered_queries)
      prefetch(args_.test.i_set.positions, args_.query_order[task + lead]);
    Vector const x = row.x = args_.test.i_set.positions(row.i);
    search::Geometry const& geometry = args_.geometries.all[row.system];
    if (geometry.grid.clampable == Triple<bool>{true, true, true}) return true;
    auto const own = search::Wrapped::of(geometry, x);
    return own.x == x && own.image_flags == Shift{};
  }

  /// Whether a periodic image of the members may be within the reach of `probe`.
  bool sees_images(int system, search::Probe const& probe) {
    images_.serve(args_.geometries.all[system]);
    return images_.shortest_period() < HUGE_VAL &&
           images_.near(probe.low, probe.high, std::sqrt(probe.squared_reach)).count() > 1;
  }

  /// Writes a row's nearest, which are in order. The first of them is at `point`.
  void settle(PlainRow const& row, search::Candidate const* found, int point) {
    int const wanted = args_.work.nearest;
    double const distance = std::sqrt(found[wanted - 1].squared_distance);
    // Squares that overflow or underflow are equal, though their distances are not.
    bool const is_usual =
        distance >= 1 / rules::widest_distance && distance <= rules::widest_distance;
    if (!is_usual && (wanted > 1 || args_.tree.coordinates(point) != row.x)) return;
    for (int n = 0; n < wanted; ++n) args_.store_nearest(row.i, n, found[n]);
    if (args_.kth_distances != nullptr) args_.kth_distances[row.i] = distance;
    longest_ = max(longest_, distance);
    args_.work.settled[row.task] = true;
    ++count_;
  }

  void report() const {
    threads::HostAtomics::add(&args_.report->bundled_rows, count_);
    if (longest_ == 0) return;
    threads::HostAtomics::max(&args_.report->longest_exponent,
                              std::ilogb(longest_) + search::Report::exponent_bias);
  }

 private:
  search::TreeSearch const& args_;
  search::PointRange tasks_;
  search::ImageRange images_;
  int count_ = 0;
  double longest_ = 0;
};

}  // namespace plesio::detail::simd
