#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/builder.hpp>

#include "engine/engine.hpp"
#include "features/list_views.hpp"
#include "spaces/spaces.hpp"
#include "spaces/stream.hpp"

namespace plesio {

template <class ExecutionSpace>
struct Builder<ExecutionSpace>::Binding {
  Binding(ExecutionSpace const& exec, Options const& options)
      : context(detail::spaces::context_of(exec)), engine(*context.stream, options) {}

  [[nodiscard]] detail::threads::Crew crew(std::int64_t particles) const {
    return context.stream->crew(engine.options().threads, particles);
  }

  detail::Context context;
  detail::engine::Engine engine;
};

template <class ExecutionSpace>
Builder<ExecutionSpace>::Builder(ExecutionSpace const& exec, Options const& options)
    : exec_(exec), binding_(std::make_shared<Binding>(exec, options)) {}

template <class ExecutionSpace>
bool Builder<ExecutionSpace>::finish(List& list) {
  detail::features::ListViews views(exec_, list);
  return binding_->engine.finish(binding_->context, views);
}

template <class ExecutionSpace>
Statistics Builder<ExecutionSpace>::statistics() const {
  return binding_->engine.statistics(binding_->context);
}

template <class ExecutionSpace>
void Builder<ExecutionSpace>::run(List& list, detail::Columns const* queries,
                                  detail::Columns const& particles, Boxes const& boxes,
                                  Rules const& rules, std::vector<Phase>* phases) {
  detail::spaces::Region const region("plesio::build");
  auto const crew =
      binding_->crew(particles.positions.size + (queries != nullptr ? queries->positions.size : 0));
  detail::features::ListViews views(exec_, list);
  detail::features::ListViews source(exec_, unfiltered_);
  binding_->engine.build(binding_->context, views, source,
                         {queries, particles, boxes.box, boxes.systems, rules},
                         binding_->engine.options(), phases);
}

template <class ExecutionSpace>
void Builder<ExecutionSpace>::run_prune(List& list, List const& longer,
                                        detail::Columns const& particles, Boxes const& boxes,
                                        Rules const& rules) {
  detail::spaces::Region const region("plesio::prune");
  auto const crew = binding_->crew(particles.positions.size);
  detail::features::ListViews views(exec_, list);
  binding_->engine.prune(binding_->context, views,
                         detail::features::ListViews(exec_, const_cast<List&>(longer)),
                         {nullptr, particles, boxes.box, boxes.systems, rules});
}

template <class ExecutionSpace>
detail::KeepMask Builder<ExecutionSpace>::start_filtered(List& list,
                                                         detail::Columns const& particles,
                                                         Boxes const& boxes, Rules const& rules) {
  detail::spaces::Region const region("plesio::build");
  auto const crew = binding_->crew(particles.positions.size);
  detail::features::ListViews views(exec_, list);
  detail::features::ListViews source(exec_, unfiltered_);
  return binding_->engine.start_filtered_build(
      binding_->context, views, source, {nullptr, particles, boxes.box, boxes.systems, rules});
}

template <class ExecutionSpace>
void Builder<ExecutionSpace>::end_filtered(List& list) {
  auto const crew = binding_->crew(list.size());
  detail::features::ListViews views(exec_, list);
  binding_->engine.end_filtered_build(binding_->context, views,
                                      detail::features::ListViews(exec_, unfiltered_));
}

#define PLESIO_INSTANTIATE(Space) template class Builder<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
