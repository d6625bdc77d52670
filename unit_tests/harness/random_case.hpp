#pragma once

#include <cstdint>
#include <functional>

#include "harness/paths.hpp"
#include "support/random.hpp"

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

/// Gives `drawn` sizes that differ widely, by radius or by type, with no longer cutoff than before.
void spread_sizes(Case& drawn, support::Random& random);

/// Makes `drawn` ask for the nearest without a cutoff.
void drop_cutoff(Case& drawn, support::Random& random);

/// Makes one case in four a query, if it can be one.
void add_queries(Case& drawn, support::Random& random);

/// Calls `check` for PLESIO_CASES cases from PLESIO_SEED on, until one fails. It gets random
/// numbers of the case's own.
void for_random_cases(std::function<void(Case const&, support::Random&)> const& check);

/// PLESIO_SEED and PLESIO_CASES, or their defaults.
std::pair<std::uint64_t, std::uint64_t> random_seeds();

}  // namespace plesio::test
