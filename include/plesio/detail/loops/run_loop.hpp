#pragma once

// Chooses the kernel for a loop of pair_loops.hpp.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include <plesio/detail/loops/pair_source.hpp>
#include <plesio/detail/loops/portable/row_sums.hpp>
#include <plesio/detail/loops/simd/simd_sums.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <plesio/detail/loops/cuda/staged_sums.hpp>
#endif

namespace plesio::detail {

/// A sum per particle, and their total.
template <class Sum>
struct SumArray {
  Sum* sums;

  KOKKOS_FUNCTION void operator()(int i, Sum const& sum) const { sums[i] = sum; }
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { sums[i] = Sum{}; }

  struct Total : spaces::SumOf<Sum> {
    Sum const* sums;

    KOKKOS_FUNCTION void operator()(std::int64_t i, Sum& total) const { total += sums[i]; }
  };
};

/// It spares the compiler the kernels that would never run.
template <class Scalar>
struct UnsharedRows : PairRows<Scalar> {
  static constexpr bool can_share = false;
};

template <class Sum, class ExecutionSpace, class Scalar, class Own>
class PairLoop {
  static_assert(std::is_trivially_copyable_v<Sum>, "a sum must be trivially copyable");
  static constexpr bool may_be_compact = std::is_same_v<Own, compact::List<Scalar>>;
  using Handle = PairHandle<ExecutionSpace, Scalar, Own>;

 public:
  PairLoop(Handle const& pairs, char const* name, Needs needs)
      : exec_(pairs.exec), source_(*pairs.source), rows_(source_.start(name, needs)) {}

  template <class Function, bool interacts, class Store>
  void over_pairs(Adding<Function, interacts> const& add, Store const& store) const {
    if constexpr (runs_on_host<ExecutionSpace>) {
      if (rows_.kernels.select != nullptr) return in_simd_lanes(add, store);
    }
    bool const may_share = may_share_rows<ExecutionSpace, Pair<Scalar>, Sum>(add);
#ifdef KOKKOS_ENABLE_CUDA
    if constexpr (std::is_same_v<ExecutionSpace, Kokkos::Cuda> && may_be_compact) {
      if (rows_.store == LoopRows::Store::compact && rows_.compact.brick_tiles > 0) {
        using Add = Adding<Function, interacts>;
        ProfiledKernel const profiled("plesio::pairs::staged", exec_);
        auto const run = rows_.compact.cutoffs.vary()
                             ? compact::run_staged_sums<Sum, true, Scalar, Add, Store>
                             : compact::run_staged_sums<Sum, false, Scalar, Add, Store>;
        return run(*rows_.kernels.launcher, exec_.cuda_stream(), own(), may_share, add, store);
      }
    }
#endif
    if constexpr (!std::is_void_v<Own>) {
      if (rows_.store != LoopRows::Store::listed) return by_rows(own(), add, store, {});
    }
    RowPlan const plan = plan_rows(rows_.list, {}, device_threads(exec_), may_share);
    if constexpr (runs_on_host<ExecutionSpace> || std::is_same_v<Sum, NoSum>) {
      by_rows(Unshared{{rows_.walk, rows_.listed}}, add, store, plan);
    } else if (rows_.listed.is_plain() && rows_.listed.positions[1].is_double) {
      by_rows(PairRows<Scalar, double>{rows_.walk, rows_.listed}, add, store, plan);
    } else {
      by_rows(PairRows<Scalar>{rows_.walk, rows_.listed}, add, store, plan);
    }
  }

  template <class Add, class Store>
  void over_triplets(Add const& add, Store const& store) const {
    if constexpr (!std::is_void_v<Own>) {
      if (rows_.store != LoopRows::Store::listed)
        return by_rows(Triplets<Own>{own()}, add, store, {});
    }
    by_rows(Triplets<Unshared>{{{rows_.walk, rows_.listed}}}, add, store, {});
  }

  /// A store whose sums are zero.
  [[nodiscard]] SumArray<Sum> zeros(int size) const {
    SumArray<Sum> const array{static_cast<Sum*>(source_.scratch(sizeof(Sum) * size))};
    spaces::for_each("plesio::pairs::clear", exec_, size, array);
    return array;
  }

  /// Calls `run(store)`, and returns the total of the rows' sums.
  template <class Run>
  [[nodiscard]] Sum total(Run const& run) const {
    SumArray<Sum> const array = zeros(rows_.rows);
    run(array);
    Sum const result = spaces::reduce("plesio::pairs::total", exec_, rows_.rows,
                                      typename SumArray<Sum>::Total{{}, array.sums});
    source_.verify();
    return result;
  }

 private:
  using Unshared = UnsharedRows<Scalar>;

  [[nodiscard]] auto own() const {
    if constexpr (may_be_compact) {
      return Own{rows_.compact};
    } else {
      return Own{rows_.cells};
    }
  }

  template <class Source, class Add, class Store>
  void by_rows(Source const& source, Add const& add, Store const& store, RowPlan plan) const {
    RowSums<ExecutionSpace, Sum, Source, Add, Store>{source, add, store, plan}.run(exec_);
  }

  template <class Function, bool interacts, class Store>
  void in_simd_lanes(Adding<Function, interacts> const& add, Store const& store) const {
    using Add = Adding<Function, interacts>;
    if constexpr (interacts) {
      if (rows_.has_leaders && concurrency(exec_) == 1 &&
          writes_only_sums<ExecutionSpace, Pair<Scalar>, Sum, Sum>(add)) {
        SimdSums<Scalar, Sum, Add, NoStore, true> const halved{
            rows_, add, {}, zeros(rows_.particles).sums};
        wait_for(exec_);
        ProfiledKernel const profiled("plesio::pairs::third_law", exec_);
        if (halved(0, halved.tiles())) {
          for (std::int64_t n = 0; n < halved.size(); ++n) {
            if (int const i = halved.row(n); i >= 0) store(i, halved.others[i]);
          }
          return;
        }
      }
    }
    SimdSums<Scalar, Sum, Add, Store, false> const whole{rows_, add, store, nullptr};
    // Rows differ in length from place to place, so each thread takes several shares.
    int const share = max(whole.tiles() / (16 * concurrency(exec_)), 16);
    spaces::in_shares("plesio::pairs::simd", exec_, whole.tiles(), share, whole);
  }

  ExecutionSpace const& exec_;
  PairSource& source_;
  LoopRows const& rows_;
};

template <class Sum, class ExecutionSpace, class Scalar, class Own>
auto pair_loop(PairHandle<ExecutionSpace, Scalar, Own> const& pairs, char const* name,
               Needs needs = Needs::nothing) {
  return PairLoop<Sum, ExecutionSpace, Scalar, Own>(pairs, name, needs);
}

}  // namespace plesio::detail
