#include "engine/build/pipeline.hpp"

#include <cmath>

#include "base/message.hpp"
#include "rules/check_input.hpp"

namespace plesio::detail::engine {
namespace {

rules::ParticleSet particle_set(Columns const& columns, rules::Attributes const* attributes) {
  return {columns.positions,        attributes, columns.radii, columns.special_counts,
          columns.special_partners, columns.ids};
}

/// One system's geometry on the host. Throws `InvalidInput` if it is not usable.
geometry::Geometry checked_geometry(Stream const& stream, Systems const& systems, int system,
                                    geometry::Search const& search) {
  int const* const start = systems.starts + system;
  try {
    return geometry::checked_geometry(stream.read(systems.boxes + system),
                                      stream.read(start + 1) - stream.read(start), search);
  } catch (InvalidInput const& error) {
    throw InvalidInput(message("system ", system, ": ", error.what()));
  }
}

}  // namespace

Pipeline::Pipeline(Call const& call, Request const& request, RuleTables const& tables,
                   Buffer& memory, ListSnapshot const& list)
    : call_(call),
      request_(request),
      tables_(tables),
      workspace_(memory.reserve_arrays(
          call.allocator, [&](ArrayLayout& layout) { return lay_out_workspace(layout, request); })),
      test_{request.rules,
            particle_set(request.input.i_columns(),
                         workspace_.attributes.at(request.rules.queries ? 1 : 0)),
            particle_set(request.input.particles, workspace_.attributes[0]),
            request.input.rows(request.options)},
      cell_rules_(tables.for_cells(request.rules, request.division.classes, request.plan)),
      kth_distances_(static_cast<double*>(list[ListArray::kth_distances].data)),
      anchored_(list.state.shape.has_anchors ? list.listed(request.input.sources())
                                             : ListedRows{}) {}

search::Preparation Pipeline::preparation(std::size_t grid, Rows const& rows) const {
  GridArrays const& arrays = workspace_.grids[grid];
  auto preparation = grid == 0 ? clearing(call_, rows) : search::Preparation{};
  preparation.clear_for(arrays.binning);
  preparation.gate = request_.gate;
  preparation.range = arrays.range;
  preparation.geometries = arrays.geometries;
  preparation.geometry = request_.plan.grids[grid].geometry;
  preparation.systems = request_.input.systems;
  preparation.search = request_.plan.grids[grid].search;
  preparation.origin_samples = request_.input.particles.positions;
  preparation.errors = call_.report;
  return preparation;
}

void Pipeline::prepare(Rows const& rows, double work_limit) const {
  search::Input const& input = request_.input;
  call_.run(search::Anchoring{search::Anchoring::drop, anchored_});
  if (workspace_.grids.empty()) forget_counts(rows);
  for (std::size_t n = 0; n < workspace_.grids.size(); ++n) {
    search::Preparation step = preparation(n, rows);
    step.work_limit = work_limit;
    call_.run(step);
  }
  if (!request_.rules.gathers()) return;
  gather(input.particles, false);
  if (input.queries != nullptr) gather(*input.queries, true);
  call_.clock.lap("describe");
}

void Pipeline::gather(Columns const& columns, bool is_query) const {
  search::Gathering gathering = tables_.gathering(request_.input.rules, request_.division);
  gathering.columns = search::as_read(columns, request_.options);
  gathering.is_query = is_query;
  gathering.rules = request_.rules;
  gathering.attributes = workspace_.attributes.at(is_query ? 1 : 0);
  if (!is_query) gathering.ids = workspace_.ids;
  gathering.gate = request_.gate;
  gathering.report = call_.report;
  call_.run(gathering);
}

search::BinArgs Pipeline::binning(std::size_t grid, double work_limit) const {
  search::BinArgs args = workspace_.grids[grid].binning;
  args.input.work_limit = work_limit;
  args.input.cutoffs = search::cutoffs_of(cell_rules_);
  args.input.gate = request_.gate;
  args.input.is_repeatable = request_.input.repeats_points;
  args.report = call_.report;
  return args;
}

void Pipeline::prepare_and_bin(Rows const& rows, double work_limit) const {
  bool const needs_one_step = workspace_.grids.size() == 1 && !request_.input.systems.given() &&
                              !request_.rules.gathers() && !request_.rules.queries;
  if (!needs_one_step) prepare(rows, work_limit);
  for (std::size_t n = 0; n < workspace_.grids.size(); ++n) {
    search::BinStep step{binning(n, work_limit), {}};
    if (needs_one_step) {
      step.preparation = preparation(n, rows);
      step.preparation.anchors = anchored_.anchors;
      step.preparation.duals = anchored_.box.duals;
    }
    if (needs_one_step || step.args.input.limits.particles > 0) call_.run(step);
  }
  call_.clock.lap("bin");
  if (auto const& grids = request_.plan.tree; grids && request_.has_members()) build_tree(*grids);
}

void Pipeline::build_tree(search::PlannedSearch const& grids) const {
  bool const may_wait = !call_.on_gpu() || request_.options.capacity == 0;
  int const nearest = request_.rules.tells_apart() ? 0 : workspace_.tree.work.nearest;
  // A particle is not among its own nearest.
  search::TreeBuild step{tree_input(grids), workspace_.tree.scratch, may_wait,
                         nearest > 0 ? nearest + 1 : 0};
  call_.run(step);
  if (workspace_.tree.query_order.indices != nullptr) {
    step.tree = workspace_.tree.query_order;
    step.j_checks = step.i_checks;
    step.test.j_set = test_.i_set;
    step.test.j_set.positions.size = test_.rows;
    call_.run(step);
  }
  call_.clock.lap("tree");
}

bool Pipeline::run_searches(Rows const& rows, search::Pass pass) const {
  search::Plan const& plan = request_.plan;
  if (plan.all_pairs) search_all_pairs(*plan.all_pairs, rows, false);
  if (plan.tree) search_tree(*plan.tree, rows, false);
  if (int* const ends = workspace_.tree.counts)
    call_.run(search::IntCopy{rows.counts, ends, rows.size});
  // Without offsets to work out, CUDA's search spares the scan.
  bool const has_totals = request_.device.family == search::Family::cuda && rows.padded() &&
                          plan.is_one_grid() && request_.rules.dropped_levels == 0;
  for (std::size_t n = 0; n < plan.cells.size(); ++n) {
    call_.run(search::Searching{search_args(n), search_output(n, rows), pass,
                                request_.choice.filter,
                                has_totals ? &call_.report->found : nullptr});
    if (int* const ends = workspace_.searches[n].ends)
      call_.run(search::IntCopy{rows.counts, ends, rows.size});
  }
  return has_totals;
}

void Pipeline::count(Rows const& rows, search::Pass pass) const {
  bool const has_totals = run_searches(rows, pass);
  call_.clock.lap("count");
  if (!has_totals) call_.run(search::Scanning{rows, &call_.report->found});
  call_.clock.lap("scan");
}

void Pipeline::forget_counts(Rows const& rows) const { call_.run(clearing(call_, rows)); }

void Pipeline::fill(Rows const& rows, bool may_search) const {
  search::Plan const& plan = request_.plan;
  if (plan.all_pairs) search_all_pairs(*plan.all_pairs, rows, true);
  if (plan.tree) search_tree(*plan.tree, rows, true);
  if (rows.padded() && (plan.tree || plan.cells.empty())) call_.run(search::Padding{rows});
  for (std::size_t n = 0; n < plan.cells.size(); ++n) {
    call_.run(search::Expansion{search_args(n), search_output(n, rows)});
    if (!may_search) continue;
    call_.run(search::Searching{search_args(n), search_output(n, rows), search::Pass::write,
                                request_.choice.filter, nullptr});
  }
  call_.clock.lap("fill");
}

bool Pipeline::order_rows(Rows const& rows, Totals const& totals) const {
  if (!request_.plan.tree || !request_.has_members() || request_.rules.queries ||
      request_.seeks_nearest())
    return false;
  Rows unsorted = rows;
  Totals lengths = totals;
  if (!request_.plan.cells.empty()) {
    // The tree's entries lead each row, unless the list has overflowed and its rows are empty.
    unsorted.counts = workspace_.tree.unsorted_counts;
    call_.run(search::IntCopy{workspace_.tree.counts, unsorted.counts, rows.size, rows.counts});
    // Few particles are in the tree, so most rows have few such entries or none.
    lengths.pairs = rows.size;
  }
  call_.run(search::Sorting{unsorted, lengths});
  call_.clock.lap("sort");
  return true;
}

search::Report Pipeline::read_report() const {
  search::Report const report = call_.stream.read(call_.report);
  rules::FirstError const found = report.errors.first();
  if (found.any()) throw_build_error(call_, request_, found);
  return report;
}

search::Sampler Pipeline::sampler(int groups, int row) const {
  return {test_, workspace_.grids[request_.plan.widest_grid()].geometries, request_.input.systems,
          groups, row};
}

search::SearchArgs Pipeline::search_args(std::size_t n) const {
  search::PlannedSearch const& cells = request_.plan.cells[n];
  return {{cell_rules_, test_.i_set, test_.j_set, test_.rows},
          workspace_.grids[cells.i_grid].binning.grid.read_only(),
          workspace_.grids[cells.j_grid].binning.grid.read_only(),
          workspace_.ids,
          request_.choice.nearest,
          request_.choice.tries_sparse && cells.i_grid == cells.j_grid,
          request_.takes_leaders};
}

search::SearchOutput Pipeline::search_output(std::size_t n, Rows const& rows) const {
  SearchArrays const& arrays = workspace_.searches[n];
  return {call_.backend.mask_store(arrays.directory, request_.options.shifts),
          rows,
          {n > 0 ? workspace_.searches[n - 1].ends : workspace_.tree.counts,
           arrays.ends != nullptr ? arrays.ends : rows.counts},
          call_.report,
          workspace_.search_scratch};
}

void Pipeline::search_all_pairs(search::PlannedSearch const& grids, Rows const& rows,
                                bool fills) const {
  call_.run(search::AllPairs{test_, workspace_.grids[grids.i_grid].geometries, checks(grids.i_grid),
                             checks(grids.j_grid), rows, fills ? call_.report : nullptr});
}

search::TreeInput Pipeline::tree_input(search::PlannedSearch const& grids) const {
  return {test_,
          workspace_.grids[grids.j_grid].binning.grid.geometries,
          request_.input.systems,
          checks(grids.i_grid),
          checks(grids.j_grid),
          request_.division.classes,
          workspace_.tree.tree,
          {}};
}

void Pipeline::search_tree(search::PlannedSearch const& grids, Rows const& rows, bool fills) const {
  if (!request_.has_members()) return;
  search::Tree const& order = workspace_.tree.query_order;
  search::TreeSearch const args{tree_input(grids),
                                workspace_.tree.work,
                                workspace_.grids.front().binning.grid.read_only(),
                                fills,
                                request_.options.shifts,
                                rows,
                                kth_distances_,
                                call_.report,
                                order.indices,
                                order.end_of_members(),
                                {}};
  if (fills && args.work.cursors != nullptr)
    call_.run(search::IntCopy{nullptr, args.work.cursors, rows.size});
  call_.run(args);
}

void throw_position_error(Stream const& stream, Positions const& positions,
                          rules::FirstError const& found, std::string const& limit) {
  Vector position{};
  for (int k = 0; k < (positions.is_planar ? 2 : 3); ++k) {
    std::int64_t const n = positions.start_of(found.index) + k * positions.axis_stride;
    position[k] = stream.read(Reals{positions.data, 1, 0, 0, 0, positions.is_double}, n);
  }
  char const* const noun = found.is_query ? "query " : "particle ";
  if (!std::isfinite(position[0]) || !std::isfinite(position[1]) || !std::isfinite(position[2])) {
    throw rules::FoundError(
        found, message("the position of ", noun, found.index, " is NaN or infinite: ", position));
  }
  throw rules::FoundError(
      found, message(noun, found.index, " at ", position, " is too far out to be wrapped ",
                     "into the periodic box exactly: coordinates must stay within ", limit));
}

void throw_build_error(Call const& call, Request const& request, rules::FirstError const& found) {
  bool const is_box = found.error == rules::InputError::box;
  if (!is_box && found.error != rules::InputError::position) rules::throw_input_error(found);
  search::Input const& input = request.input;
  double range = HUGE_VAL;
  for (auto const& planned : request.plan.grids) {
    geometry::Geometry geometry = planned.geometry;
    if (input.systems.given()) {
      int const system =
          is_box ? found.index : call.stream.read(input.systems.system_of + found.index);
      geometry = checked_geometry(call.stream, input.systems, system, planned.search);
    }
    range = min(range, geometry.grid.range);
  }
  if (is_box) rules::throw_input_error(found);
  Columns const& columns = found.is_query ? *input.queries : input.particles;
  throw_position_error(call.stream, columns.positions, found,
                       message(Rough{range / 2}, " of each other"));
}

}  // namespace plesio::detail::engine
