#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <numeric>
#include <vector>

#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/io/positions_view.hpp>
#include <plesio/mpi/domain.hpp>

#include "harness/each_kernels.hpp"
#include "harness/md_systems.hpp"

namespace plesio::test {

using Vectors = Kokkos::View<double* [3]>;
using Indices = Kokkos::View<int*>;

inline mpi::DomainOptions with_images() {
  mpi::DomainOptions options;
  options.ghosts = mpi::Ghosts::images;
  return options;
}

inline mpi::DomainOptions without_checks() {
  mpi::DomainOptions options = with_images();
  options.checks_exchanges = false;
  return options;
}

/// Every rank knows the whole of each system, and so can check its part.
class OnRanks : public testing::Test {
 protected:
  /// Deals the particles out like cards, but gives the last of several ranks none.
  [[nodiscard]] std::vector<int> deal(io::Snapshot const& whole) const {
    int const hands = std::max(ranks.size() - 1, 1);
    std::vector<int> own;
    for (int i = 0; i < static_cast<int>(whole.positions.size()); ++i) {
      if (i % hands == ranks.rank()) own.push_back(i);
    }
    return own;
  }

  /// Fills `x` and `index` with this rank's hand, and returns its size.
  int load(io::Snapshot const& whole) {
    auto const own = deal(whole);
    io::Snapshot part;
    for (int const i : own) part.positions.push_back(whole.positions[i]);
    x = io::positions_view(Space(), part);
    index = detail::view_of(Space(), "index", own);
    return static_cast<int>(own.size());
  }

  /// A domain with the particles of `whole`, and their ghosts.
  mpi::Domain<> spread(io::Snapshot const& whole, double reach,
                       mpi::DomainOptions const& options = {}) {
    mpi::Domain<> domain(Space(), ranks, whole.box, options);
    domain.migrate(load(whole), x, index);
    domain.find_ghosts(reach, x, index);
    return domain;
  }

  /// The `values` of all ranks, in their order.
  template <class T>
  [[nodiscard]] std::vector<T> gather(std::vector<T> const& values) const {
    auto const bytes = static_cast<int>(values.size() * sizeof(T));
    std::vector<int> counts(ranks.size());
    MPI_Allgather(&bytes, 1, MPI_INT, counts.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts(counts.size() + 1);
    std::partial_sum(counts.begin(), counts.end(), starts.begin() + 1);
    std::vector<T> all(starts.back() / sizeof(T));
    MPI_Allgatherv(values.data(), bytes, MPI_BYTE, all.data(), counts.data(), starts.data(),
                   MPI_BYTE, MPI_COMM_WORLD);
    return all;
  }

  [[nodiscard]] bool is_last() const { return ranks.rank() == ranks.size() - 1; }

  mpi::Communicator ranks{MPI_COMM_WORLD};
  Vectors x;
  /// Each particle's index in the whole system.
  Indices index;
};

/// A copy that does not share a host view's memory.
template <class View>
auto snapshot_of(View const& view) {
  auto copy = Kokkos::create_mirror(Kokkos::HostSpace(), view);
  Kokkos::deep_copy(copy, view);
  return copy;
}

template <class View>
auto front_of(View const& view, int size) {
  auto const host = on_host(view);
  return std::vector(host.data(), host.data() + size);
}

}  // namespace plesio::test
