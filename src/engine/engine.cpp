#include "engine/engine.hpp"

#include <cmath>
#include <utility>

#include "engine/build/complete_list.hpp"
#include "engine/build/find_pairs.hpp"
#include "engine/list/totals.hpp"
#include "rules/check_input.hpp"
#include "rules/cutoffs.hpp"

namespace plesio::detail::engine {

using search::Input;

namespace {

rules::Demands demands_of(search::KernelChoice const& choice, Options const& options) {
  return {choice.algorithm == Algorithm::binned, options.capacity > 0};
}

Algorithm algorithm_for(search::KernelChoice const& choice, rules::Division const& division) {
  return division.classes.bulk > 0 ? choice.algorithm : Algorithm::tree;
}

FoundMasks masks_of(Call const& call, Pipeline const& pipeline, search::Rows const& rows,
                    std::int64_t pairs) {
  search::Plan const& plan = pipeline.request().plan;
  if (plan.cells.empty()) {
    return {false,
            {pipeline.pairs(rows).test, {}, {}, {}, 0, false},
            {{}, {}, {}, call.report, {}},
            {},
            0};
  }
  return {true, pipeline.search_args(0), pipeline.search_output(0, rows),
          plan.grids.front().geometry.grid, pairs};
}

}  // namespace

Engine::Engine(KernelSet kernels, Options const& options)
    : kernels_(std::move(kernels)), options_(options), capacity_(options.capacity) {
  rules::check_options(options);
  bool const portable = kernels_.backend->traits().family == search::Family::portable;
  options_.kernels = portable ? Kernels::portable : Kernels::native;
}

Call Engine::begin_call(Context const& context, PhaseClock& clock, bool prunes) {
  // Two streams must not work in one workspace at once.
  if (stream_ && stream_->native() != context.stream->native()) stream_->wait();
  stream_ = context.stream;
  ledger_.draw_on(context.allocator);
  auto* const control = control_.reserve<Control>(ledger_, 1);
  return {{*stream_, &control->scratch},
          ledger_,
          *kernels_.backend,
          *kernels_.common,
          prunes ? &control->prune : &control->build,
          clock};
}

void Engine::end_call(Call const& call, ListSource const& list, ListSource const* other) {
  if (options_.capacity == 0) return;
  ledger_.serve_graphs(call.stream(), {list.share(), other != nullptr ? other->share() : nullptr});
}

template <class Write>
void Engine::overwrite(ListMemory& list, Write const& write) {
  try {
    write();
  } catch (...) {
    list.clear();
    capacity_.reset();
    build_tables_.forget_radii();
    prune_tables_.forget_radii();
    measured_ = {};
    throw;
  }
}

/// Whatever can be refused before a list is touched.
Request Engine::plan(Call const& call, RuleTables& tables, Input const& input, Options const& asked,
                     bool has_predicate, bool one_grid) const {
  search::check_input(input, asked);
  bool const prunes = &tables == &prune_tables_;
  // A build that does not wait cannot see a crowd, and goes by what an earlier one has seen.
  if (asked.capacity == 0) tables.trust_mixing(true);
  // Measuring the sizes would make a GPU's host wait.
  bool reuses_sizes = call.on_gpu() && (asked.capacity > 0 || call.stream().is_capturing());
  for (;; reuses_sizes = false) {
    bool const reuses_radii = reuses_sizes && tables.has_radii();
    try {
      tables.update(call, input, reuses_radii);
      auto const rules = tables.pair_rules(input, asked);
      auto const choice = search::choose_kernels(
          {asked.algorithm, max(input.particles.positions.size, input.i_columns().positions.size),
           input.systems.given() && !prunes, rules.radii, rules.kinds, asked.nearest,
           has_predicate || rules.dropped_levels != 0, input.rules.cutoff == no_cutoff,
           asked.shifts || rules.special_levels() != 0 || rules.queries || one_grid},
          call.backend.traits());
      Options options = asked;
      options.capacity = capacity_.for_rows(input.rows(asked));
      bool const divides = !one_grid && choice.algorithm != Algorithm::all_pairs;
      if (divides) tables.take_census(call, input, reuses_sizes);
      auto const division = divides ? tables.divide(input.rules, demands_of(choice, options))
                                    : tables.undivided(input.rules);
      options.algorithm = algorithm_for(choice, division);
      return {input,
              options,
              rules,
              division,
              search::plan_searches(input, division, options),
              choice,
              call.backend.traits()};
    } catch (InvalidInput const&) {
      // The cutoffs that are refused may come from the radii of an earlier build.
      tables.forget_radii();
      if (!reuses_radii || !input.rules.add_radii || call.stream().is_capturing()) throw;
    }
  }
}

bool Engine::should_measure(Call const& call, Request const& request) {
  if (request.plan.grids.empty() || call.stream().is_capturing()) return false;
  Input const& input = request.input;
  std::int64_t const particles = input.particles.positions.size + input.rows(request.options);
  double const cutoff = request.plan.grids.front().search.largest_cutoff;
  if (particles <= measured_.particles && cutoff <= measured_.cutoff) return false;
  measured_ = {with_headroom(particles), cutoff};
  return true;
}

void Engine::start_statistics(Request const& request) {
  report_ = search::Report{};
  statistics_ = {options_.kernels, request.options.algorithm};
  statistics_.searches = request.plan.searches();
}

void Engine::find(Call const& call, Request& request, ListMemory& list) {
  Measured const measured = measured_;
  Measured const size{request.input.particles.positions.size + request.input.rows(request.options),
                      request.division.largest_cutoff};
  request.is_familiar =
      size.particles <= 2 * searched_.particles && size.cutoff <= 1.25 * searched_.cutoff;
  while (!try_to_find(call, request, list)) {
    measured_ = measured;
    build_tables_.trust_mixing(false);
    request.division =
        build_tables_.divide(request.input.rules, demands_of(request.choice, request.options));
    request.options.algorithm = algorithm_for(request.choice, request.division);
    request.plan = search::plan_searches(request.input, request.division, request.options);
  }
  searched_ = request.plan.tree ? size : Measured{};
}

/// Returns false if the division relies on mixing, but must not.
bool Engine::try_to_find(Call const& call, Request const& request, ListMemory& list) {
  start_statistics(request);
  search::Rows const rows = start_list(
      call, list, search::shape_of(request.input, request.options, request.rules), request.options);
  Pipeline const pipeline(call, request, build_tables_, workspace_,
                          static_cast<double*>(list.snapshot()[ListArray::kth_distances].data));
  if (request.options.capacity > 0) {
    if (!find_without_waiting(call, pipeline, rows, should_measure(call, request))) return false;
    record_outcome(call, list, &call.report->found, nullptr);
    report_.reset();
  } else {
    report_ = find_and_wait(call, pipeline, list);
    if (report_->deferred) return false;
    list.state().totals = {report_->found.pairs, report_->found.max_count, 0, 0};
  }
  ListSnapshot const now = list.snapshot();
  nearest_.pairs = pipeline.pairs(now.rows());
  if (now.state.shape.has_active) {
    call.common.list_rows(call.queue,
                          {nearest_.pairs.test.i_set.attributes, nullptr, nullptr, rows.size,
                           now.ints(ListArray::active_rows), &now.outcome()->totals.active_rows});
  }
  bool const queued = !request.options.sorted && pipeline.order_rows(now.rows(), now.state.totals);
  complete_list(call, list, request.options.sorted, queued);
  return true;
}

/// Finds the entries that a selection starts from, and prepares `list` for those that it keeps.
void Engine::find_unfiltered(Call const& call, Input const& input, bool has_predicate,
                             ListMemory& list, ListMemory& unfiltered) {
  Request request = plan(call, build_tables_, input, options_, has_predicate);
  if (request.lacks_cutoff()) {
    throw InvalidInput("a predicate chooses among the pairs within a cutoff, so it needs one");
  }
  Options options = request.options;
  request.options.split = false;
  if (options.nearest > 0) {
    request.options.layout = Layout::csr;
    // It is less work to sort only those that are kept.
    request.options.sorted = options.sorted && has_predicate;
    options.capacity = min(options.capacity, options.nearest);
    nearest_.thinned = request.choice.nearest > 0;
  }
  overwrite(unfiltered, [&] {
    // Nobody calls `finish` on this list: the other one takes on its failures.
    ListSnapshot const old = unfiltered.snapshot();
    if (old.has_fixed_capacity()) {
      call.common.clear_outcome(call.queue, old.outcome(), old.ints(ListArray::overflow));
    }
    find(call, request, unfiltered);
  });
  options.algorithm = request.options.algorithm;
  overwrite(list, [&] { start_list(call, list, unfiltered.state().shape, options); });
}

/// Keeps the entries that are `marked`, or else all, as far as they are among the nearest.
void Engine::keep_marked(Call const& call, ListMemory& list, ListSnapshot const& source,
                         bool marked) {
  overwrite(list, [&] {
    if (options_.nearest > 0) {
      nearest_.wanted = options_.nearest;
      nearest_.marked = marked;
      selector_.mark_nearest(call, nearest_, list.snapshot().rows().counts);
    }
    selector_.copy_marked(call, source, list, [&] { return call.stream().read(call.report); });
    call.clock.lap("nearest");
    complete_list(call, list, options_.sorted && !source.state.options.sorted, true);
  });
}

void Engine::build(Context const& context, ListMemory& list, ListMemory& unfiltered,
                   Input const& input, std::vector<Phase>* phases) {
  PhaseClock clock(*context.stream, phases);
  Call const call = begin_call(context, clock);
  if (options_.nearest > 0 && input.rules.cutoff != no_cutoff) {
    find_unfiltered(call, input, false, list, unfiltered);
    keep_marked(call, list, unfiltered.snapshot(), false);
  } else {
    Request request = plan(call, build_tables_, input, options_, false);
    overwrite(list, [&] { find(call, request, list); });
  }
  end_call(call, list, &unfiltered);
}

KeepMask Engine::start_filtered_build(Context const& context, ListMemory& list,
                                      ListMemory& unfiltered, Input const& input) {
  PhaseClock clock(*context.stream, nullptr);
  Call const call = begin_call(context, clock);
  find_unfiltered(call, input, true, list, unfiltered);
  KeepMask marks{};
  overwrite(list, [&] {
    marks = selector_.marks(call, unfiltered.snapshot().rows(), list.snapshot().rows().counts);
  });
  return marks;
}

void Engine::end_filtered_build(Context const& context, ListMemory& list,
                                ListSource const& unfiltered) {
  PhaseClock clock(*context.stream, nullptr);
  Call const call = begin_call(context, clock);
  keep_marked(call, list, unfiltered.snapshot(), true);
  end_call(call, list, &unfiltered);
}

void Engine::prune(Context const& context, ListMemory& list, ListSource const& longer,
                   Input const& input) {
  PhaseClock clock(*context.stream, nullptr);
  Call const call = begin_call(context, clock, true);
  ListSnapshot const source = longer.snapshot();
  int const* const counts = source.ints(ListArray::counts);
  if (counts != nullptr && counts == list.snapshot().ints(ListArray::counts)) {
    throw InvalidInput("a list cannot be pruned into itself: the next prune needs the longer one");
  }
  rules::check_prune(source.state.shape, input.particles, input.systems);
  if (options_.capacity == 0) totals_of_whole_list(call.stream(), source);

  Options options = source.state.options;
  options.layout = options_.layout;
  options.strict = options_.strict;
  options.capacity = capacity_.for_rows(source.state.shape.rows);
  // The longer list has settled which row holds a pair. The plan of all pairs has one grid for all
  // sizes, and only checks the positions.
  Options checking = options;
  rules::check_symmetry(input.rules, options.half);
  checking.half = false;
  checking.nearest = 0;
  checking.ghost_rows = true;
  checking.algorithm = Algorithm::all_pairs;
  Request const request = plan(call, prune_tables_, input, checking, false);

  ListShape shape = source.state.shape;
  if (shape.adds_radii == input.rules.add_radii) {
    shape.cutoff = min(shape.cutoff, rules::named_cutoff(input.rules));
  } else if (shape.cutoff == no_cutoff) {
    shape.cutoff = -1;
  }
  overwrite(list, [&] {
    search::Rows const rows = start_list(call, list, shape, options);
    Pipeline const pipeline(call, request, prune_tables_, workspace_);
    pipeline.prepare_and_bin(rows, HUGE_VAL);
    if (pipeline.has_searches()) selector_.mark_near(call, pipeline, source.rows(), rows.counts);
    selector_.copy_marked(call, source, list, [&] { return pipeline.read_report(); });
    complete_list(call, list, false, true);
  });
  end_call(call, list, &longer);
}

search::Rows Engine::mask_rows(Call const& call, Request const& request) {
  search::Rows rows{};
  rows.size = request.input.rows(request.options);
  rows.counts = counts_.reserve<int>(call.allocator, rows.size);
  return rows;
}

FoundMasks Engine::find_masks(Context const& context, Input const& input, double headroom) {
  PhaseClock clock(*context.stream, nullptr);
  Call const call = begin_call(context, clock);
  Request const request = plan(call, build_tables_, input, options_, false, true);
  start_statistics(request);
  search::Rows const rows = mask_rows(call, request);
  Pipeline const pipeline(call, request, build_tables_, workspace_);
  search::Report const report = engine::find_masks(call, pipeline, rows, headroom);
  report_ = report;
  return masks_of(call, pipeline, rows, report.found.pairs);
}

FoundMasks Engine::queue_masks(Context const& context, Input const& input,
                               search::Gate const& gate) {
  PhaseClock clock(*context.stream, nullptr);
  Call const call = begin_call(context, clock);
  Request const request = plan(call, build_tables_, input, options_, false, true);
  search::Rows const rows = mask_rows(call, request);
  Pipeline const pipeline(call, request, build_tables_, workspace_);
  pipeline.bin_again(rows, gate);
  pipeline.run_searches(rows, search::Pass::save);
  return masks_of(call, pipeline, rows, 0);
}

/// Mends what has made the last build of fixed capacity slower than it need be.
void Engine::learn_from_report(Call const& call) {
  if (report_) return;
  search::Report const report = call.stream().read(call.report);
  if (!report.errors.first().any()) capacity_.relax(report.found.max_count);
  if (!report.radii.has_large || report.radii.has_smaller) build_tables_.forget_radii();
  if (!call.backend.mask_store(nullptr, false).holds_all(report)) {
    // Masks that would be much larger than the list are not worth their memory.
    auto const worthwhile =
        static_cast<std::uint64_t>(report.found.pairs + 64 * measured_.particles);
    if (report.mask_quads <= worthwhile) try_to_cache_masks(call, report.mask_quads * 5 / 4);
  }
}

bool Engine::finish(Context const& context, ListMemory& list) {
  ListSnapshot const now = list.snapshot();
  if (!now.has_fixed_capacity()) return true;
  PhaseClock clock(*context.stream, nullptr);
  Call const call = begin_call(context, clock);
  Outcome const outcome = call.stream().read(now.outcome());
  list.state().totals = applicable_totals(now.state, outcome.totals);
  list.state().pending = false;
  learn_from_report(call);
  if (outcome.needed == 0 && outcome.error_code == 0) return true;

  call.common.clear_outcome(call.queue, now.outcome(), now.ints(ListArray::overflow));
  call.stream().wait();
  auto const found = rules::FirstError::from_code(outcome.error_code, outcome.error_index);
  if (found.any()) {
    build_tables_.forget_radii();
    prune_tables_.forget_radii();
    if (found.error != rules::InputError::outgrown) rules::throw_input_error(found);
  }
  capacity_.raise(now.state.shape.rows, outcome.needed);
  return false;
}

Statistics Engine::statistics(Context const& context) {
  PhaseClock clock(*context.stream, nullptr);
  Call const call = begin_call(context, clock);
  search::Report const report = report_ ? *report_ : call.stream().read(call.report);
  Statistics statistics = statistics_;
  statistics.filter = report.filter;
  statistics.fill = report.fill;
  statistics.mask_bytes = static_cast<std::int64_t>(report.mask_quads) * search::quad_bytes;
  statistics.workspace_bytes = ledger_.held_bytes();
  return statistics;
}

}  // namespace plesio::detail::engine
