// Highway compiles this file once for each instruction set, and picks one at run time.

#include "simd/compact_kernels.hpp"

#include "simd/targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/compact_kernels.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle): that is how Highway repeats.
// It must come first.
#include <hwy/highway.h>

#include "simd/select_pairs.hpp"
#include "simd/write_packs.hpp"

HWY_BEFORE_NAMESPACE();
namespace plesio::detail::simd::HWY_NAMESPACE {
namespace {

PLESIO_FLATTEN void write_range(search::CompactRows const& rows, int first, int last) {
  for (int n = first; n < last; ++n) PackWriter(rows, rows.tiles[n]).run();
}

template <class Scalar>
compact::SimdKernels<Scalar> kernels_for() {
#if HWY_TARGET == HWY_SCALAR
  return {};
#else
  return {stage_blocks<Scalar>, select_pairs<Scalar>, HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2};
#endif
}

compact::SimdKernels<double> double_kernels() { return kernels_for<double>(); }
compact::SimdKernels<float> float_kernels() { return kernels_for<float>(); }

}  // namespace
}  // namespace plesio::detail::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plesio::detail::simd {

HWY_EXPORT(write_range);
HWY_EXPORT(double_kernels);
HWY_EXPORT(float_kernels);

void write_packs(search::CompactRows const& rows, int first, int last) {
  HWY_DYNAMIC_DISPATCH(write_range)(rows, first, last);
}

template <>
compact::SimdKernels<double> pair_kernels() {
  return HWY_DYNAMIC_DISPATCH(double_kernels)();
}

template <>
compact::SimdKernels<float> pair_kernels() {
  return HWY_DYNAMIC_DISPATCH(float_kernels)();
}

}  // namespace plesio::detail::simd
#endif
