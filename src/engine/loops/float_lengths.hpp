#pragma once

#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail::engine {

/// Throws `InvalidInput` unless floats hold the squares of lengths up to `longest`, or if those are
/// not `squared`, the lengths themselves. A `longest` of 0 passes.
inline void check_floats_hold(double longest, bool squared = true) {
  double const widest = squared ? 1e15 : 1e30;
  if (longest == 0 || (longest <= widest && longest >= 1 / widest)) return;
  throw InvalidInput(message("in float, lengths must be from ", 1 / widest, " to ", widest,
                             ", but these pairs reach to ", longest,
                             ": use double or another unit"));
}

}  // namespace plesio::detail::engine
