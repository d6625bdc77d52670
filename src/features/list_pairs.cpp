#include <Kokkos_Core.hpp>

#include <plesio/list_pairs.hpp>
#include <plesio/traversal.hpp>

#include "engine/loops/loop_source.hpp"
#include "features/list_views.hpp"
#include "spaces/spaces.hpp"

namespace plesio {

template <class MemorySpace>
detail::RowWalk detail::walk_of(ListStorage<MemorySpace> const& list, Part part) {
  return features::snapshot_of(list).walk(part);
}

template <class ExecutionSpace, class Scalar>
void ListPairs<ExecutionSpace, Scalar>::describe(List const& list, detail::Columns const* queries,
                                                 detail::Columns const& particles,
                                                 BoxOrBatch<ExecutionSpace> const& box,
                                                 Rules const& rules, std::shared_ptr<void> inputs) {
  using namespace detail;
  storage_.source = engine::make_listed_source(
      spaces::context_of(storage_.exec), std::is_same_v<Scalar, float>,
      features::snapshot_of(Access::storage(list)),
      search::Input{queries, particles, box.box, box.systems, rules},
      std::vector<Owner>{std::make_shared<List>(list), std::move(inputs)});
}

#define PLESIO_INSTANTIATE(Space)          \
  template class ListPairs<Space, double>; \
  template class ListPairs<Space, float>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

#define PLESIO_INSTANTIATE(Space) \
  template detail::RowWalk detail::walk_of(ListStorage<Space::memory_space> const&, Part);
PLESIO_INSTANTIATE(Kokkos::HostSpace)
PLESIO_IF_DEVICE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
