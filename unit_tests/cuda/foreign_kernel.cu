#include <plesio/cuda/check.hpp>

#include "cuda/foreign_kernel.hpp"

namespace plesio::test {
namespace {

__global__ void nothing() {}

}  // namespace

void launch_foreign_kernel() {
  nothing<<<1, 1>>>();
  cuda::check(cudaGetLastError(), "launching");
}

}  // namespace plesio::test
