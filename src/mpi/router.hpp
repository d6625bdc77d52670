#pragma once

// Works out, on the device, which rows go to which rank.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <numeric>
#include <vector>

#include <plesio/detail/columns.hpp>
#include <plesio/detail/view_of.hpp>
#include <plesio/limits.hpp>

#include "mpi/balance.hpp"
#include "mpi/decomposition.hpp"
#include "spaces/dispatch.hpp"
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

/// An `Extent` whose fields all merge by maximum.
struct Extremes {
  enum : std::uint8_t {
    high = 0,
    negated_low = 3,
    magnitude = 6,
    negated_bad_index = 7,
    negated_bad_radius = 8,
    size = 9
  };

  double largest[size];
};

struct MeasureExtent {
  using value_type = Extremes;

  Positions positions;
  Decomposition decomposition;
  bool folds;
  Reals radii;

  KOKKOS_FUNCTION static void init(Extremes& all) {
    for (double& value : all.largest) value = -HUGE_VAL;
  }
  KOKKOS_FUNCTION static void join(PLESIO_JOINED Extremes& all,
                                   PLESIO_JOINED Extremes const& more) {
    for (int n = 0; n < Extremes::size; ++n) {
      all.largest[n] = max<double>(all.largest[n], more.largest[n]);
    }
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, Extremes& all) const {
    auto const raise = [&](int n, double value) { all.largest[n] = max(all.largest[n], value); };
    Vector const x = positions(static_cast<int>(i));
    Vector place = decomposition.place(x);
    for (int a = 0; a < 3; ++a) {
      double const limit =
          decomposition.periodic[a] ? decomposition.farthest : geometry::largest_length;
      if (std::fabs(place[a]) < limit) continue;
      raise(Extremes::negated_bad_index, -static_cast<double>(i));
      return;
    }
    if (folds) place = decomposition.fold(place);
    double const radius = radii.given() ? radii(i) : 0;
    if (!(radius >= 0)) raise(Extremes::negated_bad_radius, -static_cast<double>(i));
    Bounds const own = decomposition.around(place, radius);
    for (int a = 0; a < 3; ++a) {
      raise(Extremes::high + a, own.high[a]);
      raise(Extremes::negated_low + a, -own.low[a]);
      raise(Extremes::magnitude, std::fabs(x[a]));
    }
  }
};

/// Sends each particle to the rank whose sub-domain holds it.
struct ToOwner {
  Positions positions;
  Decomposition decomposition;
  Window window;
  /// For each sub-domain of the window.
  int const* targets;

  template <class Send>
  KOKKOS_FUNCTION void operator()(int i, Send const& send) const {
    Vector const place = decomposition.place(positions(i));
    int n = 0;
    for (int a = 2; a >= 0; --a) {
      n = n * window.size[a] +
          decomposition.within_grid(a, decomposition.cell(a, place[a]) - window.first[a]);
    }
    send(targets[n]);
  }
};

/// The same under cuts that may lie anywhere. Its targets are `rank`, and then all others.
struct ToBalancedOwner {
  Positions positions;
  Decomposition decomposition;
  CutTree tree;
  int rank;

  template <class Send>
  KOKKOS_FUNCTION void operator()(int i, Send const& send) const {
    int const owner = tree.owner(tree.keys(decomposition, positions(i)));
    send(owner == rank ? 0 : owner + static_cast<int>(owner < rank));
  }
};

/// Sends each particle to all who need it as a ghost.
struct ToNeighbors {
  Positions positions;
  Reals radii;
  Decomposition decomposition;
  bool copies;
  Bounds interior;
  Target const* targets;
  int count;

  template <class Send>
  KOKKOS_FUNCTION void operator()(int i, Send const& send) const {
    Vector place = decomposition.place(positions(i));
    if (copies) place = decomposition.fold(place);
    Bounds const own = decomposition.around(place, radii.given() ? radii(i) : 0);
    if (interior.holds(own)) return;
    int served = -1;
    for (int t = 0; t < count; ++t) {
      if (!targets[t].places.meets(own) || targets[t].rank == served) continue;
      if (copies) served = targets[t].rank;
      send(t);
    }
  }
};

/// A pass of a stable counting sort by target. A thread takes a chunk of particles, and has its own
/// column of `cursors`, so that the order needs no atomics. Without `send_list` it only counts.
template <class Route>
struct SortChunk {
  Route route;
  int length;
  std::int64_t chunks;
  std::int64_t* cursors;
  SendEntry* send_list;

