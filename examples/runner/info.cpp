#include <Kokkos_Core.hpp>
#include <iomanip>
#include <iostream>

#include <plesio/detail/kokkos_bridge.hpp>

#include "commands.hpp"

#ifdef PLESIO_NATIVE_CUDA
#include <plesio/cuda/tuning.hpp>

#include "cuda/steps.hpp"
#endif

namespace plesio::runner {
namespace {

#ifdef PLESIO_NATIVE_CUDA
void print_native(std::ostream& out) {
  auto const device = cuda::current_device();
  out << "  " << device.name << ", compute capability " << device.major << '.' << device.minor
      << ", " << device.multiProcessorCount << " multiprocessors, "
      << (device.totalGlobalMem >> 20U) << " MiB\n";

  auto const compiled = cuda::compiled_tuning();
  out << "\nTuning table (* is in use, in code compiled for sm_" << compiled.architecture << ")\n";
  for (auto const& row : cuda::detail::tuning_table) {
    out << (row.architecture == compiled.tuning.architecture ? "* " : "  ") << row << '\n';
  }

  out << "\nOccupancy of the native kernels\n";
  for (auto const& kernel : detail::report_kernels()) {
    out << "  " << std::left << std::setw(26) << kernel.name << std::right << std::setw(4)
        << kernel.block_size << " threads, " << std::setw(3) << kernel.attributes.numRegs
        << " registers, " << std::setw(5) << kernel.attributes.sharedSizeBytes
        << " shared bytes: " << cuda::occupancy(kernel.attributes, device, kernel.block_size)
        << '\n';
  }
}
#else
void print_native(std::ostream& out) {
  out << "\nTuning table and occupancy\n"
         "  none: they belong to the native CUDA kernels, which this build does not use\n";
}
#endif

}  // namespace

void run(InfoRequest const& /*request*/) {
  std::cout << "Plesio " PLESIO_VERSION "\n\nKokkos\n";
  Kokkos::print_configuration(std::cout);
  int const concurrency = detail::concurrency(Kokkos::DefaultExecutionSpace());
  std::cout << "\nDevice\n  execution space " << Kokkos::DefaultExecutionSpace::name()
            << ", concurrency " << concurrency << '\n';
  print_native(std::cout);
}

}  // namespace plesio::runner
