#include <Kokkos_Core.hpp>

#include <plesio/index.hpp>

#include "engine/index/index.hpp"
#include "features/edge_arrays.hpp"
#include "spaces/spaces.hpp"

namespace plesio {
namespace {

namespace engine = detail::engine;
namespace spaces = detail::spaces;

template <class Queries, class Radius>
engine::Index::Request request_for(Options const& options, Queries const& queries,
                                   Radius const& radius) {
  engine::Index::Request request{{},    radius.common,  radius.each.column(), options.strict,
                                 false, options.threads};
  if (queries.positions) request.queries = {*queries.positions, {}};
  return request;
}

}  // namespace

template <class ExecutionSpace>
std::shared_ptr<engine::Index const> Index<ExecutionSpace>::build(ExecutionSpace const& exec,
                                                                  detail::Positions const& points,
                                                                  Box const& box) const {
  spaces::Region const region("plesio::index::build");
  return std::make_shared<engine::Index>(spaces::context_of(exec),
                                         engine::Index::Points{points, {}}, 1, box,
                                         options_.kernels, options_.threads);
}

template <class ExecutionSpace>
int Index<ExecutionSpace>::size() const {
  return index_->size();
}

template <class ExecutionSpace>
auto Index<ExecutionSpace>::nearest(ExecutionSpace const& exec, Queries const& queries, int k,
                                    double cutoff) const -> Nearest<MemorySpace> {
  spaces::Region const region("plesio::index::nearest");
  engine::Index::check_nearest(k);
  auto const request = request_for(options_, queries, Radius(cutoff));
  int const rows = index_->rows(request);
  detail::check_bytes(spaces::SpaceAllocator(exec), "this table of the nearest",
                      1.0 * rows * k * (sizeof(int) + sizeof(double)));
  Nearest<MemorySpace> found;
  spaces::reallocate(exec, found.indices, "plesio::nearest::indices", rows, k);
  spaces::reallocate(exec, found.distances, "plesio::nearest::distances", rows, k);
  index_->nearest(spaces::context_of(exec), request,
                  {IntegerOutput<MemorySpace, 2>(found.indices).column(),
                   RealOutput<MemorySpace, 2>(found.distances).column()});
  return found;
}

template <class ExecutionSpace>
auto Index<ExecutionSpace>::count(ExecutionSpace const& exec, Queries const& queries,
                                  Radius const& radius) const -> Kokkos::View<int*, MemorySpace> {
  spaces::Region const region("plesio::index::count");
  auto const request = request_for(options_, queries, radius);
  Kokkos::View<int*, MemorySpace> counts;
  spaces::reallocate(exec, counts, "plesio::index::counts", index_->rows(request));
  index_->count(spaces::context_of(exec), request, IntegerOutput<MemorySpace>(counts).column());
  return counts;
}

template <class ExecutionSpace>
auto Index<ExecutionSpace>::find(ExecutionSpace const& exec, Queries const& queries,
                                 Radius const& radius, bool half, std::string_view quantities) const
    -> Edges<double, MemorySpace> {
  spaces::Region const region("plesio::index::within");
  detail::features::check_quantities(quantities, "ijDd", "i, j, D and d");
  auto request = request_for(options_, queries, radius);
  request.half = half;
  Edges<double, MemorySpace> found;
  index_->within(spaces::context_of(exec), request, [&](std::int64_t pairs) {
    return detail::features::columns_of(
        detail::features::allocate_edges(exec, found, quantities, pairs));
  });
  return found;
}

#define PLESIO_INSTANTIATE(Space) template class Index<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
