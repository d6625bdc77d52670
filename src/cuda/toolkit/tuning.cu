#include <ostream>

#include <plesio/cuda/check.hpp>
#include <plesio/cuda/tuning.hpp>

#include "cuda/device/compiled.cuh"

namespace plesio::cuda {
namespace {

// Every report writes the same bytes, so concurrent ones cannot disturb each other.
__device__ CompiledTuning reported;

__global__ void report_tuning() {
  namespace compiled = plesio::detail::cuda::compiled;
  constexpr Tuning row = compiled::row;
  reported = {compiled::architecture, row};
}

}  // namespace

CompiledTuning compiled_tuning(cudaStream_t stream) {
  constexpr char const* action = "asking the GPU for its tuning";
  check(cudaLaunchKernel(report_tuning, 1, 1, nullptr, 0, stream), action);
  CompiledTuning result{};
  check(cudaMemcpyFromSymbolAsync(&result, reported, sizeof result, 0, cudaMemcpyDeviceToHost,
                                  stream),
        action);
  check(cudaStreamSynchronize(stream), action);
  return result;
}

std::ostream& operator<<(std::ostream& out, Tuning const& tuning) {
  if (tuning.architecture == 0) {
    out << "older GPUs";
  } else {
    out << "from sm_" << tuning.architecture;
  }
  return out << ": warp " << tuning.warp_size << ", blocks of " << tuning.bin_block_size
             << " (binning), " << tuning.build_block_size << " (build, " << tuning.count_blocks
             << " and " << tuning.fill_blocks << " resident) and " << tuning.pair_block_size
             << " (pairs), " << tuning.threads_per_particle
             << " threads per particle; with cutoffs that vary, " << tuning.ruled_blocks
             << " blocks of " << tuning.ruled_block_size;
}

}  // namespace plesio::cuda
