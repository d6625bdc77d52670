#pragma once

// CUDA's driver, where its runtime will not do. Only a build with CUDA can include this.

#include <cuda.h>
#include <dlfcn.h>

#include <plesio/detail/no_copy.hpp>

namespace plesio::detail {
inline namespace base {

/// The driver's function with this symbol, or null on a machine that has no driver.
template <class Function>
Function* driver_function(char const* symbol) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return driver != nullptr ? reinterpret_cast<Function*>(dlsym(driver, symbol)) : nullptr;
}

/// At its end, the calling thread has the GPU and the context that it had at its start, or none.
/// `cudaSetDevice` would make a context on GPU 0 for a thread that had none.
class KeptContext : NoCopy {
 public:
  KeptContext() : context_(current()) {}

  ~KeptContext() {
    static auto* const set = driver_function<CUresult(CUcontext)>("cuCtxSetCurrent");
    // Null only takes one context off the thread's stack, and Kokkos may have pushed more.
    while (current() != context_ && set(context_) == CUDA_SUCCESS) {
    }
  }

  static CUcontext current() {
    static auto* const get = driver_function<CUresult(CUcontext*)>("cuCtxGetCurrent");
    CUcontext context = nullptr;
    return get != nullptr && get(&context) == CUDA_SUCCESS ? context : nullptr;
  }

 private:
  CUcontext context_;
};

}  // namespace base
}  // namespace plesio::detail
