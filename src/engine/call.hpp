#pragma once

#include <algorithm>
#include <chrono>
#include <mutex>
#include <vector>

#include <plesio/phase.hpp>

#include "base/context.hpp"
#include "search/backend.hpp"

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

/// What every step of one call to the engine works with.
struct Call : search::Queue {
  Allocator const& allocator;
  search::Backend& backend;
  /// In the memory of the kernels.
  search::Report* report;
  mutable PhaseClock clock;
  /// See `Engine::claim`.
  std::unique_lock<std::recursive_mutex> turn;

  template <class Step>
  void run(Step const& step) const {
    backend.run(*this, step);
  }

  [[nodiscard]] bool on_gpu() const { return backend.traits().is_gpu; }
};

/// Clears the report, and the counts of `rows`.
inline search::Preparation clearing(Call const& call, Rows const& rows = {}) {
  search::Preparation preparation{};
  preparation.report = call.report;
  preparation.counts = rows.counts;
  preparation.rows = rows.size;
  return preparation;
}

}  // namespace plesio::detail::engine
