#pragma once

// The reductions whose results the host waits for.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/kokkos_bridge.hpp>

#include "search/steps.hpp"

namespace plesio::detail::portable {

struct MeasureRadii : spaces::SumOf<search::RadiusRange> {
  Reals radii;

  KOKKOS_FUNCTION void operator()(std::int64_t i, value_type& range) const {
    if (double const radius = radii(i); radius >= 0 && radius < HUGE_VAL) range += {radius, radius};
  }
};

/// So many `workers` each count a share of the particles.
struct TakeCensus : search::Counting {
  int workers;

  KOKKOS_FUNCTION void operator()(std::int64_t worker) const {
    rules::Census own{};
    std::int64_t const share = divide_up(columns.positions.size, workers);
    auto const end = min<std::int64_t>((worker + 1) * share, columns.positions.size);
    for (auto i = worker * share; i < end; ++i) {
      search::Size const size = classifier.size_of(columns, static_cast<int>(i));
      if (size.error != rules::InputError::none) continue;
      ++own.counts[size.size_class];
      Vector const x = columns.positions(static_cast<int>(i));
      for (int k = 0; k < 3; ++k) {
        own.highest[k] = max(own.highest[k], x[k]);
        own.negated_lowest[k] = max(own.negated_lowest[k], -x[k]);
      }
      own.largest_radii[size.size_class] = max(own.largest_radii[size.size_class], size.radius);
    }
    for (int k = 0; k < 3; ++k) {
      spaces::raise(&census->highest[k], own.highest[k]);
      spaces::raise(&census->negated_lowest[k], own.negated_lowest[k]);
    }
    for (int n = 0; n < classifier.classes.count; ++n) {
      if (own.counts[n] == 0) continue;
      spaces::Atomics::add(census->counts + n, own.counts[n]);
      spaces::raise(census->largest_radii + n, own.largest_radii[n]);
    }
  }
};

struct DrawPairs : spaces::SumOf<search::Sample> {
  search::Sampler sampler;

  KOKKOS_FUNCTION PLESIO_FLATTEN void operator()(std::int64_t group, value_type& sample) const {
    sampler.draw_group(group, sample);
  }
};

}  // namespace plesio::detail::portable
