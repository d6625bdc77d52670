// ArborX's full neighbor list and its nearest, tree included, on the positions that Plesio gets.

#include <ArborX.hpp>
#include <Kokkos_Core.hpp>
#include <detail/ArborX_NeighborList.hpp>

#include <plesio/io/positions_view.hpp>

#include "suite.hpp"
#include "support/uneven.hpp"
#include "uneven.hpp"

namespace plesio::perf {
namespace {

using Point = ArborX::Point<3, double>;
using Points = Kokkos::View<Point*>;
using Ints = Kokkos::View<int*>;
using Query = decltype(ArborX::attach(ArborX::intersects(ArborX::Sphere<3, double>{}), 0));

struct OtherThanItself {
  template <class Predicate, class Value, class Output>
  KOKKOS_FUNCTION void operator()(Predicate const& query, Value const& found,
                                  Output const& output) const {
    if (static_cast<int>(found.index) != ArborX::getData(query)) output(found.index);
  }
};

struct Problem {
  Points points;
  Kokkos::View<Query*> queries;
  double cutoff;
  Ints offsets{"offsets", 0};
  Ints indices{"indices", 0};

  void query(ArborX::Experimental::TraversalPolicy const& policy) {
    ArborX::BoundingVolumeHierarchy const tree(Space(),
                                               ArborX::Experimental::attach_indices(points));
    tree.query(Space(), queries, OtherThanItself{}, indices, offsets, policy);
  }

  [[nodiscard]] int longest_row() const {
    auto const host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), offsets);
    int longest = 0;
    for (std::size_t i = 1; i < host.size(); ++i)
      longest = std::max(longest, host(i) - host(i - 1));
    return longest;
  }
};

Problem problem_of(support::Workload const& workload) {
  auto const x = io::positions_view(Space(), workload.frames.front());
  Points const points("points", x.extent(0));
  Kokkos::View<Query*> const queries("queries", x.extent(0));
  double const cutoff = workload.cutoff;
  Kokkos::parallel_for(
      x.extent(0), KOKKOS_LAMBDA(int i) {
        points(i) = {x(i, 0), x(i, 1), x(i, 2)};
        queries(i) = ArborX::attach(
            ArborX::intersects(ArborX::Sphere<3, double>{points(i), cutoff}), int{i});
      });
  return {points, queries, cutoff};
}

void time_builds(benchmark::State& state, Suite& suite, std::string const& name,
                 std::string const& setting) {
  Problem problem = problem_of(suite.workload(name, support::Order::spatial));
  ArborX::Experimental::TraversalPolicy policy;
  problem.query(policy);
  policy.setPredicateSorting(setting.find("unsorted") == std::string::npos);
  // Knowing the longest row saves a query its counting pass.
  if (setting.find("buffer") != std::string::npos) policy.setBufferSize(problem.longest_row());
  suite.measure_peer(state, "arborx", name + "/open", setting, [&] {
    if (setting == "neighbor-list") {
      ArborX::Experimental::findFullNeighborList(Space(), problem.points, problem.cutoff,
                                                 problem.offsets, problem.indices);
    } else {
      problem.query(policy);
    }
    Kokkos::fence();
  });
  suite.check_pairs(name + "/open", static_cast<std::int64_t>(problem.indices.size()));
}

struct IndexOf {
  template <class Predicate, class Value, class Output>
  KOKKOS_FUNCTION void operator()(Predicate const& /*query*/, Value const& found,
                                  Output const& output) const {
    output(found.index);
  }
};

/// Each point finds itself too. The points are floats, which is faster but not exact.
void time_nearest(benchmark::State& state, Suite& suite, std::string const& name, int count,
                  bool sorts) {
  using FloatPoint = ArborX::Point<3, float>;
  auto const x = io::positions_view<float>(Space(), support::plummer_sphere(count));
  Kokkos::View<FloatPoint*> const points("points", count);
  Kokkos::parallel_for(
      count, KOKKOS_LAMBDA(int i) {
        points(i) = {x(i, 0), x(i, 1), x(i, 2)};
      });
  Ints offsets("offsets", 0);
  Ints indices("indices", 0);
  suite.measure_peer(state, "arborx", name + "/nearest", sorts ? "sorted" : "unsorted", [&] {
    ArborX::BoundingVolumeHierarchy const tree(Space(),
                                               ArborX::Experimental::attach_indices(points));
    tree.query(Space(), ArborX::Experimental::make_nearest(points, nearest_count + 1), IndexOf{},
               indices, offsets,
               ArborX::Experimental::TraversalPolicy().setPredicateSorting(sorts));
    Kokkos::fence();
  });
  suite.check_pairs(name, static_cast<std::int64_t>(indices.size()) - count);
}

}  // namespace

void add_arborx_nearest(Suite& suite, std::string const& name, int count) {
  for (bool const sorts : {true, false}) {
    suite.add(
        name + (sorts ? "/arborx/sorted" : "/arborx/unsorted"),
        [=, &suite](benchmark::State& state) { time_nearest(state, suite, name, count, sorts); });
  }
}

void add_arborx_builds(Suite& suite, std::string const& workload) {
  for (std::string const setting :
       {"query/buffer", "query/buffer/unsorted", "query", "query/unsorted", "neighbor-list"}) {
    suite.add((workload + "/arborx/").append(setting), [=, &suite](benchmark::State& state) {
      time_builds(state, suite, workload, setting);
    });
  }
}

}  // namespace plesio::perf
