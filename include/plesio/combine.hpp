#pragma once

#include <cstdint>

#include <plesio/detail/host_device.hpp>

namespace plesio {

/// What the radii of a row's particle i and its neighbor j add to their cutoff.
enum class Combine : std::uint8_t {
  sum,
  maximum,
  minimum,
  own,  ///< That of i alone, as an SPH code gathers. Such a list cannot be half.
};

namespace detail {

template <class Real>
PLESIO_FUNCTION Real combined(Combine how, Real own, Real other) {
  if (how == Combine::sum) return own + other;
  if (how == Combine::own) return own;
  return (own < other) == (how == Combine::minimum) ? own : other;
}

}  // namespace detail
}  // namespace plesio
