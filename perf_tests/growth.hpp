#pragma once

// How the time and the memory of each call grow from N particles to 10 N, on awkward shapes.

#include <functional>
#include <string>

#include <plesio/plesio.hpp>

#include "suite.hpp"
#include "support/system.hpp"

namespace plesio::perf {

/// Particles whose pairs grow like their number, with all that a call may ask about them.
struct Scene {
  support::System system;
  Rules rules;
  double skin;
  /// About the side of the region that they take up.
  double side;
  Kokkos::View<double* [3]> x;
  Particles<> particles;
};

/// Makes a call, and returns the size of its result.
using Work = std::function<std::int64_t()>;

/// Adds a benchmark for each shape, which fails if `prepare(scene)` and its work grow more than
/// 15-fold in memory, or that work in time, unless its result grows as much.
void add_growth_of(Suite& suite, std::string const& call,
                   std::function<Work(Scene const&)> const& prepare);

void add_growth(Suite& suite);
void add_growth_on_ranks(Suite& suite);

}  // namespace plesio::perf
