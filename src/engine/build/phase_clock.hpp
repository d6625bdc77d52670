#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include <plesio/phase.hpp>

#include "base/context.hpp"

namespace plesio::detail::engine {

/// Charges the time since its last lap to a named phase. Without `phases` it does nothing.
class PhaseClock {
  using Clock = std::chrono::steady_clock;

 public:
  PhaseClock(Stream const& stream, std::vector<Phase>* phases) : stream_(stream), phases_(phases) {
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
    stream_.wait();
    return Clock::now();
  }

  Stream const& stream_;
  std::vector<Phase>* phases_;
  Clock::time_point last_;
};

}  // namespace plesio::detail::engine
