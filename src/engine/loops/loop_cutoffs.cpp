#include "engine/loops/loop_cutoffs.hpp"

#include <map>

#include "engine/build/pipeline.hpp"
#include "rules/check_input.hpp"
#include "rules/listed_rules.hpp"

namespace plesio::detail::engine {
namespace {

/// Makes `column` one of so many `rows` in `memory`, on the host.
template <class Column>
Column download(Stream const& stream, Column column, int rows, std::vector<std::int64_t>& memory) {
  if (!column.given() || rows == 0) return column;
  std::int64_t const width = column.is_wide ? 8 : 4;
  std::int64_t const span = (rows - 1) * column.row_stride * width;
  memory.resize(std::abs(span) / 8 + 2);
  stream.copy_to_host(memory.data(),
                      static_cast<char const*>(column.data) + min<std::int64_t>(span, 0),
                      std::abs(span) + width);
  column.data = reinterpret_cast<char const*>(memory.data()) - min<std::int64_t>(span, 0);
  return column;
}

void add_sizes(Stream const& stream, Columns const& set, std::map<int, rules::TypeSizes>& sizes) {
  std::vector<std::int64_t> memory[2];
  Integers const types = download(stream, set.types, set.positions.size, memory[0]);
  Reals const radii = download(stream, set.radii, set.positions.size, memory[1]);
  for (int i = 0; i < set.positions.size; ++i) {
    auto const type = static_cast<int>(types(i));
    double const radius = radii.given() ? radii(i) : 0;
    auto& own = sizes.try_emplace(type, rules::TypeSizes{type, radius, radius}).first->second;
    own = {type, min(own.smallest, radius), max(own.largest, radius)};
  }
}

}  // namespace

PairCutoffs LoopCutoffs::describe(Call const& call, search::Input const& input, bool strict,
                                  bool checks_positions, GraphGuard const& guard) {
  tables_.update(call, input, true);
  PairCutoffs cutoffs = tables_.pair_cutoffs(input.rules, strict);
  if (cutoffs.kinds == 0 && !input.rules.add_radii && !checks_positions) return cutoffs;
  int const particles = input.particles.positions.size;
  int const all = particles + (input.queries != nullptr ? input.queries->positions.size : 0);
  auto const [kinds, radii] = sizes_.reserve_arrays(call.allocator, [&](ArrayLayout& layout) {
    return std::pair{layout.take<int>(cutoffs.kinds > 0 ? all : 0),
                     layout.take<double>(input.rules.add_radii ? all : 0)};
  });
  search::Sizing sizing{input.particles, false, checks_positions, tables_.classifier(input.rules),
                        kinds,           radii, call.report,      guard};
  call.run(sizing);
  cutoffs.kind_of[1] = kinds;
  cutoffs.radii[1] = radii;
  if (input.queries != nullptr) {
    sizing.columns = *input.queries;
    sizing.is_query = true;
    sizing.kinds += kinds != nullptr ? particles : 0;
    sizing.radii += radii != nullptr ? particles : 0;
    call.run(sizing);
  }
  cutoffs.kind_of[0] = sizing.kinds;
  cutoffs.radii[0] = sizing.radii;
  return cutoffs;
}

Rules rules_for_list(Stream const& stream, ListState const& list, search::Input const& input) {
  rules::check_sources(list.shape, input.sources());
  geometry::check_plane(input.particles.positions, input.box);
  bool has_types = true;
  std::vector<Columns const*> sets{&input.particles};
  if (input.queries != nullptr) sets.push_back(input.queries);
  auto const check_columns = [&](Rules const& rules) {
    for (Columns const* set : sets) rules::check_columns(*set, rules, {}, false);
  };
  Rules needs(input.rules.cutoff);
  needs.add_radii = input.rules.add_radii;
  check_columns(needs);
  for (Columns const* set : sets) has_types = has_types && set->types.given();

  Rules left = rules::rules_within(list, input.rules, has_types, [&](bool by_type) {
    std::optional<std::vector<rules::TypeSizes>> found;
    if (stream.is_capturing()) return found;
    std::map<int, rules::TypeSizes> sizes;
    if (!by_type) {
      search::RadiusRange const range = measure_radii(stream, input);
      sizes[0] = {0, min(range.smallest, range.largest), range.largest};
    }
    for (std::size_t n = 0; by_type && n < sets.size(); ++n) add_sizes(stream, *sets[n], sizes);
    found.emplace();
    for (auto const& each : sizes) found->push_back(each.second);
    return found;
  });
  check_columns(left);
  double const cutoff = rules::named_cutoff(left);
  if (!list.options.shifts && cutoff > 0 && cutoff < no_cutoff)
    geometry::checked_geometry(input.box, 0, {cutoff, cutoff, false, false});
  return left;
}

search::Report read_checked_report(Call const& call, search::Input const& input) {
  search::Report const report = call.stream.read(call.report);
  rules::FirstError const found = report.errors.first();
  if (found.error == rules::InputError::position) {
    throw_position_error(call.stream, input.particles.positions, found, "");
  }
  if (found.any()) rules::throw_input_error(found);
  return report;
}

}  // namespace plesio::detail::engine
