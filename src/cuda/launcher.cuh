#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include <plesio/cuda/check.hpp>
#include <plesio/cuda/launch_shape.hpp>
#include <plesio/cuda/tuning.hpp>

#include "cuda/steps.hpp"

namespace plesio::detail {

/// A native kernel. They all take the job and the scratch memory.
struct Kernel {
  char const* name;
  void (*function)(Job, CudaScratch*);
  /// The block size that it was compiled for. Null if any will do, and then occupancy picks one.
  int cuda::Tuning::*block_size;
  /// If set, only so many blocks get shared memory, and the rest of it serves as cache.
  int cuda::Tuning::*blocks = nullptr;
};

/// Sizes kernels by their occupancy, and launches them on one stream.
class Launcher {
 public:
  explicit Launcher(CudaContext context)
      : context_(std::move(context)), compiled_(cuda::compiled_tuning(context_.stream)) {}

  [[nodiscard]] CudaContext const& context() const { return context_; }
  [[nodiscard]] cuda::Tuning const& tuning() const { return compiled_.tuning; }
  [[nodiscard]] int architecture() const { return compiled_.architecture; }

  /// The launch of `kernel` that fills the device.
  cuda::LaunchShape const& maximal(Kernel const& kernel) {
    auto const known = shapes_.find(&kernel);
    if (known != shapes_.end()) return known->second;
    auto const attributes = cuda::attributes(kernel.function);
    int const block_size = kernel.block_size != nullptr
                               ? tuning().*kernel.block_size
                               : cuda::best_block_size(attributes, context_.device);
    if (kernel.blocks != nullptr) leave_cache(kernel, attributes);
    return shapes_[&kernel] = cuda::maximal_launch(attributes, context_.device, block_size);
  }

  /// The resident blocks of `kernel`, or fewer if those have more than `threads`.
  cuda::LaunchShape persistent(Kernel const& kernel, std::int64_t threads) {
    auto shape = maximal(kernel);
    shape.grid.x = std::min(shape.blocks(), divide_up<std::int64_t>(threads, shape.block_size));
    return shape;
  }

  /// For a kernel that loops over work for at most `threads` threads.
  void loop(Kernel const& kernel, std::int64_t threads, Job const& job) {
    launch(kernel, persistent(kernel, threads), job);
  }

  /// For a kernel that needs all of `threads` threads.
  void cover(Kernel const& kernel, std::int64_t threads, Job const& job) {
    launch(kernel, cuda::covering_launch(threads, context_.device, maximal(kernel).block_size),
           job);
  }

  /// The same as `loop`, for a kernel whose blocks wait for each other.
  void cooperate(Kernel const& kernel, std::int64_t threads, Job const& job) {
    auto shape = persistent(kernel, threads);
    shape.grid.x = std::clamp<unsigned>(shape.grid.x, 1, CudaScratch::max_blocks);
    launch(kernel, shape, job, true);
  }

 private:
  void leave_cache(Kernel const& kernel, cudaFuncAttributes const& attributes) const {
    auto const& device = context_.device;
    auto const bytes =
        tuning().*kernel.blocks * (attributes.sharedSizeBytes + device.reservedSharedMemPerBlock);
    auto const percent = divide_up(100 * bytes, device.sharedMemPerMultiprocessor);
    cuda::check(
        cudaFuncSetAttribute(kernel.function, cudaFuncAttributePreferredSharedMemoryCarveout,
                             min(static_cast<int>(percent), 100)),
        kernel.name);
  }

  void launch(Kernel const& kernel, cuda::LaunchShape const& shape, Job job,
              bool cooperative = false) {
    void* arguments[] = {&job, static_cast<void*>(&context_.scratch)};
    cudaError_t (*start)(void const*, dim3, dim3, void**, std::size_t, cudaStream_t) =
        cudaLaunchKernel;
    if (cooperative) start = cudaLaunchCooperativeKernel;
    cuda::check(start(reinterpret_cast<void const*>(kernel.function), shape.grid, shape.block_size,
                      arguments, shape.shared_bytes, context_.stream),
                kernel.name);
  }

  CudaContext context_;
  cuda::CompiledTuning compiled_;
  std::unordered_map<Kernel const*, cuda::LaunchShape> shapes_;
};

}  // namespace plesio::detail
