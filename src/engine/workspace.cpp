#include "engine/workspace.hpp"

#include <cmath>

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
      {attributes, planned.first_class, planned.last_class, request.rules.radii, planned.queries,
       limits, !arrays.range.empty(), request.is_binned() ? Depth::pack : Depth::check, HUGE_VAL},
      scratch);
  arrays.geometries = layout.take<geometry::Geometry>(max(given.systems.count, 1));
  search::WritableGrid& grid = arrays.binning.grid;
  grid.positions = positions;
  grid.geometries = {arrays.geometries, given.systems.system_of};
  if (!request.is_binned()) return arrays;
  if (request.options.shifts)
    grid.image_flags = layout.take<search::ImageFlags>(positions.size + search::block_size);
  if (!planned.queries) lay_out_candidate_arrays(layout, request, grid);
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
  int const places = request.is_binned() ? input.i_columns().positions.size : 0;
  // A batch has small tiles, and so needs more of the scratch memory for their plans.
  bool const shares_scratch = request.plan.searches.size() == 1 && !input.systems.given();
  search::RowAddress* shared_directory = nullptr;
  search::BinScratch scratch{};
  if (request.is_binned() && !request.plan.grids.empty()) {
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
  int const rows = request.is_binned() ? input.rows(request.options) : 0;
  for (auto left = request.plan.searches.size(); left > 0; --left) {
    workspace.searches.push_back(
        {shares_scratch ? shared_directory : layout.take<search::RowAddress>(places),
         layout.take<int>(left > 1 ? rows : 0)});
  }
  return workspace;
}

}  // namespace plesio::detail::engine
