#include <Kokkos_Core.hpp>
#include <cmath>

#include <plesio/error.hpp>
#include <plesio/skin.hpp>

#include "base/message.hpp"
#include "engine/update/skin_check.hpp"
#include "rules/check_input.hpp"
#include "spaces/spaces.hpp"
#include "spaces/views.hpp"

namespace plesio {

template <class ExecutionSpace>
struct Skin<ExecutionSpace>::State {
  State(ExecutionSpace const& exec, double longest, double width, int* answer)
      : context(detail::spaces::context_of(exec)),
        check(context, {true, true, nullptr, answer}),
        cutoff(longest),
        skin(width) {}

  [[nodiscard]] detail::search::Following describe(detail::Columns const& particles,
                                                   Boxes const& boxes) const {
    detail::rules::check_radii(particles);
    if (boxes.systems.given())
      detail::rules::check_batch_size(boxes.systems, particles.positions.size);
    auto now = check.describe(particles, boxes.box, boxes.systems, cutoff, skin);
    now.checks = true;
    return now;
  }

  detail::engine::TrackedContext context;
  detail::engine::SkinCheck check;
  double cutoff;
  double skin;
};

template <class ExecutionSpace>
Skin<ExecutionSpace>::Skin(ExecutionSpace const& exec, double cutoff, double skin) {
  if (cutoff < 0 || skin < 0 || !std::isfinite(cutoff + skin)) {
    throw InvalidInput(detail::message("the cutoff and the skin must be finite and not negative, ",
                                       "but are ", cutoff, " and ", skin));
  }
  detail::spaces::reallocate(exec, due_, "plesio::rebuild_due");
  state_ = std::make_shared<State>(exec, cutoff, skin, due_.data());
}

template <class ExecutionSpace>
void Skin<ExecutionSpace>::save(detail::Columns const& particles, Boxes const& boxes) {
  state_->check.remember({state_->describe(particles, boxes), {}, 0, nullptr});
}

template <class ExecutionSpace>
void Skin<ExecutionSpace>::compare(detail::Columns const& particles, Boxes const& boxes) {
  state_->check.follow(state_->describe(particles, boxes));
}

template <class ExecutionSpace>
bool Skin<ExecutionSpace>::read_answer() const {
  return state_->context.stream->read(due_.data()) != 0;
}

#define PLESIO_INSTANTIATE(Space) template class Skin<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)
#undef PLESIO_INSTANTIATE

}  // namespace plesio
