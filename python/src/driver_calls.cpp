// The functions of CUDA's driver that Kokkos calls. Here they are looked up through the runtime, so
// that the module loads on a machine that has no driver.

#include <cuda.h>
#include <cuda_runtime_api.h>

namespace {

template <class... Arguments>
CUresult call_driver(char const* name, Arguments... arguments) {
  // The version of CUDA whose forms of the functions these are.
  constexpr unsigned version = 12000;
  void* function = nullptr;
  cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableLegacyStream);
  if (function == nullptr) return CUDA_ERROR_NOT_FOUND;
  return reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
CUresult cuStreamGetCtx(CUstream stream, CUcontext* context) {
  return call_driver("cuStreamGetCtx", stream, context);
}
CUresult cuCtxPushCurrent(CUcontext context) { return call_driver("cuCtxPushCurrent", context); }
CUresult cuCtxGetDevice(CUdevice* device) { return call_driver("cuCtxGetDevice", device); }
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
