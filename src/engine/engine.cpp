#include "engine/engine.hpp"

#include <cmath>

#include "engine/build/complete_list.hpp"
#include "engine/build/find_pairs.hpp"
#include "engine/list/list_memory.hpp"
#include "rules/check_input.hpp"
#include "rules/listed_rules.hpp"

namespace plesio::detail::engine {

using search::Anchoring;
using search::Input;

namespace {

Algorithm algorithm_for(search::KernelChoice const& choice, rules::Division const& division) {
  return division.classes.bulk > 0 ? choice.algorithm : Algorithm::tree;
}

/// Throws `LongCutoff` where the host can tell that, as from a cutoff that spans many periods.
void check_choice(Input const& input, rules::Division const& division) {
  if (input.chooses <= 0 || division.largest_cutoff == 0) return;
  double const entries = 4 * LongCutoff::fullest_cell(input.chooses);
  if (division.tree_share > 0 || geometry::mean_images(input.box, division.largest_cutoff) >
                                     max(1.0, entries / input.particles.positions.size))
    throw LongCutoff();
}

void note_longest(ListMemory& list, search::Report const& report) {
  if (report.longest_exponent != 0)
    list.state().shared.pointer->longest = report.longest_distance();
}

Found masks_of(Pipeline const& pipeline, Rows const& rows, std::int64_t pairs) {
  Request const& request = pipeline.request();
  return {request.division,
          true,
          pipeline.search_args(0),
          pipeline.search_output(0, rows),
          request.plan.grids.front().geometry.grid,
          pairs};
}

search::KernelChoice choose_kernels(Input const& input, Options const& asked,
                                    rules::PairRules const& rules, bool has_predicate,
                                    search::DeviceTraits const& device) {
  return search::choose_kernels(
      {asked.algorithm, max(input.particles.positions.size, input.i_columns().positions.size),
       input.systems.given(), rules.radii, rules.kinds, asked.nearest,
       has_predicate || rules.dropped_levels != 0, input.rules.cutoff == no_cutoff,
       asked.shifts || rules.special_levels() != 0 || rules.queries},
      device);
}

/// Returns whether the list can do without shifts, which it then does.
bool drop_shifts(Request& request, Options asked) {
  if (request.plan.needs_shifts(request.input)) return false;
  asked.shifts = request.options.shifts = false;
  request.choice = choose_kernels(request.input, asked, request.rules, false, request.device);
  return true;
}

}  // namespace

Engine::Engine(Stream const& stream, Options const& options)
    : backend_(search::make_backend(stream, options.kernels)), options_(options) {
  rules::check_options(options);
  bool const portable = backend_->traits().family == search::Family::portable;
  options_.kernels = portable ? Kernels::portable : Kernels::native;
}

std::unique_lock<std::recursive_mutex> Engine::claim() {
  std::unique_lock turn(user_, std::try_to_lock);
  if (!turn)
    throw InvalidInput("another thread is using this builder or list: give each thread its own");
  return turn;
}

Call Engine::begin_call(Context const& context, bool searches, std::vector<Phase>* phases) {
  auto turn = claim();
  // Two streams must not work in one workspace at once.
  if (stream_ && stream_->native() != context.stream->native()) stream_->wait();
  stream_ = context.stream;
  lifetime_.draw_on(context.allocator);
  auto* const control = control_.reserve<Control>(lifetime_, 1);
  return {{*stream_, &control->scratch},
          lifetime_,
          *backend_,
          searches ? &control->build : &control->prune,
          {*stream_, phases},
          std::move(turn)};
}

void Engine::end_call(Call const& call, ListMemory const& list, ListMemory const& other) {
  if (!lifetime_.serve_graphs(call.stream)) return;
  lifetime_.add_to_graph(list.share());
  lifetime_.add_to_graph(other.share());
}

template <class Write>
void Engine::overwrite(ListMemory& list, Write const& write) {
  try {
    write();
  } catch (...) {
    list.clear();
    capacity_.reset();
    tables_.forget_radii();
    measured_ = {};
    throw;
  }
}

/// Whatever can be refused before a list is touched.
Request Engine::plan(Call const& call, Input const& input, Options const& asked,
                     bool has_predicate) {
  search::check_input(input, asked);
  bool const is_capturing = call.stream.is_capturing();
  // A build that does not wait cannot see a crowd, and goes by what an earlier one has seen.
  if (asked.capacity == 0 && !is_capturing) tables_.trust_mixing(true);
  // Measuring the sizes would make a GPU's host wait.
  bool reuses_sizes = call.on_gpu() && (asked.capacity > 0 || is_capturing);
  for (;; reuses_sizes = false) {
    bool const reuses_radii = reuses_sizes && tables_.has_radii();
    try {
      tables_.update(call, input, reuses_radii);
      auto const rules = tables_.pair_rules(input, asked);
      auto const choice = choose_kernels(input, asked, rules, has_predicate, call.backend.traits());
      Options options = asked;
      options.capacity = capacity_.for_rows(asked.capacity, input.rows(asked));
      bool const divides = choice.algorithm != Algorithm::all_pairs;
      if (divides) tables_.take_census(call, input, reuses_sizes);
      rules::Demands const demands{choice.algorithm == Algorithm::binned, asked.capacity > 0};
      auto const division =
          divides ? tables_.divide(input.rules, demands) : tables_.undivided(input.rules);
      check_choice(input, division);
      options.algorithm = algorithm_for(choice, division);
      if (search::seeks_nearest(input, options))
        options.capacity = min(options.capacity, options.nearest);
      return {input,
              options,
              rules,
              division,
              search::plan_searches(input, division, options),
              choice,
              call.backend.traits()};
    } catch (InvalidInput const&) {
      // The cutoffs that are refused may come from the radii of an earlier build.
      tables_.forget_radii();
      if (!reuses_radii || !input.rules.add_radii || is_capturing) throw;
    }
  }
}

void Engine::distrust_mixing(Request& request) {
  if (!request.division.relies_on_mixing) throw LongCutoff();
  tables_.trust_mixing(false);
  request.division = tables_.divide(request.input.rules, {true, request.options.capacity > 0});
  check_choice(request.input, request.division);
  request.options.algorithm = algorithm_for(request.choice, request.division);
  request.plan = search::plan_searches(request.input, request.division, request.options);
}

ListRecord Engine::record_of(Request const& request) const {
  Input const& input = request.input;
  double const cutoff = request.division.largest_cutoff;
  return {
      input.rules, tables_.smallest_radius(),         cutoff, request.seeks_nearest() ? 0 : cutoff,
      false,       !request.plan.needs_shifts(input), false};
}

bool Engine::should_measure(Call const& call, Request const& request) {
  if (request.plan.grids.empty() || call.stream.is_capturing()) return false;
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
    distrust_mixing(request);
  }
  searched_ = request.plan.tree ? size : Measured{};
}

