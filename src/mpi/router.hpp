#pragma once

// Works out, on the device, which rows go to which rank.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <numeric>
#include <vector>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/input/erased.hpp>
#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/limits.hpp>

#include "mpi/balance.hpp"
#include "mpi/decomposition.hpp"
#include "mpi/routes.hpp"
#include "spaces/views.hpp"

namespace plesio::detail::mpi {

/// One row of a send buffer.
struct SendEntry {
  int particle;
  int target;
  /// The particle's next send entry, or -1, so that one thread can add up all of its ghosts.
  int next;
  bool is_first;
};

/// A pass of a stable counting sort by target. A thread takes a chunk of particles, and has its own
/// column of `cursors`, so that the order needs no atomics. Without `send_list` it only counts.
template <class Route>
struct SortChunk {
  Route route;
  int particles;
  int length;
  std::int64_t chunks;
  std::int64_t* cursors;
  SendEntry* send_list;

  KOKKOS_FUNCTION void operator()(std::int64_t chunk) const {
    auto const end = min<std::int64_t>((chunk + 1) * length, particles);
    for (auto i = static_cast<int>(chunk * length); i < end; ++i) {
      int previous = -1;
      route(i, [&](int target) {
        auto const slot = static_cast<int>(cursors[target * chunks + chunk]++);
        if (send_list == nullptr) return;
        send_list[slot] = {i, target, -1, previous < 0};
        if (previous >= 0) send_list[previous].next = slot;
        previous = slot;
      });
    }
  }
};

struct CountGhosts {
  using value_type = std::int64_t;

  ToNeighbors route;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& sum) const {
    route(static_cast<int>(i), [&](int /*target*/) { ++sum; });
  }
};

/// Turns the counts into starts, and notes the first of each target.
struct ScanCursors {
  using value_type = std::int64_t;

  std::int64_t chunks;
  std::int64_t* cursors;
  std::int64_t* starts;

  KOKKOS_FUNCTION void operator()(std::int64_t n, std::int64_t& sum, bool final) const {
    std::int64_t const count = cursors[n];
    if (final) cursors[n] = sum;
    if (final && n % chunks == 0) starts[n / chunks] = sum;
    sum += count;
  }
};

/// Copies `values` to the front of `view`, which grows if it must. Waits.
template <class ExecutionSpace, class View, class T>
T const* upload(ExecutionSpace const& exec, View& view, std::vector<T> const& values) {
  auto const size = static_cast<std::int64_t>(values.size());
  spaces::reserve(exec, view, "plesio::mpi::table", round_up<std::int64_t>(size, 32));
  copy_from_host(exec, Kokkos::subview(view, Kokkos::pair<std::int64_t, std::int64_t>(0, size)),
                 values);
  return view.data();
}

template <class ExecutionSpace>
class Router {
 public:
  explicit Router(ExecutionSpace const& exec) : exec_(exec) {}

  /// Makes a send entry for each particle, and sets the `counts` for each rank. The entries of
  /// `rank` come first, and the others in rising order.
  void to_owners(Positions const& positions, Decomposition const& decomposition,
                 Bounds const& folded, int rank, std::vector<int>& counts) {
    Window const window = window_around(decomposition, folded);
    auto targets = ranks_in(decomposition, window);
    auto owners = targets;
    auto const precedes = [&](int a, int b) { return b != rank && (a == rank || a < b); };
    std::sort(owners.begin(), owners.end(), precedes);
    for (int& target : targets) {
      target = std::lower_bound(owners.begin(), owners.end(), target, precedes) - owners.begin();
    }
    sort(ToOwner{positions, decomposition, window, upload(exec_, window_targets_, targets)},
         positions.size, owners, counts);
  }

  void to_owners(Positions const& positions, Decomposition const& decomposition, Cuts const& cuts,
                 int rank, std::vector<int>& counts) {
    std::vector<int> owners(counts.size());
    std::iota(owners.begin(), owners.end(), 0);
    std::rotate(owners.begin(), owners.begin() + rank, owners.begin() + rank + 1);
    CutTree const tree{cuts.grid, cuts.scales, upload(exec_, cuts_, cuts.values)};
    sort(ToBalancedOwner{positions, decomposition, tree, rank}, positions.size, owners, counts);
  }

