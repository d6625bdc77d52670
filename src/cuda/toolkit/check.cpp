#include <plesio/cuda/check.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::cuda {

void check(cudaError_t result, char const* action) {
  using plesio::detail::message;
  if (result == cudaSuccess) return;
  // The exception now carries the error; left in place, it would fail the caller's next check.
  static_cast<void>(cudaGetLastError());

  int index = 0;
  cudaDeviceProp device{};
  if ((result == cudaErrorNoKernelImageForDevice || result == cudaErrorInvalidDeviceFunction) &&
      cudaGetDevice(&index) == cudaSuccess &&
      cudaGetDeviceProperties(&device, index) == cudaSuccess) {
    throw Error(message(action, ": this binary has no code for the ", device.name,
                        " (compute capability ", device.major, '.', device.minor,
                        "); rebuild it with CMAKE_CUDA_ARCHITECTURES=", device.major,
                        device.minor));
  }
  throw Error(
      message(action, ": ", cudaGetErrorString(result), " (", cudaGetErrorName(result), ')'));
}

}  // namespace plesio::cuda
