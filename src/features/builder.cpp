#include <Kokkos_Core.hpp>
#include <memory>

#include <plesio/builder.hpp>
#include <plesio/error.hpp>

#include "engine/completion.hpp"
#include "engine/forecast.hpp"
#include "engine/list_room.hpp"
#include "engine/rule_room.hpp"
#include "engine/searcher.hpp"
#include "engine/selector.hpp"
#include "kokkos/spaces.hpp"
#include "rules/check_input.hpp"

namespace plesio {

using detail::Access;
using detail::Input;
using detail::Job;

template <class ExecutionSpace>
class Builder<ExecutionSpace>::State {
  using MemorySpace = typename ExecutionSpace::memory_space;
  using Storage = detail::ListStorage<MemorySpace>;
  using RuleRoom = detail::RuleRoom<ExecutionSpace>;
  using Clock = detail::PhaseClock<ExecutionSpace>;
  static constexpr bool on_host = detail::runs_on_host<ExecutionSpace>;

 public:
  State(ExecutionSpace const& exec, Options const& options)
      : exec_(exec),
        options_(options),
        proven_capacity_(options.capacity),
        searcher_(exec, options_.kernels) {
    detail::check_options(options);
    detail::reallocate(exec, status_, "plesio::status");
  }

  [[nodiscard]] ExecutionSpace const& exec() const { return exec_; }

  void build(Storage& list, Input const& input, std::vector<Phase>* phases) {
    detail::Region const region("plesio::build");
    Clock clock(exec_, phases);
    if (options_.nearest == 0) {
      Options const options = plan_build(input);
      overwrite(list, [&] { find(list, input, options, clock); });
      return;
    }
    Storage const& source = Access::storage(build_unfiltered(input, clock));
    start_selection(list, source);
    keep_marked(list, source, false);
    clock.lap("nearest");
  }

  List const& build_unfiltered(Input const& input) {
    detail::Region const region("plesio::build");
    Clock clock(exec_, nullptr);
    return build_unfiltered(input, clock);
  }

  detail::Marks start_selection(Storage& list, Storage const& source) {
    Options options = options_;
    options.algorithm = source.options.algorithm;
    if (options.nearest > 0) options.capacity = detail::min(options.capacity, options.nearest);
    detail::Marks marks{};
    overwrite(list, [&] {
      start_list(list, source.scope, options);
      marks = marks_for(list, source);
    });
    return marks;
  }

  /// Keeps the entries that are `marked`, or else all, as far as they are among the nearest.
  void keep_marked(Storage& list, Storage const& source, bool marked) {
    Job job{};
    job.status = status_.data();
    job.rows = detail::rows_of(list);
    overwrite(list, [&] {
      if (options_.nearest > 0) {
        selector_.mark_nearest(exec_, detail::rows_of(source), separations_, options_.nearest,
                               job.rows.counts, marked);
      }
      select(list, source, job, {});
    });
  }

  void prune(Storage& list, Storage const& source, Input const& input) {
    detail::Region const region("plesio::prune");
    detail::check_prune(source.scope, input.particles, list.counts.data(), source.counts.data());
    Options options = source.options;
    options.layout = options_.layout;
    options.strict = options_.strict;
    options.capacity = options_.capacity;
    // The longer list has settled which row holds a pair. One search sets up one set of all sizes.
    Options checking = options;
    checking.half = false;
    checking.ghost_rows = true;
    checking.algorithm = Algorithm::all_pairs;
    plan(prune_rules_, input, checking);

    overwrite(list, [&] {
      Job job = prune_rules_.start(exec_, input, checking, status_.data());
      job.rows = start_list(list, source.scope, options);
      searcher_.prepare(job);
      searcher_.bin(job);
      if (searcher_.has_sets()) {
        selector_.mark_near(exec_, searcher_.between(job, 0, 0), detail::rows_of(source), input.box,
                            prune_rules_.cutoffs().largest());
      } else {
        detail::clear_counts(exec_, job.rows);
      }
      select(list, source, job, searcher_.status_use(job));
    });
  }

