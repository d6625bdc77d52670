#pragma once

#include <map>

#include <plesio/detail/loops/pair_source.hpp>

#include "cuda/launch/launcher.hpp"

namespace plesio::detail::cuda {

/// Launches the caller's loops over one list of bricks.
class BrickLauncher final : public compact::StagedLauncher {
 public:
  explicit BrickLauncher(Launcher& launcher) : launcher_(launcher) {}

  /// Tells it what the list is like now.
  void describe(compact::Arrays const& list) {
    tiles_ = list.brick_tiles;
    bricks_ = list.tile_count / max(tiles_, 1);
    blocks_ = list.brick_blocks;
  }

  [[nodiscard]] compact::StagedLaunch plan(void const* kernel, int slot_bytes,
                                           bool may_split) override {
    cudaDeviceProp const& device = launcher_.properties();
    if (kernels_.count(kernel) == 0) {
      DeviceGuard const guard(launcher_.device());
      auto const most = device.sharedMemPerBlockOptin - toolkit::attributes(kernel).sharedSizeBytes;
      toolkit::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                          static_cast<int>(most)),
                     name);
      kernels_[kernel] = toolkit::attributes(kernel);
    }
    cudaFuncAttributes const& attributes = kernels_[kernel];
    int const block_bytes = slot_bytes * compact::block_size;
    int const most_blocks = attributes.maxDynamicSharedSizeBytes / max(block_bytes, 1);
    auto const shape = [&](int blocks, int lane_bits) {
      blocks = min(blocks, most_blocks);
      return compact::StagedLaunch{blocks, lane_bits,
                                   static_cast<std::size_t>(blocks) * block_bytes};
    };
    auto const resident_threads = [&](compact::StagedLaunch const& launch) {
      int const threads = tiles_ * compact::tile_size << launch.lane_bits;
      if (threads > compact::StagedLaunch::most_threads) return 0;
      return threads *
             min(toolkit::occupancy(attributes, device, threads, launch.shared_bytes).blocks,
                 divide_up(bricks_, device.multiProcessorCount));
    };

    // Lanes share a row only where too few threads would be resident to hide each other's latency.
    compact::StagedLaunch best = shape(blocks_, 0);
    while (may_split && 8 * resident_threads(best) < 3 * device.maxThreadsPerMultiProcessor) {
      compact::StagedLaunch const wider = shape(blocks_, best.lane_bits + 1);
      if (resident_threads(wider) <= resident_threads(best)) break;
      best = wider;
    }
    // The rebuilds in a graph may make bricks larger, and one that no longer fits is far slower.
    // Shared memory comes out of the L1 cache, so only a small system gets much to spare.
    bool const is_small = bricks_ <= 4 * device.multiProcessorCount;
    for (int spare = blocks_ / (is_small ? 2 : 8); spare >= max(blocks_ / 8, 1); spare /= 2) {
      compact::StagedLaunch const roomier = shape(blocks_ + spare, best.lane_bits);
      if (resident_threads(roomier) == resident_threads(best)) return roomier;
    }
    return best;
  }

  void launch(void const* kernel, compact::StagedLaunch const& plan, void* stream,
              void* parameters) override {
    DeviceGuard const guard(launcher_.device());
    cudaLaunchAttribute early = early_start(kernels_.at(kernel).ptxVersion);
    cudaLaunchConfig_t const config{dim3(bricks_),
                                    dim3(tiles_ * compact::tile_size << plan.lane_bits),
                                    plan.shared_bytes,
                                    static_cast<cudaStream_t>(stream),
                                    &early,
                                    1};
    toolkit::check(cudaLaunchKernelExC(&config, kernel, &parameters), name);
  }

 private:
  static constexpr char const* name = "plesio::pairs::staged";
  Launcher& launcher_;
  int bricks_ = 0;
  int tiles_ = 0;
  int blocks_ = 0;
  std::map<void const*, cudaFuncAttributes> kernels_;
};

}  // namespace plesio::detail::cuda
