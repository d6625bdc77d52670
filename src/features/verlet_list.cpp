#include <Kokkos_Core.hpp>

#include <plesio/cell_list.hpp>
#include <plesio/verlet_list.hpp>

#include "engine/update/updating_list.hpp"
#include "portable/scan.hpp"
#include "rules/cutoffs.hpp"
#include "spaces/spaces.hpp"
#include "spaces/stream.hpp"

namespace plesio {
namespace detail {
namespace {

/// The series whose scan lists the owned particles in the order that they have among the first
/// `sorted`, and then the others as they are.
struct OwnedFirst {
  int const* order;
  int sorted;
  int owned;
  int particles;
  int* target;

  [[nodiscard]] KOKKOS_FUNCTION int size() const { return particles; }
  [[nodiscard]] KOKKOS_FUNCTION int value(std::int64_t p) const {
    return static_cast<int>(p < sorted && order[p] < owned);
  }
  KOKKOS_FUNCTION void store(std::int64_t p, std::int64_t before) const {
    if (value(p) != 0) target[before] = order[p];
    if (p >= owned && p < particles) target[p] = static_cast<int>(p);
  }
};

Options options_for(PairOptions const& given) {
  Options options;
  options.shifts = true;
  options.strict = given.strict;
  options.kernels = given.kernels;
  options.algorithm = Algorithm::binned;
  options.nearest = given.nearest;
  options.newton = given.half && given.newton;
  if (given.half && given.nearest > 0) throw InvalidInput("a list of the nearest cannot be half");
  return options;
}

}  // namespace
}  // namespace detail

template <class ExecutionSpace, class Scalar>
class VerletList<ExecutionSpace, Scalar>::State {
 public:
  State(ExecutionSpace const& exec, Rules given, double width, PairOptions const& options)
      : rules(std::move(given)),
        skin(width),
        list(detail::spaces::context_of(exec),
             std::make_shared<detail::engine::Engine>(
                 detail::spaces::SpaceStream<ExecutionSpace>(exec), detail::options_for(options)),
             detail::engine::UpdatingList::Result::loops,
             {std::is_same_v<Scalar, float>, options.headroom, options.half}) {
    detail::rules::with_skin(rules, skin, options.nearest > 0);
  }

  Rules rules;
  double skin;
  detail::engine::UpdatingList list;
  detail::engine::BufferList rows{*list.context().allocator};
  /// Of the last call that has moved the particles.
  Boxes boxes{Box()};
  detail::Buffer order{"plesio::order"};
};

template <class ExecutionSpace, class Scalar>
VerletList<ExecutionSpace, Scalar>::VerletList(ExecutionSpace const& exec, Rules const& rules,
                                               double skin, PairOptions const& options)
    : state_(std::make_shared<State>(exec, rules, skin, options)),
      storage_{exec, {state_, &state_->list.loops()}} {}

template <class ExecutionSpace, class Scalar>
bool VerletList<ExecutionSpace, Scalar>::run(detail::Columns const& particles, Boxes const& boxes,
                                             detail::Step step) {
  detail::spaces::Region const region("plesio::verlet::update");
  State& own = *state_;
  bool const is_due = own.list.run(
      own.rows, {nullptr, particles, boxes.box, boxes.systems, own.rules}, own.skin, step);
  if (step != detail::Step::ask) own.boxes = boxes;
  return is_due;
}

template <class ExecutionSpace, class Scalar>
bool VerletList<ExecutionSpace, Scalar>::finish() {
  return state_->list.finish(state_->rows);
}

template <class ExecutionSpace, class Scalar>
auto VerletList<ExecutionSpace, Scalar>::order() const -> Kokkos::View<int const*, memory_space> {
  using namespace detail;
  using Order = Kokkos::View<int const*, memory_space>;
  engine::LoopStore& loops = state_->list.loops();
  if (!loops.is_offered()) return {};
  int const size = loops.rows().particles;
  int const owned = state_->boxes.systems.given() ? 0 : loops.rows().rows;
  OwnedFirst series{loops.copies().order, size, owned, size, nullptr};
  if (series.order != nullptr && owned == size) return Order(series.order, size);

  CellStorage<memory_space> cells;
  if (series.order == nullptr) {
    // Without a cutoff, the distances of the nearest tell the scale.
    auto const* const distance =
        static_cast<double const*>(state_->rows.snapshot()[engine::ListArray::kth_distances].data);
    double width =
        distance != nullptr ? spaces::read_back(storage_.exec, distance) : loops.usual_cutoff();
    width = width > geometry::smallest_length && width < geometry::largest_length ? width : 1;
    cells = detail::bin(storage_.exec, {loops.copies().given, 3, 1, owned}, state_->boxes.box,
                        width, Kernels::automatic);
    series.order = cells.permutation.data();
    series.sorted = owned;
  }
  Context const& context = state_->list.context();
  auto* const scratch = state_->order.reserve_arrays(*context.allocator, [&](ArrayLayout& layout) {
    series.target = layout.take<int>(size);
    return layout.take<search::KernelScratch>(1);
  });
  search::Queue const queue{*context.stream, scratch};
  portable::Scan<ExecutionSpace, OwnedFirst>(queue, size, series).run("plesio::order", queue);
  context.stream->wait();
  return Order(series.target, size);
}

template <class ExecutionSpace, class Scalar>
std::int64_t VerletList<ExecutionSpace, Scalar>::entries() const {
  return state_->list.loops().entries();
}

template <class ExecutionSpace, class Scalar>
std::int64_t VerletList<ExecutionSpace, Scalar>::bytes() const {
  return state_->list.loops().bytes();
}

template <class ExecutionSpace, class Scalar>
Statistics VerletList<ExecutionSpace, Scalar>::statistics() const {
  Statistics statistics = state_->list.engine().statistics(state_->list.context());
  statistics.workspace_bytes = state_->list.context().lifetime->held_bytes();
  return statistics;
}

#define PLESIO_INSTANTIATE(Space)           \
  template class VerletList<Space, double>; \
  template class VerletList<Space, float>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