  bool finish(Storage& list) {
    if (list.options.capacity == 0) return true;
    auto const outcome = detail::read_back(exec_, list.outcome.data());
    list.totals = outcome.totals;
    detail::note_row_lists(list, outcome.totals);
    list.pending = false;
    if (outcome.needed == 0 && outcome.fault == 0) {
      proven_capacity_ = options_.capacity;
      return true;
    }

    detail::clear_outcome(exec_, list);
    detail::wait_for(exec_);
    detail::Finding const finding{outcome.fault - 1, outcome.offender};
    if (finding.is(detail::Fault::outgrown)) {
      rules_.forget_radii();
      prune_rules_.forget_radii();
    } else if (finding.fault >= 0) {
      detail::refuse(finding);
    }
    if (is_fixed() && outcome.needed > options_.capacity) {
      options_.capacity = static_cast<int>(
          detail::min<std::int64_t>(detail::with_headroom(outcome.needed), INT_MAX));
    }
    return false;
  }

 private:
  [[nodiscard]] bool is_fixed() const { return options_.capacity > 0; }

  [[nodiscard]] Algorithm choose_algorithm(Input const& input) const {
    if (input.systems.given()) return Algorithm::binned;
    if (options_.algorithm != Algorithm::automatic) return options_.algorithm;
    int const size = detail::max(input.particles.positions.size, input.own().positions.size);
    return size <= searcher_.all_pairs_limit() ? Algorithm::all_pairs : Algorithm::binned;
  }

  /// Whatever can be refused before a list is touched.
  void plan(RuleRoom& rules, Input const& input, Options const& options) {
    detail::check_input(input, options);
    rules.plan(exec_, input, is_fixed());
    searcher_.plan(input, rules.cutoffs(), options);
  }

  Options plan_build(Input const& input) {
    Options options = options_;
    options.algorithm = choose_algorithm(input);
    plan(rules_, input, options);
    return options;
  }

  List const& build_unfiltered(Input const& input, Clock& clock) {
    Options options = plan_build(input);
    options.split = false;
    if (options.nearest > 0) {
      options.layout = Layout::csr;
      options.shifts = options.shifts || input.is_periodic();
      separations_ = {input.own().positions, input.particles.positions, input.box, input.systems};
    }
    Storage& list = Access::storage(unfiltered_);
    overwrite(list, [&] {
      if (is_fixed()) detail::clear_outcome(exec_, list);
      find(list, input, options, clock);
    });
    return unfiltered_;
  }

  template <class Write>
  void overwrite(Storage& list, Write const& write) {
    try {
      write();
    } catch (...) {
      list = {};
      options_.capacity = proven_capacity_;
      throw;
    }
  }

  detail::Rows start_list(Storage& list, detail::Scope const& scope, Options const& options) {
    list.scope = scope;
    list.options = options;
    list.pending = false;
    detail::make_side_room(exec_, list);
    return detail::make_room(exec_, list, std::int64_t{scope.rows} * options.capacity,
                             options.capacity);
  }

  void find(Storage& list, Input const& input, Options const& options, Clock& clock) {
    Job job = rules_.start(exec_, input, options, status_.data());
    bool const is_new = list.counts.data() == nullptr;
    job.rows = start_list(list, detail::scope_of(input, options, job.extra), options);
    if (job.extra.any) clock.lap("describe");
    searcher_.prepare(job);
    if (is_fixed()) {
      if (is_new) forecast(job);
      searcher_.guess_room_for_notes(job);
      searcher_.search(job, clock, false);
      detail::seal(exec_, list, job, searcher_.status_use(job));
    } else {
      if (make_fit(list, job, search_if_it_fits(job, clock)) || searcher_.lacks_fill()) {
        clock.lap("grow");
        searcher_.fill(job, clock);
        detail::wait_for(exec_);
      }
      searcher_.keep_room_for_notes(job.rows, list.totals.pairs);
    }

    if (options.sorted) {
      detail::sort_rows(exec_, job.rows, list.totals.pairs);
      clock.lap("sort");
    }
    if (list.scope.has_active) detail::list_active_rows(exec_, list, job.own.facts);
    if (options.split) {
      detail::split_list(exec_, list, job.rows);
      clock.lap("split");
    }
    if (options.sorted || options.split || list.scope.has_active) conclude(list);
  }

  /// A search that would take long is held back, on the device, until a forecast has shown that its
  /// list may fit in memory. So an ordinary build still waits only once.
  detail::RowTotals search_if_it_fits(Job const& job, Clock& clock) {
    auto const use = searcher_.status_use(job);
    Job limited = job;
    limited.work_limit = work_limit_;
    if (searcher_.foreseen_work(job) <= work_limit_) {
      searcher_.search(limited, clock, true);
      auto const status = searcher_.status(job, use);
      if (use.crowding(status) <= work_limit_) return status.totals;
    }
    forecast(job);
    clock.lap("forecast");
    searcher_.search(job, clock, true);
    auto const status = searcher_.status(job, use);
    // On a device, starting twice would be a good part of every rebuild like this one.
    if (!on_host) work_limit_ = detail::max(work_limit_, 2 * use.crowding(status));
    return status.totals;
  }

