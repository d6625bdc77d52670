#include <Kokkos_Core.hpp>
#include <iostream>

#include <plesio/version.hpp>

#include "commands.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include <plesio/cuda/launch_shape.hpp>
#include <plesio/cuda/tuning.hpp>
#endif

namespace plesio::runner {
namespace {

#ifdef PLESIO_NATIVE_CUDA
void print_native(std::ostream& out) {
  auto const device = cuda::current_device();
  out << "  " << device.name << ", compute capability " << device.major << '.' << device.minor
      << ", " << device.multiProcessorCount << " multiprocessors, "
      << (device.totalGlobalMem >> 20U) << " MiB\n";

  cuda::print_kernels(out);
}
#else
void print_native(std::ostream& out) {
  out << "\nTuning table and occupancy\n"
         "  none: they belong to the native CUDA kernels, which this build does not use\n";
}
#endif

}  // namespace

void run(InfoRequest const& /*request*/) {
  std::cout << "Plesio " PLESIO_VERSION_STRING "\n\nKokkos\n";
  Kokkos::print_configuration(std::cout);
  // NOLINTNEXTLINE(readability-static-accessed-through-instance): static only in old Kokkos.
  int const concurrency = Kokkos::DefaultExecutionSpace().concurrency();
  std::cout << "\nDevice\n  execution space " << Kokkos::DefaultExecutionSpace::name()
            << ", concurrency " << concurrency << '\n';
  print_native(std::cout);
}

}  // namespace plesio::runner
