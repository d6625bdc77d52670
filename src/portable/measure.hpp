#pragma once

// The reductions whose results the host waits for.

#include <Kokkos_Core.hpp>
#include <cmath>
#include <cstdint>

#include <plesio/detail/dispatch.hpp>
#include <plesio/detail/kokkos_bridge.hpp>

#include "search/common_kernels.hpp"

namespace plesio::detail::portable {

struct MeasureRadii {
  using value_type = search::RadiusRange;

  Reals radii;

  KOKKOS_FUNCTION static void init(value_type& range) { range = {HUGE_VAL, -1}; }
  KOKKOS_FUNCTION static void join(PLESIO_JOINED value_type& range,
                                   PLESIO_JOINED value_type const& more) {
    range.smallest = min<double>(range.smallest, more.smallest);
    range.largest = max<double>(range.largest, more.largest);
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i, value_type& range) const {
    double const radius = radii(i);
    if (!(radius >= 0) || radius == HUGE_VAL) return;
    range = {min(range.smallest, radius), max(range.largest, radius)};
  }
};

struct ClearCensus {
  rules::Census* census;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    census->largest_radii[n] = census->counts[n] = 0;
    if (n == 0) census->highest = census->negated_lowest = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  }
};

/// So many `workers` each count a share of the particles.
struct TakeCensus {
  Columns columns;
  search::Classifier classifier;
  rules::Census* census;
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

struct DrawPairs {
  using value_type = search::Sample;

  search::Sampler sampler;

  KOKKOS_FUNCTION static void init(value_type& sample) { sample = {}; }
  KOKKOS_FUNCTION static void join(PLESIO_JOINED value_type& sample,
                                   PLESIO_JOINED value_type const& more) {
    sample.entries = sample.entries + more.entries;
    sample.variance = sample.variance + more.variance;
    sample.witness = max<std::uint64_t>(sample.witness, more.witness);
  }
  KOKKOS_FUNCTION PLESIO_FLATTEN void operator()(std::int64_t group, value_type& sample) const {
    sampler.draw_group(group, sample);
  }
};

struct ReadCoordinate {
  using value_type = double;

  Positions positions;
  int i;
  int axis;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/, double& value) const {
    value = positions(i)[axis];
  }
};

}  // namespace plesio::detail::portable
