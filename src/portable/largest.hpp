#pragma once

#include <Kokkos_Core.hpp>

#include <plesio/detail/arithmetic.hpp>
#include <plesio/detail/kokkos_bridge.hpp>

namespace plesio::detail::portable {

/// The base of a reduction to the largest of some numbers that are not negative.
struct Largest {
  using value_type = double;

  // NOLINTBEGIN(readability-convert-member-functions-to-static): Kokkos looks for members.
  KOKKOS_FUNCTION void init(double& largest) const { largest = 0; }
  KOKKOS_FUNCTION void join(PLESIO_JOINED double& largest,
                            PLESIO_JOINED double const& other) const {
    largest = max<double>(largest, other);
  }
  // NOLINTEND(readability-convert-member-functions-to-static)
};

}  // namespace plesio::detail::portable
