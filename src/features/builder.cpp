#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/builder.hpp>

#include "engine/engine.hpp"
#include "features/kernel_set.hpp"
#include "features/list_views.hpp"
#include "spaces/region.hpp"
#include "spaces/spaces.hpp"

namespace plesio {

/// What the engine needs of Kokkos.
template <class ExecutionSpace>
struct Builder<ExecutionSpace>::Binding {
  Binding(ExecutionSpace const& instance, Options const& options)
      : exec(instance),
        context(detail::spaces::context_of(instance)),
        engine(detail::features::kernels_for(instance, options.kernels), options) {}

  [[nodiscard]] detail::features::WrittenViews<ExecutionSpace> views(List& list) const {
    return {exec, detail::Access::storage(list)};
  }

  ExecutionSpace exec;
  detail::Context context;
  detail::engine::Engine engine;
  /// The list that a predicate or `Options::nearest` selects from.
  List unfiltered;
};

template <class ExecutionSpace>
Builder<ExecutionSpace>::Builder(ExecutionSpace const& exec, Options const& options)
    : binding_(std::make_unique<Binding>(exec, options)) {}

template <class ExecutionSpace>
Builder<ExecutionSpace>::Builder(Builder&& other) noexcept = default;

template <class ExecutionSpace>
Builder<ExecutionSpace>& Builder<ExecutionSpace>::operator=(Builder&& other) noexcept = default;

template <class ExecutionSpace>
Builder<ExecutionSpace>::~Builder() = default;

template <class ExecutionSpace>
bool Builder<ExecutionSpace>::finish(List& list) {
  auto views = binding_->views(list);
  return binding_->engine.finish(binding_->context, views);
}

template <class ExecutionSpace>
Statistics Builder<ExecutionSpace>::statistics() const {
  return binding_->engine.statistics(binding_->context);
}

template <class ExecutionSpace>
ExecutionSpace const& Builder<ExecutionSpace>::exec() const {
  return binding_->exec;
}

template <class ExecutionSpace>
auto Builder<ExecutionSpace>::unfiltered() const -> List const& {
  return binding_->unfiltered;
}

template <class ExecutionSpace>
void Builder<ExecutionSpace>::run(List& list, detail::Columns const* queries,
                                  detail::Columns const& particles, Boxes const& boxes,
                                  Rules const& rules, std::vector<Phase>* phases) {
  detail::spaces::Region const region("plesio::build");
  auto views = binding_->views(list);
  auto source = binding_->views(binding_->unfiltered);
  binding_->engine.build(binding_->context, views, source,
                         {queries, particles, boxes.box, boxes.systems, rules},
                         binding_->engine.options(), phases);
}

template <class ExecutionSpace>
void Builder<ExecutionSpace>::run_prune(List& list, List const& longer,
                                        detail::Columns const& particles, Boxes const& boxes,
                                        Rules const& rules) {
  detail::spaces::Region const region("plesio::prune");
  auto views = binding_->views(list);
  binding_->engine.prune(binding_->context, views,
                         detail::features::ReadViews(detail::Access::storage(longer)),
                         {nullptr, particles, boxes.box, boxes.systems, rules});
}

template <class ExecutionSpace>
detail::KeepMask Builder<ExecutionSpace>::start_filtered(List& list,
                                                         detail::Columns const& particles,
                                                         Boxes const& boxes, Rules const& rules) {
  detail::spaces::Region const region("plesio::build");
  auto views = binding_->views(list);
  auto source = binding_->views(binding_->unfiltered);
  return binding_->engine.start_filtered_build(
      binding_->context, views, source, {nullptr, particles, boxes.box, boxes.systems, rules});
}

template <class ExecutionSpace>
void Builder<ExecutionSpace>::end_filtered(List& list) {
  auto views = binding_->views(list);
  binding_->engine.end_filtered_build(binding_->context, views,
                                      binding_->views(binding_->unfiltered));
}

#define PLESIO_INSTANTIATE(Space) template class Builder<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
