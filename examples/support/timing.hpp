#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace plesio::support {

/// `values` must not be empty.
inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

template <class Work>
double seconds_of(Work const& work) {
  auto const start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Runs `work` once to warm up and then `repeats` times, and returns the median wall time of those.
/// `work` must wait for whatever it starts.
template <class Work>
double median_seconds(int repeats, Work const& work) {
  work();
  std::vector<double> seconds(repeats);
  for (double& taken : seconds) taken = seconds_of(work);
  return median(seconds);
}

/// Each phase's median over `runs` calls of `profile`, which gives the same phases every time.
template <class Profile>
auto median_phases(int runs, Profile const& profile) {
  std::vector<decltype(profile())> profiles(runs);
  for (auto& phases : profiles) phases = profile();
  auto medians = profiles.front();
  for (std::size_t n = 0; n < medians.size(); ++n) {
    std::vector<double> seconds(runs);
    for (int run = 0; run < runs; ++run) seconds[run] = profiles[run].at(n).seconds;
    medians[n].seconds = median(seconds);
  }
  return medians;
}

}  // namespace plesio::support
