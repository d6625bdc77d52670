#include "features/kernel_set.hpp"

#include <Kokkos_Core.hpp>

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "portable/kernels.hpp"
#include "spaces/spaces.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include "cuda/backend.hpp"
#endif
#ifdef PLESIO_NATIVE_SIMD
#include "simd/backend.hpp"
#endif

namespace plesio::detail::features {
namespace {

template <class ExecutionSpace>
std::unique_ptr<search::Backend> native_backend(ExecutionSpace const& /*exec*/) {
#ifdef PLESIO_NATIVE_SIMD
  if constexpr (runs_on_host<ExecutionSpace>) {
    return std::make_unique<simd::SimdBackend<ExecutionSpace>>();
  }
#endif
  return nullptr;
}

#ifdef PLESIO_NATIVE_CUDA
std::unique_ptr<search::Backend> native_backend(Kokkos::Cuda const& exec) {
  return cuda::make_backend(exec.cuda_device());
}
#endif

}  // namespace

template <class ExecutionSpace>
engine::KernelSet kernels_for(ExecutionSpace const& exec, Kernels kernels) {
  auto backend = kernels != Kernels::portable ? native_backend(exec) : nullptr;
  if (kernels == Kernels::native && !backend) {
    throw InvalidInput(message("there are no native kernels for the execution space ",
                               ExecutionSpace::name(), ": ask for portable or automatic ones"));
  }
  return {backend ? std::move(backend) : portable::make_backend<ExecutionSpace>(),
          portable::make_common_kernels<ExecutionSpace>()};
}

#define PLESIO_INSTANTIATE(Space) template engine::KernelSet kernels_for(Space const&, Kernels);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio::detail::features
