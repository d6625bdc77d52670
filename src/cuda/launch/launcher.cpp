#include "cuda/launch/launcher.hpp"

#include <algorithm>
#include <map>

namespace plesio::detail::cuda {

cudaLaunchAttribute early_start(int architecture) {
  // Older toolkits cannot capture this in a graph.
  bool const is_possible = architecture >= 90 && CUDART_VERSION >= 12030;
  cudaLaunchAttribute attribute{};
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = is_possible ? 1 : 0;
  return attribute;
}

Launcher& Launcher::of(int device) {
  static std::mutex mutex;
  static std::map<int, Launcher> launchers;
  std::scoped_lock const lock(mutex);
  if (auto const known = launchers.find(device); known != launchers.end()) return known->second;
  DeviceGuard const guard(device);
  return launchers.try_emplace(device, device, toolkit::current_device()).first->second;
}

Launcher::Launcher(int device, cudaDeviceProp const& properties)
    : device_(device), properties_(properties) {
  DeviceGuard const guard(device);
  architecture_ = toolkit::attributes(kernels::bin.function).ptxVersion;
}

toolkit::LaunchShape Launcher::resident_shape(void const* function, KernelInfo const& info) {
  std::scoped_lock const lock(mutex_);
  if (auto const known = shapes_.find(function); known != shapes_.end()) return known->second;
  auto const attributes = toolkit::attributes(function);
  auto const tuning = toolkit::tuning_for(architecture_);
  if (info.blocks != nullptr) {
    auto const bytes =
        tuning.*info.blocks * (attributes.sharedSizeBytes + properties_.reservedSharedMemPerBlock);
    auto const percent = divide_up(100 * bytes, properties_.sharedMemPerMultiprocessor);
    toolkit::check(cudaFuncSetAttribute(function, cudaFuncAttributePreferredSharedMemoryCarveout,
                                        std::min(static_cast<int>(percent), 100)),
                   info.name);
  }
  return shapes_[function] =
             toolkit::maximal_launch(attributes, properties_, tuning.*info.block_size);
}

void Launcher::launch(void const* function, KernelInfo const& info, Grid grid, std::int64_t threads,
                      search::Queue const& queue, void* parameters) {
  DeviceGuard const guard(device_);
  threads = std::max<std::int64_t>(threads, 1);
  toolkit::LaunchShape shape = resident_shape(function, info);
  if (grid == Grid::covering) {
    shape = toolkit::covering_launch(threads, properties_, shape.block_size);
  } else {
    shape.grid.x = std::min(shape.blocks(), divide_up<std::int64_t>(threads, shape.block_size));
  }
  cudaLaunchAttribute attribute{};
  cudaLaunchConfig_t config{shape.grid,         shape.block_size,
                            shape.shared_bytes, static_cast<cudaStream_t>(queue.stream.native()),
                            &attribute,         1};
  if (grid != Grid::cooperative) {
    attribute = early_start(architecture_);
    toolkit::check(cudaLaunchKernelExC(&config, function, &parameters), info.name);
    return;
  }
  attribute.id = cudaLaunchAttributeCooperative;
  attribute.val.cooperative = 1;
  // Under MPS a process may have fewer multiprocessors than the device says. Any grid will do.
  unsigned& blocks = config.gridDim.x;
  blocks = std::min(blocks, most_cooperative_blocks_.load());
  for (;; most_cooperative_blocks_ = blocks /= 2) {
    cudaError_t const result = cudaLaunchKernelExC(&config, function, &parameters);
    if (result != cudaErrorCooperativeLaunchTooLarge || blocks == 1) {
      toolkit::check(result, info.name);
      return;
    }
    cudaGetLastError();
  }
}

}  // namespace plesio::detail::cuda