  void forecast(Job const& job) const {
    if (!searcher_.has_sets()) return;
    detail::forecast(exec_, searcher_.whole(job), options_.nearest > 0 ? sizeof(double) : 0);
  }

  detail::Marks marks_for(Storage const& list, Storage const& source) {
    return selector_.marks(exec_, detail::rows_of(source), list.counts.data());
  }

  /// Copies the marked entries of `source` into `list`, which has their counts.
  void select(Storage& list, Storage const& source, Job job, detail::StatusUse const& use) {
    detail::tally_rows(exec_, job.rows, &job.status->totals);
    if (!is_fixed()) make_fit(list, job, searcher_.status(job, use).totals);
    detail::copy_marked(
        exec_, {detail::rows_of(source), marks_for(list, source), job.rows, &job.status->totals});
    if (is_fixed()) detail::seal(exec_, list, job, use, &source);

    if (list.scope.has_active) detail::copy_active_rows(exec_, list, source);
    if (list.options.split) detail::split_list(exec_, list, job.rows);
    conclude(list);
  }

  /// Takes on `totals`, and returns whether the list had to grow for them.
  bool make_fit(Storage& list, Job& job, detail::RowTotals const& totals) const {
    list.totals = {totals.pairs, totals.max_count, 0, 0};
    if (job.rows.holds(totals.pairs, totals.max_count)) return false;
    job.rows = detail::make_room(exec_, list, totals.pairs, totals.max_count);
    return true;
  }

  /// Waits for the last kernels, unless the capacity is fixed.
  void conclude(Storage& list) const {
    if (is_fixed()) return;
    if (list.options.split || list.scope.has_active) {
      detail::note_row_lists(list, detail::read_back(exec_, list.outcome.data()).totals);
    } else {
      detail::wait_for(exec_);
    }
  }

  ExecutionSpace exec_;
  Options options_;
  /// The capacity to go back to if a larger one does not fit in memory.
  int proven_capacity_;
  double work_limit_ = detail::quick_work(on_host);
  detail::Searcher<ExecutionSpace> searcher_;
  /// Builds and prunes take turns, and must not upload their tables each time.
  RuleRoom rules_;
  RuleRoom prune_rules_;
  Kokkos::View<detail::Status, MemorySpace> status_;
  detail::Selector<ExecutionSpace> selector_;
  List unfiltered_;
  detail::Separations separations_{};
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
bool Builder<ExecutionSpace>::finish(List& list) {
  return state_->finish(Access::storage(list));
}

template <class ExecutionSpace>
ExecutionSpace const& Builder<ExecutionSpace>::exec() const {
  return state_->exec();
}

template <class ExecutionSpace>
void Builder<ExecutionSpace>::run(List& list, detail::Columns const* queries,
                                  detail::Columns const& particles, Boxes const& boxes,
                                  Rules const& rules, std::vector<Phase>* phases) {
  state_->build(Access::storage(list), {queries, particles, boxes.box, boxes.systems, rules},
                phases);
}

template <class ExecutionSpace>
void Builder<ExecutionSpace>::run_prune(List& list, List const& longer,
                                        detail::Columns const& particles, Box const& box,
                                        Rules const& rules) {
  detail::Columns columns = particles;
  columns.active = {};
  state_->prune(Access::storage(list), Access::storage(longer),
                {nullptr, columns, box, {}, detail::cutoffs_of(rules)});
}

template <class ExecutionSpace>
auto Builder<ExecutionSpace>::build_unfiltered(detail::Columns const& particles, Boxes const& boxes,
                                               Rules const& rules) -> List const& {
  return state_->build_unfiltered({nullptr, particles, boxes.box, boxes.systems, rules});
}

template <class ExecutionSpace>
detail::Marks Builder<ExecutionSpace>::start_selection(List& list, List const& source) {
  return state_->start_selection(Access::storage(list), Access::storage(source));
}

template <class ExecutionSpace>
void Builder<ExecutionSpace>::keep_marked(List& list, List const& source) {
  state_->keep_marked(Access::storage(list), Access::storage(source), true);
}

#define PLESIO_INSTANTIATE(Space) template class Builder<Space>;
PLESIO_FOR_EACH_SPACE(PLESIO_INSTANTIATE)

}  // namespace plesio
