// Compiled for compute capability 7.5 alone and without PTX, so that no newer GPU has code for it.

#include <plesio/cuda/check.hpp>

namespace plesio::test {
namespace {

__global__ void nothing() {}

}  // namespace

void launch_foreign_kernel() {
  nothing<<<1, 1>>>();
  cuda::check(cudaGetLastError(), "launching");
}

}  // namespace plesio::test
