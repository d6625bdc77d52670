#include <iomanip>
#include <ostream>

#include <plesio/cuda/occupancy.hpp>
#include <plesio/cuda/tuning.hpp>

#include "cuda/launch/kernels.hpp"

namespace plesio::cuda {

void print_kernels(std::ostream& out) {
  auto const compiled = compiled_tuning();
  out << "\nTuning table (* is in use, in code compiled for sm_" << compiled.architecture << ")\n";
  for (auto const& row : detail::tuning_table) {
    out << (row.architecture == compiled.tuning.architecture ? "* " : "  ") << row << '\n';
  }

  out << "\nOccupancy of the native kernels\n";
  auto const device = current_device();
  plesio::detail::cuda::kernels::for_each([&](auto const& kernel) {
    auto const used = attributes(kernel.function);
    int const block_size = compiled.tuning.*kernel.info.block_size;
    out << "  " << std::left << std::setw(34) << kernel.info.name << std::right << std::setw(4)
        << block_size << " threads, " << std::setw(3) << used.numRegs << " registers, "
        << std::setw(5) << used.sharedSizeBytes
        << " shared bytes: " << occupancy(used, device, block_size) << '\n';
  });
}

}  // namespace plesio::cuda
