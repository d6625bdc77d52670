#include "engine/make_steps.hpp"

#include <Kokkos_Core.hpp>
#include <cmath>
#include <tuple>
#include <type_traits>

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "kokkos/spaces.hpp"
#include "portable/steps.hpp"
#include "rules/check_input.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include "cuda/steps.hpp"
#endif
#ifdef PLESIO_NATIVE_SIMD
#include "simd/steps.hpp"
#endif

namespace plesio::detail {
namespace {

template <class ExecutionSpace>
std::unique_ptr<Steps> native_steps([[maybe_unused]] ExecutionSpace const& exec) {
#ifdef PLESIO_NATIVE_SIMD
  if constexpr (runs_on_host<ExecutionSpace>)
    return std::make_unique<SimdSteps<ExecutionSpace>>(exec);
#endif
  return nullptr;
}

#ifdef PLESIO_NATIVE_CUDA
std::unique_ptr<Steps> native_steps(Kokkos::Cuda const& exec) {
  using Scratch = Kokkos::View<CudaScratch, Kokkos::CudaSpace>;
  auto const scratch = allocate<Scratch>(exec, "plesio::cuda_scratch");
  using Pinned = Kokkos::View<Status, Kokkos::CudaHostPinnedSpace>;
  Pinned const status(Kokkos::view_alloc(Kokkos::WithoutInitializing, "plesio::host_status"));
  return cuda_steps(
      {exec.cuda_device(), exec.cuda_device_prop(), exec.cuda_stream(), scratch.data(),
       status.data(),
       std::make_shared<std::tuple<Kokkos::Cuda, Scratch, Pinned>>(exec, scratch, status)});
}
#endif

struct ReadCoordinate {
  Positions positions;
  int i;
  int axis;

  KOKKOS_FUNCTION void operator()(std::int64_t /*unused*/, double& value) const {
    value = positions(i)[axis];
  }
};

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
void refuse(ExecutionSpace const& exec, Job const& job, Finding const& finding) {
  if (!finding.is(Fault::position)) refuse(finding);
  int const i = finding.offender;
  bool const query = finding.fault >= fault_kinds;
  char const* const noun = query ? "query " : "particle ";
  Positions const positions = query ? job.own.positions : job.other.positions;
  Vector x{};
  for (int k = 0; k < 3; ++k) {
    Kokkos::parallel_reduce("plesio::read_position", range(exec, 1),
                            ReadCoordinate{positions, i, k}, x[k]);
  }
  if (!std::isfinite(x[0]) || !std::isfinite(x[1]) || !std::isfinite(x[2])) {
    throw InvalidInput(message("the position of ", noun, i, " is NaN or infinite: ", x));
  }
  bool const anchored = job.anchors.size > 0;
  throw InvalidInput(message(noun, i, " at ", x, " is too far out to be wrapped into the ",
                             "periodic box exactly: coordinates must stay within ",
                             Rough{anchored ? job.grid.range / 2 : job.grid.range},
                             anchored ? " of each other" : " of zero"));
}

#define PLESIO_INSTANTIATE(Space)                                     \
  template std::unique_ptr<Steps> make_steps(Space const&, Kernels&); \
  template void refuse(Space const&, Job const&, Finding const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio::detail
