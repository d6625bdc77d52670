#pragma once

#include <cuda_runtime_api.h>

#include <map>

#include <plesio/detail/loops/pair_source.hpp>

namespace plesio::detail::cuda {

class Launcher;

/// Launches the caller's loops over one list of bricks.
class BrickLauncher final : public compact::StagedLauncher {
 public:
  explicit BrickLauncher(Launcher& launcher) : launcher_(launcher) {}

  /// Tells it what the list is like now.
  void describe(compact::Arrays const& list);

  [[nodiscard]] compact::StagedLaunch plan(void const* kernel, int slot_bytes,
                                           bool may_split) override;
  void launch(void const* kernel, compact::StagedLaunch const& plan, void* stream,
              void* parameters) override;

 private:
  Launcher& launcher_;
  int bricks_ = 0;
  int tiles_ = 0;
  int blocks_ = 0;
  std::map<void const*, cudaFuncAttributes> kernels_;
};

}  // namespace plesio::detail::cuda