/// Returns false if the division relies on mixing, but must not.
bool Engine::try_to_find(Call const& call, Request const& request, ListMemory& list) {
  start_statistics(request);
  Rows const rows =
      start_list(call, list, search::shape_of(request.input, request.options, request.rules),
                 request.options, record_of(request));
  Pipeline const pipeline(call, request, tables_, workspace_, list.snapshot());
  if (request.options.capacity > 0) {
    if (!find_without_waiting(call, pipeline, rows, should_measure(call, request))) return false;
    record_outcome(call, list, &call.report->found, nullptr);
    report_.reset();
  } else {
    report_ = find_and_wait(call, pipeline, list);
    if (report_->deferred) return false;
    list.state().totals = {report_->found.pairs, report_->found.max_count, 0, 0};
    note_longest(list, *report_);
  }
  ListSnapshot const now = list.snapshot();
  if (now.state.shape.has_active) {
    call.run(search::RowListing{pipeline.test().i_set.attributes, nullptr, nullptr, rows.size,
                                now.ints(ListArray::active_rows),
                                &now.outcome()->totals.active_rows});
  }
  bool const queued = !request.options.sorted && pipeline.order_rows(now.rows(), now.state.totals);
  complete_list(call, list, request.options.sorted, queued);
  return true;
}

/// Finds the entries that a selection starts from, and prepares `list` for those that it keeps.
void Engine::find_unfiltered(Call const& call, Input const& input, Options const& asked,
                             bool has_predicate, ListMemory& list, ListMemory& unfiltered) {
  Input fresh = input;
  fresh.needs_anchors = false;
  fresh.chooses = has_predicate ? Input::by_predicate : asked.nearest;
  Request request = plan(call, fresh, asked, has_predicate);
  if (input.rules.cutoff == no_cutoff) {
    throw InvalidInput("a predicate chooses among the pairs within a cutoff, so it needs one");
  }
  Options options = request.options;
  request.options.split = false;
  if (options.nearest > 0) {
    request.options.layout = Layout::csr;
    // It is less work to sort only those that are kept.
    request.options.sorted = options.sorted && has_predicate;
    options.capacity = min(options.capacity, options.nearest);
  }
  overwrite(unfiltered, [&] {
    // Nobody calls `finish` on this list: the other one takes on its failures.
    ListSnapshot const old = unfiltered.snapshot();
    if (old.has_fixed_capacity()) {
      call.run(old.forgetting());
    }
    find(call, request, unfiltered);
  });
  options.algorithm = request.options.algorithm;
  ListSnapshot const source = unfiltered.snapshot();
  nearest_ = {source.listed(input.sources()),
              options.nearest,
              request.choice.nearest > 0,
              has_predicate,
              nullptr,
              {}};
  ListRecord record = record_of(request);
  record.is_filtered = has_predicate;
  overwrite(list, [&] {
    start_list(call, list, search::shape_of(input, options, request.rules), options, record);
    call.run(Anchoring{Anchoring::drop, list.snapshot().listed(input.sources())});
  });
}

