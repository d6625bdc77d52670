#include <Kokkos_Core.hpp>

#include <plesio/cell_list.hpp>
#include <plesio/spatial_sort.hpp>

#include "features/cell_sorter.hpp"
#include "spaces/spaces.hpp"
#include "spaces/stream.hpp"

namespace plesio {

template <class ExecutionSpace>
detail::CellStorage<typename ExecutionSpace::memory_space> detail::bin(ExecutionSpace const& exec,
                                                                       Positions const& positions,
                                                                       Box const& box,
                                                                       double cell_size,
                                                                       Kernels kernels) {
  spaces::Region const region("plesio::bin");
  features::CellSorter<ExecutionSpace> sorter(exec, kernels);
  sorter.sort(positions, geometry::binning_grid(box, cell_size), nullptr);
  return sorter.cells();
}

template <class ExecutionSpace>
struct SpatialSort<ExecutionSpace>::Workspace {
  Workspace(ExecutionSpace const& instance, Kernels kernels) : sorter(instance, kernels) {}

  detail::features::CellSorter<ExecutionSpace> sorter;
  detail::Buffer permuted{"plesio::permuted"};
};

template <class ExecutionSpace>
SpatialSort<ExecutionSpace>::SpatialSort(ExecutionSpace const& exec, Kernels kernels)
    : exec_(exec), workspace_(std::make_shared<Workspace>(exec, kernels)) {}

template <class ExecutionSpace>
void* SpatialSort<ExecutionSpace>::find_order(detail::Positions const& positions, Box const& box,
                                              double cell_size, std::size_t buffer_bytes) {
  detail::spaces::Region const region("plesio::spatial_sort");
  size_ = 0;
  auto& sorter = workspace_->sorter;
  int* const order = detail::spaces::reserve(exec_, order_, "plesio::permutation", positions.size);
  if (!sorter.sort(positions, detail::geometry::binning_grid(box, cell_size), order)) {
    Kokkos::pair<int, int> const front(0, positions.size);
    auto const cells = sorter.cells();
    Kokkos::deep_copy(exec_, Kokkos::subview(order_, front), cells.permutation);
    detail::wait_for(exec_);
  }
  void* const buffer = workspace_->permuted.template reserve<char>(
      detail::spaces::SpaceAllocator(exec_), static_cast<std::int64_t>(buffer_bytes));
  size_ = positions.size;
  return buffer;
}

#define PLESIO_INSTANTIATE(Space)                                           \
  template detail::CellStorage<Space::memory_space> detail::bin(            \
      Space const&, detail::Positions const&, Box const&, double, Kernels); \
  template class SpatialSort<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
