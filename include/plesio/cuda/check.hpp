#pragma once

#include <cuda_runtime_api.h>

namespace plesio::cuda {

/// Throws `Error`, naming `action` and the cause, unless `result` is `cudaSuccess`. If the binary
/// has no code for the current GPU, the message names the GPU and the architecture to compile for.
void check(cudaError_t result, char const* action);

}  // namespace plesio::cuda