  /// The route of ghosts to `targets`, whose particles lie in `places`. It lasts until the next.
  ToNeighbors ghost_route(OwnedSpheres const& owned, Bounds const& places,
                          std::vector<Target> const& targets, bool once_a_rank) {
    return {owned, once_a_rank, interior(places, targets), upload(exec_, targets_, targets),
            static_cast<int>(targets.size())};
  }

  /// How many send entries `to_neighbors` would make. Waits.
  [[nodiscard]] std::int64_t count(ToNeighbors const& route) const {
    return spaces::reduce("plesio::mpi::count_ghosts", exec_, route.owned.positions.size,
                          CountGhosts{route});
  }

  /// Like `to_owners`, with a send entry for each ghost, in the order of the route's `targets`.
  void to_neighbors(ToNeighbors const& route, std::vector<Target> const& targets,
                    std::vector<int>& counts) {
    std::vector<int> ranks(targets.size());
    for (std::size_t t = 0; t < targets.size(); ++t) ranks[t] = targets[t].rank;
    sort(route, route.owned.positions.size, ranks, counts);
  }

  [[nodiscard]] SendEntry const* send_list() const { return send_list_.data(); }
  /// Those of the last `ghost_route`.
  [[nodiscard]] Target const* targets() const { return targets_.data(); }

 private:
  template <class T>
  using Array = Kokkos::View<T*, typename ExecutionSpace::memory_space>;
  using Range = Kokkos::pair<std::int64_t, std::int64_t>;

  /// `ranks` has the rank of each target.
  template <class Route>
  void sort(Route const& route, int particles, std::vector<int> const& ranks,
            std::vector<int>& counts) {
    std::fill(counts.begin(), counts.end(), 0);
    auto const targets = static_cast<std::int64_t>(ranks.size());
    if (targets == 0 || particles == 0) return;
    // With at most a cursor for each particle, their room does not depend on the targets.
    int const length = max(32, static_cast<int>(targets));
    auto const chunks = divide_up<std::int64_t>(particles, length);
    std::int64_t const size = targets * chunks + 1;
    auto* const cursors =
        spaces::reserve(exec_, cursors_, "plesio::mpi::cursors", particles + length);
    auto* const starts = spaces::reserve(exec_, starts_, "plesio::mpi::starts",
                                         round_up<std::int64_t>(targets + 1, 32));
    Kokkos::deep_copy(exec_, Kokkos::subview(cursors_, Range(0, size)), 0);
    Kokkos::parallel_for("plesio::mpi::count", range(exec_, chunks),
                         SortChunk<Route>{route, particles, length, chunks, cursors, nullptr});
    {
      std::scoped_lock const lock(spaces::scratch_mutex());
      Kokkos::parallel_scan("plesio::mpi::scan", range(exec_, size),
                            ScanCursors{chunks, cursors, starts});
    }

    std::vector<std::int64_t> first(targets + 1);
    Kokkos::deep_copy(exec_,
                      Kokkos::View<std::int64_t*, Kokkos::HostSpace>(first.data(), first.size()),
                      Kokkos::subview(starts_, Range(0, targets + 1)));
    wait_for(exec_);
    if (first.back() > max_particles) {
      throw InvalidInput(message("this rank would send ", first.back(), " ghosts, but can send ",
                                 max_particles, ": check the reach and its unit"));
    }
    for (int t = 0; t < targets; ++t) counts[ranks[t]] += static_cast<int>(first[t + 1] - first[t]);
    auto* const send_list =
        spaces::reserve(exec_, send_list_, "plesio::mpi::send_list", first.back());
    Kokkos::parallel_for("plesio::mpi::route", range(exec_, chunks),
                         SortChunk<Route>{route, particles, length, chunks, cursors, send_list});
  }

  ExecutionSpace exec_;
  Array<int> window_targets_;
  Array<double> cuts_;
  Array<Target> targets_;
  Array<std::int64_t> cursors_;
  Array<std::int64_t> starts_;
  Array<SendEntry> send_list_;
};

}  // namespace plesio::detail::mpi
