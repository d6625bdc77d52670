#include "driver/make_steps.hpp"

#include <Kokkos_Core.hpp>
#include <cmath>
#include <type_traits>

#include <plesio/error.hpp>

#include "core/message.hpp"
#include "driver/spaces.hpp"
#include "portable/steps.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include "cuda/steps.hpp"
#endif

namespace plesio::detail {
namespace {

template <class ExecutionSpace>
std::unique_ptr<Steps> native_steps(ExecutionSpace const& /*exec*/) {
  return nullptr;
}

#ifdef PLESIO_NATIVE_CUDA
std::unique_ptr<Steps> native_steps(Kokkos::Cuda const& exec) {
  using Scratch = Kokkos::View<CudaScratch, Kokkos::CudaSpace>;
  auto const scratch = allocate<Scratch>(exec, "plesio::cuda_scratch");
  return cuda_steps({exec.cuda_device(), exec.cuda_device_prop(), exec.cuda_stream(),
                     scratch.data(),
                     std::make_shared<std::pair<Kokkos::Cuda, Scratch>>(exec, scratch)});
}
#endif

}  // namespace

template <class ExecutionSpace>
std::unique_ptr<Steps> make_steps(ExecutionSpace const& exec, Kernels& kernels) {
  if (kernels != Kernels::portable) {
    if (auto steps = native_steps(exec)) {
      kernels = Kernels::native;
      return steps;
    }
  }
  if (kernels == Kernels::native) {
    throw InvalidInput(message("there are no native kernels for the execution space ",
                               ExecutionSpace::name(), ": ask for portable or automatic ones"));
  }
  kernels = Kernels::portable;
  return std::make_unique<PortableSteps<ExecutionSpace>>(exec);
}

template <class ExecutionSpace>
void check_survey(ExecutionSpace const& exec, Job const& job, Survey const& survey) {
  if (!survey.failed()) return;
  int const i = survey.fields[Survey::first_invalid];
  Positions const positions = job.positions;
  Vector x{};
  for (int k = 0; k < 3; ++k) {
    Kokkos::parallel_reduce(
        "plesio::read_position", range(exec, 1),
        KOKKOS_LAMBDA(std::int64_t, double& value) { value = positions(i)[k]; }, x[k]);
  }
  if (!std::isfinite(x[0]) || !std::isfinite(x[1]) || !std::isfinite(x[2])) {
    throw InvalidInput(message("the position of particle ", i, " is NaN or infinite: ", x));
  }
  throw InvalidInput(message("particle ", i, " at ", x, " is too far out to be wrapped into the ",
                             "periodic box exactly: coordinates must stay within ",
                             job.grid.range));
}

#define PLESIO_INSTANTIATE(Space)                                     \
  template std::unique_ptr<Steps> make_steps(Space const&, Kernels&); \
  template void check_survey(Space const&, Job const&, Survey const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
