#include "base/message.hpp"
#include "search/backend.hpp"
#include "spaces/stream.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include "cuda/launch/launcher.hpp"
#endif
#ifdef PLESIO_NATIVE_SIMD
#include "simd/backend.hpp"
#endif

namespace plesio::detail::search {

std::unique_ptr<Backend> make_backend(Stream const& stream, Kernels kernels) {
  return spaces::with_space(stream, [&](auto const& exec) -> std::unique_ptr<Backend> {
    using Space = std::decay_t<decltype(exec)>;
#ifdef PLESIO_NATIVE_SIMD
    if constexpr (runs_on_host<Space>) {
      if (kernels != Kernels::portable) return std::make_unique<simd::SimdBackend<Space>>();
    }
#endif
#ifdef PLESIO_NATIVE_CUDA
    if constexpr (std::is_same_v<Space, Kokkos::Cuda>) {
      if (kernels != Kernels::portable) return cuda::make_backend(exec.cuda_device());
    }
#endif
    if (kernels == Kernels::native) {
      throw InvalidInput(message("there are no native kernels for the execution space ",
                                 Space::name(), ": ask for portable or automatic ones"));
    }
    return std::make_unique<Backend>(DeviceTraits{Family::portable, !runs_on_host<Space>, 0});
  });
}

}  // namespace plesio::detail::search
