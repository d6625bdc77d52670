#pragma once

// The kernels of pair_loops.hpp. Every loop is a sum for each row, to which one thread adds in a
// fixed order.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/detail/loops/simd/simd_sums.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <plesio/detail/loops/cuda/staged_sums.hpp>
#endif

namespace plesio::detail {

/// The sum of a loop that only visits.
struct NoSum {
  KOKKOS_FUNCTION NoSum& operator+=(NoSum const& /*more*/) { return *this; }
};

struct NoStore {
  KOKKOS_FUNCTION void operator()(int /*i*/, NoSum const& /*sum*/) const {}
};

/// These give the caller's function the arguments of one that adds to a sum, and to two sums.
template <class Visit>
struct WithoutSum {
  Visit visit;

  template <class Pair>
  KOKKOS_FUNCTION void operator()(Pair const& pair, NoSum& /*sum*/) const {
    visit(pair);
  }
  template <class Pair>
  KOKKOS_FUNCTION void operator()(Pair const& first, Pair const& second, NoSum& /*sum*/) const {
    visit(first, second);
  }
};

template <class Add>
struct OneSided {
  Add add;

  template <class Pair, class Sum>
  KOKKOS_FUNCTION void operator()(Pair const& pair, Sum& on_i, Sum& /*on_j*/) const {
    add(pair, on_i);
  }
};

template <class Rows, class Sum, class Interact, class Store>
struct PairSums {
  Rows rows;
  Interact interact;
  Store store;

  PLESIO_FLATTEN KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const i = rows.row(n);
    if (i < 0) return;
    Sum sum{};
    rows.for_pairs(n, [&](Pair<typename Rows::scalar_type> const& pair) {
      Sum unused{};
      interact(pair, sum, unused);
      return true;
    });
    store(i, sum);
  }
};

template <class Rows, class Sum, class Add, class Store>
struct TripletSums {
  Rows rows;
  Add add;
  Store store;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    using Visited = Pair<typename Rows::scalar_type>;
    int const i = rows.row(n);
    if (i < 0) return;
    Sum sum{};
    int earlier = 0;
    rows.for_pairs(n, [&](Visited const& second) {
      int left = earlier++;
      if (left == 0) return true;
      rows.for_pairs(n, [&](Visited const& first) {
        add(first, second, sum);
        return --left > 0;
      });
      return true;
    });
    store(i, sum);
  }
};

/// A sum per particle, and their total.
template <class Sum>
struct SumArray {
  Sum* sums;

  KOKKOS_FUNCTION void operator()(int i, Sum const& sum) const { sums[i] = sum; }

  struct Clear {
    Sum* sums;

    KOKKOS_FUNCTION void operator()(std::int64_t i) const { sums[i] = Sum{}; }
  };

  struct Total : spaces::SumOf<Sum> {
    Sum const* sums;

    KOKKOS_FUNCTION void operator()(std::int64_t i, Sum& total) const { total += sums[i]; }
  };

  template <class Source>
  static SumArray zeros(Source const& source) {
    Sum* const sums = source.template provide_sums<Sum>();
    Kokkos::parallel_for("plesio::pairs::clear", range(source.exec, source.particles), Clear{sums});
    return {sums};
  }

  template <class Source>
  [[nodiscard]] Sum total(Source const& source) const {
    Sum const result =
        spaces::reduce("plesio::pairs::total", source.exec, source.particles, Total{{}, sums});
    source.check();
    return result;
  }
};

template <class Rows, class Sum, class Store>
struct StoreSums {
  Rows rows;
  Sum const* sums;
  Store store;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    int const i = rows.row(n);
    if (i >= 0) store(i, sums[i]);
  }
};

/// Only if the function is `symmetric` may a pair be visited from one side alone.
template <class Sum, bool symmetric, class ExecutionSpace, class Scalar, class Interact,
          class Store>
void run_simd_sums(PairSource<ExecutionSpace, compact::NativeList<Scalar>> const& source,
                   Interact const& interact, Store const& store) {
  using Tasks = Kokkos::RangePolicy<ExecutionSpace>;
  if constexpr (symmetric) {
    if (source.rows.leaders != nullptr) {
      Sum* const sums = SumArray<Sum>::zeros(source).sums;
      Kokkos::parallel_for("plesio::pairs::third_law", Tasks(source.exec, 0, 1),
                           compact::SimdSums<Scalar, Sum, Interact, NoStore, true>{
                               source.rows, interact, {}, sums, 1});
      Kokkos::parallel_for("plesio::pairs::store", range(source.exec, source.rows.size()),
                           StoreSums<compact::List<Scalar>, Sum, Store>{source.rows, sums, store});
      return;
    }
  }
  // Rows differ in length from place to place, so each thread takes several tasks.
  int const tasks = std::min(16 * concurrency(source.exec), source.rows.tile_count / 16 + 1);
  Kokkos::parallel_for(
      "plesio::pairs::simd",
      Kokkos::RangePolicy<ExecutionSpace, Kokkos::Schedule<Kokkos::Dynamic>>(source.exec, 0, tasks),
      compact::SimdSums<Scalar, Sum, Interact, Store, false>{source.rows, interact, store, nullptr,
                                                             tasks});
}

template <class Sum, bool symmetric, class ExecutionSpace, class Rows, class Interact, class Store>
void run_pair_sums(PairSource<ExecutionSpace, Rows> const& source, Interact const& interact,
                   Store const& store) {
  static_assert(std::is_trivially_copyable_v<Sum>, "a sum must be trivially copyable");
#ifdef KOKKOS_ENABLE_CUDA
  if constexpr (std::is_same_v<ExecutionSpace, Kokkos::Cuda> && is_compact<Rows>) {
    if (source.rows.brick_tiles > 0) {
      ProfiledKernel const profiled("plesio::pairs::staged", source.exec);
      auto const run =
          source.rows.cutoffs.vary()
              ? compact::run_staged_sums<Sum, true, typename Rows::scalar_type, Interact, Store>
              : compact::run_staged_sums<Sum, false, typename Rows::scalar_type, Interact, Store>;
      run(*source.rows.launcher, source.exec.cuda_stream(), source.rows,
          !std::is_same_v<Sum, NoSum>, interact, store);
      return;
    }
  }
#endif
  if constexpr (runs_on_host<ExecutionSpace> && is_compact<Rows>) {
    if (source.rows.kernels.select != nullptr) {
      run_simd_sums<Sum, symmetric>(source, interact, store);
      return;
    }
  }
  Kokkos::parallel_for("plesio::pairs::by_row", range(source.exec, source.rows.size()),
                       PairSums<Rows, Sum, Interact, Store>{source.rows, interact, store});
}

template <class Sum, class ExecutionSpace, class Rows, class Add, class Store>
void run_triplet_sums(PairSource<ExecutionSpace, Rows> const& source, Add const& add,
                      Store const& store) {
  Kokkos::parallel_for("plesio::pairs::triplets", range(source.exec, source.rows.size()),
                       TripletSums<Rows, Sum, Add, Store>{source.rows, add, store});
}

}  // namespace plesio::detail
