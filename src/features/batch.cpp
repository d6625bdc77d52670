#include <Kokkos_Core.hpp>

#include <plesio/batch.hpp>
#include <plesio/detail/kokkos_bridge.hpp>
#include <plesio/limits.hpp>

#include "base/message.hpp"
#include "spaces/spaces.hpp"
#include "spaces/views.hpp"

namespace plesio::detail {
namespace {

std::vector<int> starts_of(std::vector<int> const& sizes) {
  std::vector<int> starts{0};
  starts.reserve(sizes.size() + 1);
  for (int const size : sizes) {
    if (size < 0) {
      throw InvalidInput(message("system ", starts.size() - 1, " has ", size, " particles"));
    }
    if (size > max_particles - starts.back() || starts.size() > max_particles) {
      throw InvalidInput(
          message("a batch holds at most ", max_particles, " particles, and as many systems"));
    }
    starts.push_back(starts.back() + size);
  }
  return starts;
}

struct FindSystem {
  int const* starts;
  int count;
  int* system_of;

  KOKKOS_FUNCTION void operator()(std::int64_t i) const {
    system_of[i] = partition_point(1, count, [&](int n) { return starts[n] <= i; }) - 1;
  }
};

}  // namespace

template <class ExecutionSpace>
BatchStorage<typename ExecutionSpace::memory_space> make_batch(ExecutionSpace const& exec,
                                                               std::vector<int> const& sizes,
                                                               std::vector<Box> const& boxes) {
  if (sizes.size() != boxes.size()) {
    throw InvalidInput(
        message("a batch has ", sizes.size(), " sizes, but ", boxes.size(), " boxes"));
  }
  auto const starts = starts_of(sizes);
  BatchStorage<typename ExecutionSpace::memory_space> batch{
      view_of(exec, "plesio::system_starts", starts), view_of(exec, "plesio::boxes", boxes), {}};
  spaces::reallocate(exec, batch.system_of, "plesio::system_of", starts.back());
  Kokkos::parallel_for(
      "plesio::find_systems", range(exec, starts.back()),
      FindSystem{batch.starts.data(), static_cast<int>(sizes.size()), batch.system_of.data()});
  wait_for(exec);
  return batch;
}

#define PLESIO_INSTANTIATE(Space)                                                              \
  template BatchStorage<Space::memory_space> make_batch(Space const&, std::vector<int> const&, \
                                                        std::vector<Box> const&);
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio::detail
