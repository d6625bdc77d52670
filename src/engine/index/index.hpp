#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <plesio/detail/input/erased.hpp>
#include <plesio/options.hpp>

#include "search/backend.hpp"

namespace plesio::detail::engine {

/// A tree of points that is built once. Queries only read it, and bring their own working memory,
/// so any number of threads and streams may ask at once. Each call waits for its stream.
///
/// In a periodic box, a point counts once, at its nearest image.
class Index {
 public:
  struct Points {
    Positions positions;
    /// If it is given, a query finds only the points of its own system. All share the box.
    Integers system;
  };

  struct Request {
    /// Without them, each point seeks the others.
    std::optional<Points> queries;
    /// For the nearest, a cutoff.
    double radius = HUGE_VAL;
    /// If they are given, each row has its own radius.
    Reals radii;
    bool strict = false;
    /// Without queries and radii: each pair of points comes once, with the lower index as `i`.
    bool half = false;
    int threads = 0;
  };

  /// It copies the `points`, which belong to so many `systems`.
  Index(Context const& context, Points const& points, int systems, Box const& box, Kernels kernels,
        int threads);
  ~Index();

  [[nodiscard]] int size() const { return input_.test.j_set.positions.size; }
  /// In the memory of the kernels: three doubles for each.
  [[nodiscard]] void const* points() const { return input_.test.j_set.positions.data; }
  [[nodiscard]] int rows(Request const& request) const {
    return request.queries ? request.queries->positions.size : size();
  }

  /// Throws `InvalidInput` unless `k` is positive.
  static void check_nearest(int k);

  /// Fills the tables that are given, which have a column for each of the nearest. Returns for
  /// how many rows those were found in bundles.
  int nearest(Context const& context, Request const& request,
              search::NearestTable const& table) const;

  void count(Context const& context, Request const& request, Integers const& counts) const;

  /// `provide` returns arrays for so many edges, or throws. Returns how often rows were found in
  /// bundles.
  int within(Context const& context, Request const& request,
             std::function<EdgeColumns(std::int64_t)> const& provide) const;

 private:
  struct Scratch;
  class Query;

  Kernels kernels_;
  int systems_;
  bool is_planar_;
  Buffer memory_{"plesio::index"};
  search::TreeInput input_{};
  geometry::Geometry* geometries_ = nullptr;
  double range_ = 0;

  /// What no query is using now.
  mutable std::vector<std::unique_ptr<Scratch>> idle_;
  mutable std::mutex idle_mutex_;
};

}  // namespace plesio::detail::engine
