#pragma once

#include <gtest/gtest.h>

#include <Kokkos_Core.hpp>
#include <string>

#include <plesio/options.hpp>

#include "support/names.hpp"

namespace plesio::test {

using Space = Kokkos::DefaultExecutionSpace;

#ifdef PLESIO_NATIVE_SIMD
inline constexpr bool has_simd_kernels = true;
#else
inline constexpr bool has_simd_kernels = false;
#endif

template <class ExecutionSpace = Space>
constexpr bool on_gpu() {
  return !Kokkos::SpaceAccessibility<ExecutionSpace, Kokkos::HostSpace>::accessible;
}

/// GPUs other than CUDA's have only the portable kernels.
template <class ExecutionSpace = Space>
bool has_native_kernels() {
  return on_gpu<ExecutionSpace>() ? std::string(ExecutionSpace::name()) == "Cuda"
                                  : has_simd_kernels;
}

template <class View>
auto on_host(View const& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// Tests of this fixture run on the default execution space, with portable and with native kernels.
class EachKernels : public testing::TestWithParam<Kernels> {
 protected:
  void SetUp() override {
    if (GetParam() == Kernels::native && !has_native_kernels()) {
      GTEST_SKIP() << "this build has no native kernels";
    }
  }

  static Options options(Layout layout = Layout::csr) {
    Options result;
    result.layout = layout;
    result.kernels = GetParam();
    result.algorithm = Algorithm::binned;
    return result;
  }
};

#define PLESIO_ON_EACH_KERNELS(Suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(Kernels::portable, Kernels::native), \
                           [](auto const& test) { return support::name_of(test.param); })

}  // namespace plesio::test