/// Keeps the entries that a predicate has marked, or else all, as far as they are among the
/// nearest.
void Engine::keep_marked(Call const& call, ListMemory& list, ListSnapshot const& source) {
  overwrite(list, [&] {
    if (nearest_.wanted > 0) selector_.mark_nearest(call, nearest_, list.snapshot().rows().counts);
    selector_.copy_marked(call, source, list, [&] { return call.stream.read(call.report); });
    call.clock.lap("nearest");
    complete_list(call, list, list.state().options.sorted && !source.state.options.sorted, true);
  });
}

void Engine::build(Context const& context, ListMemory& list, ListMemory& unfiltered,
                   Input const& input, Options const& asked, std::vector<Phase>* phases) {
  Call const call = begin_call(context, true, phases);
  Options options = asked;
  // A build that does not wait goes by what an earlier one has seen.
  has_long_cutoff_ = has_long_cutoff_ && asked.capacity > 0;
  if (asked.nearest > 0 && has_long_cutoff_) options.algorithm = Algorithm::tree;
  if (asked.nearest > 0 && !search::seeks_nearest(input, options)) {
    try {
      find_unfiltered(call, input, asked, false, list, unfiltered);
      keep_marked(call, list, unfiltered.snapshot());
    } catch (LongCutoff const&) {
      has_long_cutoff_ = true;
      options.algorithm = Algorithm::tree;
    }
  }
  if (asked.nearest == 0 || search::seeks_nearest(input, options)) {
    Request request = plan(call, input, options, false);
    if (input.spares_shifts) drop_shifts(request, options);
    overwrite(list, [&] { find(call, request, list); });
  }
  end_call(call, list, unfiltered);
}

KeepMask Engine::start_filtered_build(Context const& context, ListMemory& list,
                                      ListMemory& unfiltered, Input const& input) {
  Call const call = begin_call(context, true);
  find_unfiltered(call, input, options_, true, list, unfiltered);
  KeepMask marks{};
  overwrite(list, [&] {
    marks = selector_.marks(call, unfiltered.snapshot().rows(), list.snapshot().rows().counts);
  });
  return marks;
}

void Engine::end_filtered_build(Context const& context, ListMemory& list,
                                ListMemory const& unfiltered) {
  Call const call = begin_call(context, true);
  keep_marked(call, list, unfiltered.snapshot());
  end_call(call, list, unfiltered);
}

void Engine::prune(Context const& context, ListMemory& list, ListMemory const& longer,
                   Input const& input) {
  Call const call = begin_call(context, false);
  ListSnapshot const source = longer.snapshot();
  int const* const counts = source.ints(ListArray::counts);
  if (counts != nullptr && counts == list.snapshot().ints(ListArray::counts)) {
    throw InvalidInput("a list cannot be pruned into itself: the next prune needs the longer one");
  }
  if (source.state.shape.has_queries) throw InvalidInput("a list of queries cannot be pruned");
  rules::check_rules(input.rules);
  Rules const rules = rules_for_list(call.stream, source.state, input);
  if (options_.capacity == 0) totals_of_whole_list(call.stream, source);
  Options asked = options_;
  asked.nearest = 0;
  keep_near(call, list, source, input.with(rules), asked, false);
  end_call(call, list, longer);
}

void Engine::select(Context const& context, ListMemory& list, ListMemory const& longer,
                    Input const& input, Options const& asked) {
  keep_near(begin_call(context, false), list, longer.snapshot(), input, asked, true);
}

void Engine::keep_near(Call const& call, ListMemory& list, ListSnapshot const& source,
                       Input const& input, Options const& asked, bool is_checked) {
  Options options = source.state.options;
  options.layout = asked.layout;
  options.strict = asked.strict;
  options.nearest = max(options.nearest, asked.nearest);
  options.capacity = capacity_.for_rows(asked.capacity, source.state.shape.rows);
  ListShape shape = source.state.shape;
  shape.lacks_cutoff = false;
  overwrite(list, [&] {
    Rows const rows =
        start_list(call, list, shape, options, rules::pruned(source.state.record(), input.rules));
    call.run(clearing(call));
    ListedRows listed = source.listed(input.sources());
    listed.cutoffs = loop_cutoffs_.describe(call, input, asked.strict, !is_checked);
    call.run(Anchoring{Anchoring::look, listed});
    call.run(search::NearChoice{listed, selector_.marks(call, listed.rows, rows.counts)});
    if (asked.nearest > 0)
      selector_.mark_nearest(call, {listed, asked.nearest, false, true, nullptr, {}}, rows.counts);
    selector_.copy_marked(call, source, list, [&] { return read_checked_report(call, input); });
    if (shape.has_anchors) {
      listed.rows = list.snapshot().rows();
      listed.uses_shifts = true;
      call.run(Anchoring{Anchoring::undo, listed});
      call.run(Anchoring{Anchoring::drop, list.snapshot().listed(input.sources())});
    }
    complete_list(call, list, false, true);
  });
}

