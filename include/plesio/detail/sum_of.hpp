#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/kokkos_bridge.hpp>

namespace plesio::detail {

/// The base of a reduction for any type of which `Sum{}` is zero and `+=` adds.
template <class Sum>
struct SumOf {
  using value_type = Sum;

  KOKKOS_FUNCTION void init(Sum& total) const { total = Sum{}; }
  KOKKOS_FUNCTION void join(PLESIO_JOINED Sum& total, PLESIO_JOINED Sum const& more) const {
    const_cast<Sum&>(total) += const_cast<Sum const&>(more);
  }
};

}  // namespace plesio::detail
