#pragma once

#include <cuda_runtime_api.h>
#include <memory>
#include <optional>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <unordered_map>

#include <plesio/cuda/check.hpp>
#include <plesio/cuda/launch_shape.hpp>
#include <plesio/detail/no_copy.hpp>

#include "base/cuda_driver.hpp"
#include "cuda/launch/kernels.hpp"
#include "search/backend.hpp"

namespace plesio::detail::cuda {

/// Makes a device the calling thread's current one for a while.
class DeviceGuard : NoCopy {
 public:
  explicit DeviceGuard(int device) {
    int current = 0;
    plesio::cuda::check(cudaGetDevice(&current), "asking for the current GPU");
    if (current == device) return;
    kept_.emplace();
    plesio::cuda::check(cudaSetDevice(device), "choosing the GPU");
  }

 private:
  std::optional<KeptContext> kept_;
};

/// How many blocks a kernel gets.
enum class Grid : std::uint8_t {
  /// Enough for all the threads that were asked for.
  covering,
  /// No more than are resident together. The kernel loops over its work.
  resident,
  /// The same, for a kernel whose blocks wait for each other.
  cooperative,
};

/// Lets a kernel that was compiled for `architecture` start while the one before it is ending. See
/// `ptx::follow_previous_kernel`.
cudaLaunchAttribute early_start(int architecture);

/// Sizes kernels by their occupancy on one device, and launches them there.
class Launcher {
 public:
  /// The one launcher of a device, which threads may share. Throws `Error` if the library has no
  /// code for that device.
  static Launcher& of(int device);

  Launcher(int device, cudaDeviceProp const& properties);

  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] cudaDeviceProp const& properties() const { return properties_; }

  /// The compiler's target, which is older than the device if the driver translated the code.
  [[nodiscard]] int architecture() const { return architecture_; }

  [[nodiscard]] int resident_threads() const {
    return properties_.multiProcessorCount * properties_.maxThreadsPerMultiProcessor;
  }

  template <class Parameters>
  void launch(Kernel<Parameters> const& kernel, Grid grid, std::int64_t threads,
              search::Queue const& queue, Parameters parameters) {
    launch(reinterpret_cast<void const*>(kernel.function), kernel.info, grid, threads, queue,
           &parameters);
  }

 private:
  void launch(void const* function, KernelInfo const& info, Grid grid, std::int64_t threads,
              search::Queue const& queue, void* parameters);

  /// The launch that fills the device.
  toolkit::LaunchShape resident_shape(void const* function, KernelInfo const& info);

  int device_;
  cudaDeviceProp properties_;
  int architecture_ = 0;
  std::atomic<unsigned> most_cooperative_blocks_{search::KernelScratch::max_blocks};
  std::mutex mutex_;
  std::unordered_map<void const*, toolkit::LaunchShape> shapes_;
};

void build_tree(Launcher& launcher, search::Queue const& queue, search::TreeBuild const& args);

/// Sets `TreeWork::settled`, and writes the nearest of the rows that it settles.
void bundle_nearest(Launcher& launcher, search::Queue const& queue, search::TreeSearch const& args);

/// The native kernels on a device. Throws `Error` if the library has no code for it.
std::unique_ptr<search::Backend> make_backend(int device);

}  // namespace plesio::detail::cuda
