// The functions of CUDA's driver that Kokkos calls. Here they are looked up when they are needed,
// so that the module loads on a machine that has no driver.

#include "base/cuda_driver.hpp"

namespace {

template <class... Arguments>
CUresult call_driver(char const* symbol, Arguments... arguments) {
  auto* const function = plesio::detail::driver_function<CUresult(Arguments...)>(symbol);
  return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return call_driver("cuStreamGetCtx", stream, context);
}
CUresult cuCtxPushCurrent(CUcontext context) { return call_driver("cuCtxPushCurrent_v2", context); }
CUresult cuCtxGetDevice(CUdevice* device) { return call_driver("cuCtxGetDevice", device); }
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
