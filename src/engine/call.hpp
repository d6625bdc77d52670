#pragma once

#include "base/context.hpp"
#include "engine/build/phase_clock.hpp"
#include "search/backend.hpp"
#include "search/common_kernels.hpp"

namespace plesio::detail::engine {

/// What every step of one call to the engine works with.
struct Call {
  search::Queue queue;
  Allocator const& allocator;
  search::Backend& backend;
  search::CommonKernels const& common;
  /// In the memory of the kernels.
  search::Report* report;
  mutable PhaseClock clock;

  [[nodiscard]] Stream const& stream() const { return queue.stream; }
  [[nodiscard]] bool on_gpu() const { return backend.traits().is_gpu; }
};

inline void clear_report(Call const& call) {
  search::Preparation clearing{};
  clearing.report = call.report;
  call.common.prepare(call.queue, clearing);
}

}  // namespace plesio::detail::engine