Rows Engine::mask_rows(Call const& call, Request const& request) {
  Rows rows{};
  rows.size = request.input.rows(request.options);
  rows.counts = counts_.reserve<int>(call.allocator, rows.size);
  return rows;
}

Found Engine::search(Context const& context, ListMemory& list, Input const& input,
                     Options const& asked, std::optional<double> headroom) {
  Call const call = begin_call(context, true);
  Request request = plan(call, input, asked, false);
  searched_options_ = asked;
  while (headroom && request.plan.is_one_grid() && !input.systems.given()) {
    start_statistics(request);
    request.takes_leaders = input.is_one_sided;
    Rows const rows = mask_rows(call, request);
    Pipeline const pipeline(call, request, tables_, workspace_);
    if (auto const report = find_masks(call, pipeline, rows, *headroom)) {
      report_ = report;
      report_->fill = Fill::masks;
      has_masks_ = true;
      return masks_of(pipeline, rows, report->found.pairs);
    }
    if (!request.division.relies_on_mixing) break;
    distrust_mixing(request);
  }
  has_masks_ = request.takes_leaders = false;
  if (drop_shifts(request, asked)) searched_options_.shifts = false;
  overwrite(list, [&] { find(call, request, list); });
  return {request.division, false, {}, {}, {}, list.state().totals.pairs};
}

Found Engine::search_again(Context const& context, ListMemory& list, Input const& input,
                           search::Gate const& gate) {
  Call const call = begin_call(context, true);
  Request request = plan(call, input, searched_options_, false);
  if (!has_masks_) {
    // The list is as large as the caller has made it.
    request.options.capacity = 1;
    try_to_find(call, request, list);
    return {};
  }
  request.gate = gate;
  Rows const rows = mask_rows(call, request);
  Pipeline const pipeline(call, request, tables_, workspace_);
  pipeline.prepare_and_bin(rows, HUGE_VAL);
  pipeline.run_searches(rows, search::Pass::save);
  return masks_of(pipeline, rows, 0);
}

rules::Division Engine::divide(Context const& context, Input const& input) {
  return plan(begin_call(context, true), input, options_, false).division;
}

/// Mends what has made the last build of fixed capacity slower than it need be.
void Engine::learn_from_report(Call const& call, ListMemory& list) {
  if (report_) return;
  search::Report const report = call.stream.read(call.report);
  if (list.state().options.nearest > 0) note_longest(list, report);
  if (!report.errors.first().any()) capacity_.relax(report.found.max_count);
  if (!report.radii.has_large || report.radii.has_smaller) tables_.forget_radii();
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
  Call const call = begin_call(context, true);
  Outcome const outcome = call.stream.read(now.outcome());
  list.state().totals = applicable_totals(now.state, outcome.totals);
  list.state().pending = false;
  learn_from_report(call, list);
  if (outcome.needed == 0 && outcome.error_code == 0) return true;

  call.run(now.forgetting());
  call.stream.wait();
  auto const found = rules::FirstError::from_code(outcome.error_code, outcome.error_index);
  if (found.any()) {
    tables_.forget_radii();
    if (found.error != rules::InputError::outgrown) rules::throw_input_error(found);
  }
  int const nearest = now.state.options.nearest;
  if (nearest > 0 && !now.state.record().is_filtered &&
      outcome.needed > 4 * LongCutoff::fullest_cell(nearest))
    has_long_cutoff_ = true;
  if (outcome.needed > now.state.options.capacity)
    capacity_.raise(now.state.shape.rows, outcome.needed);
  return false;
}

Statistics Engine::statistics(Context const& context) {
  Call const call = begin_call(context, true);
  search::Report const report = report_ ? *report_ : call.stream.read(call.report);
  Statistics statistics = statistics_;
  statistics.filter = report.filter;
  statistics.fill = report.fill;
  statistics.mask_bytes = static_cast<std::int64_t>(report.mask_quads) * search::quad_bytes;
  statistics.workspace_bytes = lifetime_.held_bytes();
  return statistics;
}

}  // namespace plesio::detail::engine
