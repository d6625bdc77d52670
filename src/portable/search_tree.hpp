#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>

#include "search/tree_nearest.hpp"
#include "search/tree_pairs.hpp"

namespace plesio::detail::portable {

/// A thread for each worker.
template <bool finds_nearest>
struct SearchTree {
  search::TreeSearch args;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    auto const worker = static_cast<int>(n);
    if (!args.is_due()) return;
    if (worker == 0) args.announce(Filter::scalar);
    if constexpr (finds_nearest) {
      using Found = search::Candidates<search::ScalarLanes>;
      search::NearestSeeker<Found, spaces::Atomics>(args, worker, {args.work, worker}).run();
    } else {
      search::PairSeeker<search::ScalarLanes, spaces::Atomics>(args, worker).run();
    }
  }
};

template <class ExecutionSpace>
void search_tree(ExecutionSpace const& exec, search::TreeSearch const& args) {
  if (args.work.nearest > 0) {
    spaces::for_each("plesio::tree::nearest", exec, args.work.workers, SearchTree<true>{args});
  } else {
    spaces::for_each("plesio::tree::pairs", exec, args.work.workers, SearchTree<false>{args});
  }
}

}  // namespace plesio::detail::portable
