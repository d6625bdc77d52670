#include <Kokkos_Core.hpp>
#include <algorithm>
#include <climits>

#include <plesio/error.hpp>
#include <plesio/host_copy.hpp>
#include <plesio/limits.hpp>

#include "base/message.hpp"
#include "spaces/views.hpp"

namespace plesio {
namespace {

using detail::message;
using Storage = detail::ListStorage<Kokkos::HostSpace>;

void count_rows(Storage& list) {
  if (list.offsets.size() < 1 || list.offsets.size() > max_particles + 1 || list.offsets(0) != 0) {
    throw InvalidInput(
        message("offsets must start at 0, and describe at most ", max_particles, " rows"));
  }
  list.shape.rows = list.offsets.extent_int(0) - 1;
  detail::spaces::reallocate(Kokkos::DefaultHostExecutionSpace(), list.counts, "plesio::counts",
                             list.shape.rows);
  for (int i = 0; i < list.shape.rows; ++i) {
    if (list.offsets(i + 1) < list.offsets(i) || list.offsets(i + 1) - list.offsets(i) > INT_MAX) {
      throw InvalidInput(message("offsets give row ", i, " an impossible length"));
    }
    list.counts(i) = static_cast<int>(list.offsets(i + 1) - list.offsets(i));
    list.totals.max_count = std::max(list.totals.max_count, list.counts(i));
  }
  list.totals.pairs = list.offsets(list.shape.rows);
}

void check_entries(Storage& list) {
  auto const pairs = static_cast<std::size_t>(list.totals.pairs);
  if (list.indices.size() != pairs || (list.options.shifts && list.shifts.extent(0) != pairs)) {
    throw InvalidInput(message("offsets end at ", pairs, ", but there are ", list.indices.size(),
                               " entries and ", list.shifts.extent(0), " shifts"));
  }
  for (std::size_t n = 0; n < pairs; ++n) {
    if (index_of(list.indices(n)) >= list.shape.particles) {
      throw InvalidInput(message("entry ", n, " is ", index_of(list.indices(n)), ", but there are ",
                                 list.shape.particles, " particles"));
    }
    list.shape.has_flags |= special_of(list.indices(n)) != 0;
  }
}

}  // namespace

NeighborList<Kokkos::HostSpace> host_list(CsrArrays const& arrays, Options const& options) {
  NeighborList<Kokkos::HostSpace> result;
  Storage& list = detail::Access::storage(result);
  list.options = options;
  list.options.layout = Layout::csr;
  list.options.capacity = 0;
  list.options.split = false;
  list.offsets = arrays.offsets;
  list.indices = arrays.indices;
  if (options.shifts) list.shifts = arrays.shifts;
  count_rows(list);
  list.shape.particles = list.shape.owned = list.shape.rows;
  list.shape.has_flags = arrays.has_flags;
  check_entries(list);
  return result;
}

}  // namespace plesio
