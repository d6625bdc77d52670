#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <chrono>
#include <vector>

#include <plesio/builder.hpp>

namespace plesio::detail {

/// Charges the time since its last lap to a named phase. Without `phases` it does nothing.
template <class ExecutionSpace>
class PhaseClock {
  using Clock = std::chrono::steady_clock;

 public:
  PhaseClock(ExecutionSpace const& exec, std::vector<Phase>* phases)
      : exec_(exec), phases_(phases) {
    if (phases_ != nullptr) last_ = finish();
  }

  void lap(char const* name) {
    if (phases_ == nullptr) return;
    auto const now = finish();
    auto phase = std::find_if(phases_->begin(), phases_->end(),
                              [&](Phase const& known) { return known.name == name; });
    if (phase == phases_->end()) phase = phases_->insert(phase, {name, 0});
    phase->seconds += std::chrono::duration<double>(now - last_).count();
    last_ = now;
  }

 private:
  [[nodiscard]] Clock::time_point finish() const {
    wait_for(exec_);
    return Clock::now();
  }

  ExecutionSpace const& exec_;
  std::vector<Phase>* phases_;
  Clock::time_point last_;
};

/// Shows a scope to Kokkos's profiling tools.
class Region {
 public:
  explicit Region(char const* name) { Kokkos::Profiling::pushRegion(name); }
  Region(Region const&) = delete;
  Region& operator=(Region const&) = delete;
  ~Region() { Kokkos::Profiling::popRegion(); }
};

}  // namespace plesio::detail
