#pragma once

#include <cstddef>

#include <plesio/detail/no_copy.hpp>

namespace plesio::detail::compact {

/// How one loop runs over the bricks of a list.
struct StagedLaunch {
  static constexpr int most_threads = 512;

  /// The blocks of candidates that shared memory holds. A brick with more is not staged.
  int blocks;
  /// 2 to this power lanes share a row.
  int lane_bits;
  std::size_t shared_bytes;
};

/// Sizes the kernels of staged_sums.hpp by their occupancy, and launches them.
class StagedLauncher : NoCopy {
 public:
  virtual ~StagedLauncher() = default;

  [[nodiscard]] virtual StagedLaunch plan(void const* kernel, int slot_bytes, bool may_split) = 0;
  virtual void launch(void const* kernel, StagedLaunch const& plan, void* stream,
                      void* parameters) = 0;
};

}  // namespace plesio::detail::compact