  KOKKOS_FUNCTION void operator()(std::int64_t chunk) const {
    auto const end = min<std::int64_t>((chunk + 1) * length, route.positions.size);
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

template <class ExecutionSpace>
class Router {
 public:
  explicit Router(ExecutionSpace const& exec) : exec_(exec) {}

  /// Waits. Throws `InvalidInput` for a position that has no place, or a bad radius.
  Extent measure(Positions const& positions, Decomposition const& decomposition, bool folds,
                 Reals const& radii = {}) {
    Extremes all{};
    MeasureExtent::init(all);
    if (positions.size > 0) {
      all = spaces::reduce("plesio::mpi::measure", exec_, positions.size,
                           MeasureExtent{positions, decomposition, folds, radii});
    }
    if (double const bad_index = -all.largest[Extremes::negated_bad_index]; bad_index < HUGE_VAL) {
      throw InvalidInput(message("the position of particle ", static_cast<int>(bad_index),
                                 " is not finite, or lies too far outside the box"));
    }
    if (double const bad_index = -all.largest[Extremes::negated_bad_radius]; bad_index < HUGE_VAL) {
      throw InvalidInput(
          message("the radius of particle ", static_cast<int>(bad_index), " is negative or NaN"));
    }
    Extent extent{{}, all.largest[Extremes::magnitude]};
    for (int a = 0; a < 3; ++a) {
      extent.places.low[a] = -all.largest[Extremes::negated_low + a];
      extent.places.high[a] = all.largest[Extremes::high + a];
    }
    return extent;
  }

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
    sort(ToOwner{positions, decomposition, window, upload(window_targets_, targets)}, owners,
         counts);
  }

  void to_owners(Positions const& positions, Decomposition const& decomposition, Cuts const& cuts,
                 int rank, std::vector<int>& counts) {
    std::vector<int> owners(counts.size());
    std::iota(owners.begin(), owners.end(), 0);
    std::rotate(owners.begin(), owners.begin() + rank, owners.begin() + rank + 1);
    CutTree const tree{cuts.grid, cuts.scales, upload(cuts_, cuts.values)};
    sort(ToBalancedOwner{positions, decomposition, tree, rank}, owners, counts);
  }

  /// The same with a send entry for each ghost, in the order of `targets`.
  void to_neighbors(Positions const& positions, Reals const& radii,
                    Decomposition const& decomposition, Bounds const& places,
                    std::vector<Target> const& targets, bool copies, std::vector<int>& counts) {
    std::vector<int> ranks(targets.size());
    for (std::size_t t = 0; t < targets.size(); ++t) ranks[t] = targets[t].rank;
    sort(ToNeighbors{positions, radii, decomposition, copies, interior(places, targets),
                     upload(targets_, targets), static_cast<int>(targets.size())},
         ranks, counts);
  }

  [[nodiscard]] SendEntry const* send_list() const { return send_list_.data(); }
  /// Those of the last `to_neighbors`.
  [[nodiscard]] Target const* targets() const { return targets_.data(); }

 private:
  template <class T>
  using Array = Kokkos::View<T*, typename ExecutionSpace::memory_space>;
  using Range = Kokkos::pair<std::int64_t, std::int64_t>;

  template <class T>
  T const* upload(Array<T>& view, std::vector<T> const& values) {
    auto const size = static_cast<std::int64_t>(values.size());
    spaces::reserve(exec_, view, "plesio::mpi::targets", round_up<std::int64_t>(size, 32));
    copy_from_host(exec_, Kokkos::subview(view, Range(0, size)), values);
    return view.data();
  }

  /// `ranks` has the rank of each target.
  template <class Route>
  void sort(Route const& route, std::vector<int> const& ranks, std::vector<int>& counts) {
    std::fill(counts.begin(), counts.end(), 0);
    auto const targets = static_cast<std::int64_t>(ranks.size());
    if (targets == 0 || route.positions.size == 0) return;
    // With at most a cursor for each particle, their room does not depend on the targets.
    int const length = max(32, static_cast<int>(targets));
    auto const chunks = divide_up<std::int64_t>(route.positions.size, length);
    std::int64_t const size = targets * chunks + 1;
    auto* const cursors =
        spaces::reserve(exec_, cursors_, "plesio::mpi::cursors", route.positions.size + length);
    auto* const starts = spaces::reserve(exec_, starts_, "plesio::mpi::starts",
                                         round_up<std::int64_t>(targets + 1, 32));
    Kokkos::deep_copy(exec_, Kokkos::subview(cursors_, Range(0, size)), 0);
    Kokkos::parallel_for("plesio::mpi::count", range(exec_, chunks),
                         SortChunk<Route>{route, length, chunks, cursors, nullptr});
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
                         SortChunk<Route>{route, length, chunks, cursors, send_list});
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
