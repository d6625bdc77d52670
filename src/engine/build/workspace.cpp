#include "engine/build/workspace.hpp"

#include <cmath>

#include "base/message.hpp"
#include "engine/build/tree_layout.hpp"

namespace plesio::detail::engine {
namespace {

using search::Depth;

/// Gives a grid of candidates what the rules look up by point.
void lay_out_candidate_arrays(ArrayLayout& layout, Request const& request,
                              search::WritableGrid& grid) {
  rules::PairRules const& rules = request.rules;
  int const size = grid.positions.size;
  if (rules.has_exclusions()) {
    grid.exclusion_keys = layout.take<rules::ExclusionKey>(size + search::block_size);
  }
  if (rules.halves_by_index()) {
    grid.highest_indices = layout.take<int>(divide_up(size, +search::block_size));
  }
  if (rules.special_levels() != 0) grid.point_of = layout.take<int>(size);
}

GridArrays lay_out_planned_grid(ArrayLayout& layout, Request const& request,
                                search::PlannedGrid const& planned,
                                rules::Attributes const* attributes,
                                search::BinScratch const& scratch) {
  search::Input const& given = request.input;
  Positions const& positions = (planned.queries ? given.i_columns() : given.particles).positions;
  search::BinLimits const limits{positions.size, false, given.systems.given()};
  GridArrays arrays{};
  arrays.range = known_range(planned.geometry.grid, limits);
  arrays.binning = lay_out_grid(
      layout,
      {attributes, planned.first_class, planned.last_class, search::cutoffs_of(request.rules),
       planned.queries, limits, !arrays.range.empty(),
       planned.is_binned ? Depth::pack : Depth::check, HUGE_VAL},
      scratch);
  arrays.geometries = layout.take<geometry::Geometry>(max(given.systems.count, 1));
  search::WritableGrid& grid = arrays.binning.grid;
  grid.positions = positions;
  grid.geometries = {arrays.geometries, given.systems.system_of};
  if (!planned.is_binned) return arrays;
  if (request.options.shifts)
    grid.image_flags = layout.take<search::ImageFlags>(positions.size + search::block_size);
  if (!planned.queries) lay_out_candidate_arrays(layout, request, grid);
  return arrays;
}

/// How many of the nearest a row can have, or 0 if the tree finds all pairs.
int most_nearest(Request const& request) {
  if (!request.seeks_nearest()) return 0;
  search::Input const& input = request.input;
  bool const is_open = !input.systems.given() && periodic_vectors(input.box) == Triple<Vector>{};
  int const wanted = request.options.nearest;
  // More than there are leaves each row short, as the number that was asked for does.
  int const most = is_open ? min(wanted, input.particles.positions.size + 1) : wanted;
  if (most <= search::max_nearest) return most;
  throw InvalidInput(message("nearest is ", wanted,
                             ", but without a short cutoff it can be at most ",
                             search::max_nearest));
}

/// How many particles seek their pairs together.
int bundle_for(Request const& request) {
  if (request.device.family == search::Family::simd) return search::widest_bundle;
  // Consecutive queries may lie anywhere.
  bool const has_warps = request.device.family == search::Family::cuda && !request.rules.queries;
  return has_warps ? search::tile_size : 1;
}

search::TreeWork lay_out_work(ArrayLayout& layout, Request const& request) {
  int const rows = request.input.rows(request.options);
  int const seekers = request.rules.queries ? rows : request.input.particles.positions.size;
  if (int const nearest = most_nearest(request); nearest > 0)
    return lay_out_nearest(layout, request.device, seekers, nearest);
  search::TreeWork work{};
  work.bundle = bundle_for(request);
  int const bundles = divide_up(seekers, work.bundle);
  work.member_tasks = request.rules.queries ? 0 : bundles;
  work.tasks =
      work.member_tasks + (request.rules.queries || !request.plan.cells.empty() ? bundles : 0);
  work.share = request.device.is_gpu ? 1 : max(1024 / work.bundle, divide_up(work.tasks, 1024));
  work.workers = divide_up(work.tasks, work.share);
  work.words =
      layout.take<int>(std::int64_t{work.workers} * work.share * work.bundle * search::saved_words);
  work.saved = layout.take<search::Saved>(work.workers);
  work.cursors = layout.take<int>(rows);
  return work;
}

TreeArrays lay_out_tree_arrays(ArrayLayout& layout, Request const& request) {
  int const rows = request.plan.cells.empty() ? 0 : request.input.rows(request.options);
  auto const sections =
      std::int64_t{max(request.input.systems.count, 1)} * request.division.classes.count;
  TreeArrays arrays{lay_out_tree(layout, request.input.particles.positions.size, sections),
                    {},
                    {},
                    layout.take<int>(rows),
                    layout.take<int>(rows),
                    {}};
  // A query learns from the one before, so those should be near each other. A few are not worth the
  // kernels.
  int const queries = request.input.rows(request.options);
  bool const orders = request.rules.queries && request.seeks_nearest() &&
                      queries > (request.device.is_gpu ? 4096 : 64);
  if (orders) arrays.query_order = lay_out_order(layout, queries, sections);
  ArrayLayout later = layout;
  arrays.scratch = lay_out_tree_scratch(
      layout, max(request.input.particles.positions.size, orders ? queries : 0));
  arrays.work = lay_out_work(later, request);
  if (later.bytes() > layout.bytes()) layout = later;
  return arrays;
}

}  // namespace

search::BinArgs lay_out_grid(ArrayLayout& layout, search::BinInput const& input,
                             search::BinScratch const& scratch) {
  search::BinArgs args{input, {}, {}, nullptr};
  search::BinLimits const& limits = input.limits;
  args.grid.stats = layout.take<search::GridStats>(1);
  if (input.depth == Depth::check) {
    args.scratch.bins = layout.take<int>(limits.particles);
    return args;
  }
  args.scratch = scratch;
  args.grid.starts = layout.take<int>(limits.bins() + 1);
  args.grid.indices = layout.take<int>(limits.particles + search::block_size);
  if (!input.has_range) {
    args.grid.key_particles = layout.take<int>(limits.slots());
    args.grid.first_bins = layout.take<int>(limits.slots() + 1);
  }
  if (input.depth == Depth::pack) {
    args.grid.points = layout.take<search::Point>(limits.particles + search::block_size);
    args.grid.tiles = layout.take<search::Tile>(limits.particles);
  }
  return args;
}

search::BinScratch lay_out_scratch(ArrayLayout& layout, int particles, Depth depth) {
  return {layout.take<int>(particles), layout.take<int>(particles), layout.take<int>(particles),
          layout.take<int>(particles),
          layout.take<search::Located>(depth == Depth::pack ? particles : 0)};
}

search::CellRange known_range(geometry::Grid const& grid, search::BinLimits const& limits) {
  search::Cell const last{grid.divisions[0] - 1, grid.divisions[1] - 1, grid.divisions[2] - 1};
  if (last[0] < 0 || last[1] < 0 || last[2] < 0) return {};
  search::CellRange range{};
  range.include({});
  range.include(last);
  auto const table = search::BinTable::choose(range, limits);
  return !table.hashed && (limits.whole_cells || table.shift <= 1) ? range : search::CellRange{};
}

Workspace lay_out_workspace(ArrayLayout& layout, Request const& request) {
  search::Input const& input = request.input;
  int const particles = input.particles.positions.size;
  int const queries = input.queries != nullptr ? input.queries->positions.size : 0;
  Workspace workspace;
  if (request.rules.needs_attributes()) {
    workspace.attributes = {layout.take<rules::Attributes>(particles),
                            layout.take<rules::Attributes>(queries)};
  }
  search::BinScratch scratch{};
  int const places = input.i_columns().positions.size;
  // A batch has small tiles, and so needs more of the scratch memory for their plans.
  bool const shares_scratch = request.plan.cells.size() == 1 && !input.systems.given();
  search::RowAddress* shared_directory = nullptr;
  if (!request.plan.cells.empty()) {
    ArrayLayout before = layout;
    scratch = lay_out_scratch(layout, max(particles, queries), Depth::pack);
    if (shares_scratch) shared_directory = before.take<search::RowAddress>(places);
    std::int64_t const bytes = layout.bytes() - before.bytes();
    workspace.search_scratch = {before.take<char>(bytes), static_cast<std::size_t>(bytes)};
    if (request.rules.special_levels() != 0) {
      workspace.ids = {particles, layout.take<int>(particles), layout.take<int>(particles)};
    }
  }
  for (auto const& planned : request.plan.grids) {
    workspace.grids.push_back(lay_out_planned_grid(
        layout, request, planned, workspace.attributes.at(planned.queries ? 1 : 0), scratch));
  }
  for (auto left = request.plan.cells.size(); left > 0; --left) {
    workspace.searches.push_back(
        {shares_scratch ? shared_directory : layout.take<search::RowAddress>(places),
         layout.take<int>(left > 1 ? input.rows(request.options) : 0)});
  }
  if (request.plan.tree) workspace.tree = lay_out_tree_arrays(layout, request);
  return workspace;
}

}  // namespace plesio::detail::engine
