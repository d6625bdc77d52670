#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/builder.hpp>
#include <plesio/error.hpp>

#include "core/lattice.hpp"
#include "core/message.hpp"
#include "driver/list_room.hpp"
#include "driver/make_steps.hpp"
#include "driver/phase_clock.hpp"
#include "driver/spaces.hpp"
#include "driver/workspace.hpp"
#include "portable/rows.hpp"

namespace plesio {
namespace detail {
namespace {

Job plan(Positions const& positions, Box const& box, double cutoff, Options const& options) {
  Job job{};
  job.positions = positions;
  job.grid = search_grid(box, cutoff, positions.size);
  job.rules = pair_rules(box, cutoff, options);
  if (!options.shifts && box.needs_shifts(cutoff)) {
    throw InvalidInput(message("cutoff ", cutoff, " is at least half the box's shortest period (",
                               shortest_period(box),
                               "), so a pair can have two images: ask for shifts"));
  }
  return job;
}

}  // namespace
}  // namespace detail

template <class ExecutionSpace>
class Builder<ExecutionSpace>::State {
  using Storage = detail::ListStorage<typename ExecutionSpace::memory_space>;
  using Clock = detail::PhaseClock<ExecutionSpace>;

 public:
  State(ExecutionSpace const& exec, Options const& options)
      : exec_(exec), options_(options), steps_(detail::make_steps(exec, options_.kernels)) {}

  void build(Storage& list, detail::Positions const& positions, Box const& box, double cutoff,
             std::vector<Phase>* phases) {
    detail::Region const region("plesio::build");
    Clock clock(exec_, phases);
    auto const job = detail::plan(positions, box, cutoff, options_);
    try {
      overwrite(list, job, clock);
    } catch (...) {
      list = {};
      throw;
    }
  }

 private:
  void overwrite(Storage& list, detail::Job job, Clock& clock) {
    list.size = job.positions.size;
    list.options = options_;
    list.options.algorithm = choose_algorithm(list.size);
    job.rows = detail::make_room(exec_, list, list.size, 0, 0);
    detail::Status status{};
    if (list.size == 0) {
      finish_empty(job);
    } else {
      sort_into_cells(job, list.options.algorithm, clock);
      status = find_pairs(job, list, clock);
      if (options_.sorted) sort_rows(job, status, clock);
    }
    list.pairs = status.pairs;
    list.max_count = status.max_count;
  }

  [[nodiscard]] Algorithm choose_algorithm(int size) const {
    if (options_.algorithm != Algorithm::automatic) return options_.algorithm;
    return size <= steps_->all_pairs_limit() ? Algorithm::all_pairs : Algorithm::binned;
  }

  void finish_empty(detail::Job const& job) const {
    if (job.rows.padded()) {
      detail::pad_table(exec_, job.rows, 0);
    } else {
      detail::write_offsets(exec_, {job.rows.counts, job.rows.offsets, 0});
    }
    detail::wait_for(exec_);
  }

  void sort_into_cells(detail::Job& job, Algorithm algorithm, Clock& clock) {
    workspace_.provide_bins(exec_, job);
    steps_->locate(job);
    if (algorithm == Algorithm::binned) {
      workspace_.provide_points(exec_, job);
      steps_->bin(job);
      steps_->pack(job);
    }
    clock.lap("bin");
  }

  /// Fills the list in the room it has. If that was too little, grows it and fills again.
  detail::Status find_pairs(detail::Job& job, Storage& list, Clock& clock) {
    Algorithm const algorithm = list.options.algorithm;
    bool const padded = job.rows.padded();
    if (padded) {
      fill(job, algorithm, clock);
    } else {
      steps_->search(job, algorithm, detail::Pass::count);
      clock.lap("count");
    }
    steps_->tally(job);
    clock.lap("scan");
    if (!padded) fill(job, algorithm, clock);

    auto const status = steps_->status();
    detail::check_survey(exec_, job, status.survey);
    if ((padded ? status.max_count : status.pairs) <= job.rows.capacity) return status;

    job.rows = detail::make_room(exec_, list, job.positions.size, status.pairs, status.max_count);
    clock.lap("grow");
    fill(job, algorithm, clock);
    return steps_->status();
  }

  void fill(detail::Job const& job, Algorithm algorithm, Clock& clock) {
    steps_->search(job, algorithm, detail::Pass::fill);
    clock.lap("fill");
    if (!job.rows.padded()) return;
    steps_->finish_table(job);
    clock.lap("pad");
  }

  void sort_rows(detail::Job const& job, detail::Status const& status, Clock& clock) const {
    detail::sort_rows(exec_, job.rows, job.positions.size, status.pairs);
    detail::wait_for(exec_);
    clock.lap("sort");
  }

  ExecutionSpace exec_;
  Options options_;
  std::unique_ptr<detail::Steps> steps_;
  detail::Workspace<ExecutionSpace> workspace_;
};

template <class ExecutionSpace>
Builder<ExecutionSpace>::Builder(ExecutionSpace const& exec, Options const& options)
    : state_(std::make_unique<State>(exec, options)) {}

template <class ExecutionSpace>
Builder<ExecutionSpace>::Builder(Builder&& other) noexcept = default;

template <class ExecutionSpace>
Builder<ExecutionSpace>& Builder<ExecutionSpace>::operator=(Builder&& other) noexcept = default;

template <class ExecutionSpace>
Builder<ExecutionSpace>::~Builder() = default;

template <class ExecutionSpace>
void Builder<ExecutionSpace>::run(List& list, detail::Positions const& positions, Box const& box,
                                  double cutoff, std::vector<Phase>* phases) {
  state_->build(detail::Access::storage(list), positions, box, cutoff, phases);
}

#define PLESIO_INSTANTIATE(Space) template class Builder<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio
