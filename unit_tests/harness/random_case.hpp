#pragma once

#include <cstdint>

#include "harness/paths.hpp"

namespace plesio::test {

struct Case {
  Request request;
  Options options;
};

/// The particles of one case in 500.
inline constexpr int large_case = 20000;

/// Draws cells, periodicity, positions, a cutoff, rules and options, with a liking for those that
/// lose pairs: skew, faces, ties, far images and empty space.
Case random_case(std::uint64_t seed);

}  // namespace plesio::test
