#include "c/arguments.hpp"

#include <algorithm>
#include <climits>
#include <cstdint>
#include <type_traits>

#include <plesio/error.hpp>
#include <plesio/version.hpp>

#include "base/message.hpp"

namespace plesio::detail::c {
namespace {

/// A number from 0 to `last`.
int within(char const* name, std::int64_t value, std::int64_t last) {
  if (value >= 0 && value <= last) return static_cast<int>(value);
  throw InvalidInput(message(name, " is ", value, ", outside 0 to ", last));
}

/// The C constants count as the enumerators do.
template <class Enum>
Enum choice(char const* name, std::int32_t value, Enum last) {
  return static_cast<Enum>(within(name, value, static_cast<int>(last)));
}

template <class T>
std::vector<std::array<T, 2>> pairs_of(char const* name, T const* values, std::size_t count) {
  if (count > 0) check_not_null(name, values);
  std::vector<std::array<T, 2>> pairs(count);
  for (std::size_t n = 0; n < count; ++n) pairs[n] = {values[2 * n], values[2 * n + 1]};
  return pairs;
}

}  // namespace

template <class Erased>
Erased column_of(char const* name, plesio_array const& array, bool is_table) {
  if (array.type == PLESIO_NONE) {
    if (array.data != nullptr) throw InvalidInput(message(name, " has data but no type"));
    return {};
  }
  constexpr bool is_real = std::is_same_v<Erased, Reals>;
  int const narrow = is_real ? PLESIO_FLOAT32 : PLESIO_INT32;
  if (array.type != narrow && array.type != narrow + 1) {
    throw InvalidInput(
        message(name, " must be ",
                is_real ? "PLESIO_FLOAT32 or PLESIO_FLOAT64" : "PLESIO_INT32 or PLESIO_INT64"));
  }
  if (array.rows < 0 || array.columns < 0 || array.columns > (is_table ? INT_MAX : 1)) {
    throw InvalidInput(
        message(name, " cannot have ", array.rows, " rows and ", array.columns, " columns"));
  }
  bool const is_wide = array.type != narrow;
  if (array.rows > 0 && (array.columns > 0 || !is_table)) check_not_null(name, array.data);
  if (reinterpret_cast<std::uintptr_t>(array.data) % (is_wide ? 8 : 4) != 0) {
    throw InvalidInput(message(name, " does not lie at a multiple of the size of its values"));
  }
  int const columns = is_table ? static_cast<int>(array.columns) : 0;
  if (array.row_stride == 0 && array.column_stride == 0) {
    return {array.data, std::max(columns, 1), 1, array.rows, columns, is_wide};
  }
  if ((array.row_stride == 0 && array.rows > 1) || (array.column_stride == 0 && columns > 1)) {
    throw InvalidInput(message(name, " has only one of its two strides"));
  }
  return {array.data, array.row_stride, array.column_stride, array.rows, columns, is_wide};
}

template Integers column_of(char const*, plesio_array const&, bool);
template Reals column_of(char const*, plesio_array const&, bool);

Positions positions_of(plesio_array const& array) {
  auto const column = column_of<Reals>("positions", array, true);
  if (!column.given()) throw InvalidInput("the positions have no type");
  bool const is_planar = check_position_extents(column.rows, column.columns);
  Positions positions{column.data, column.row_stride, column.column_stride,
                      static_cast<int>(column.rows), column.is_wide};
  positions.is_planar = is_planar;
  return positions;
}

void check_not_null(char const* name, void const* pointer) {
  if (pointer == nullptr) throw InvalidInput(message(name, " must not be null"));
}

std::size_t known_bytes(char const* name, void const* given, std::size_t known) {
  constexpr std::size_t most = 1 << 16;
  check_not_null(name, given);
  std::size_t const size = *static_cast<std::size_t const*>(given);
  if (size < sizeof size || size > most || size % sizeof size != 0) {
    throw InvalidInput(
        message("the size of ", name, " is ", size, ": set it to the struct's sizeof"));
  }
  auto const* const bytes = static_cast<char const*>(given);
  if (size > known &&
      std::any_of(bytes + known, bytes + size, [](char byte) { return byte != 0; })) {
    throw InvalidInput(message("a member of ", name, " is set that Plesio ", PLESIO_VERSION_STRING,
                               " does not have"));
  }
  return std::min(size, known);
}

bool is_on_device(plesio_options const& options) {
  return within("memory", options.memory, PLESIO_DEVICE) == PLESIO_DEVICE;
}

Options options_of(plesio_options const& options) {
  return {options.half != 0,
          choice("layout", options.layout, Layout::padded),
          options.shifts != 0,
          options.sorted != 0,
          options.strict != 0,
          choice("algorithm", options.algorithm, Algorithm::tree),
          choice("kernels", options.kernels, Kernels::native),
          options.newton != 0,
          options.ghost_rows != 0,
          options.split != 0,
          options.capacity,
          within("nearest", options.nearest, INT_MAX),
          options.threads == PLESIO_ALL_CORES ? all_cores
                                              : within("threads", options.threads, INT_MAX)};
}

Box box_of(plesio_box const& box) {
  auto const row = [&](int a) {
    return Vector{box.vectors[a][0], box.vectors[a][1], box.vectors[a][2]};
  };
  return {
      row(0), row(1), row(2), {box.periodic[0] != 0, box.periodic[1] != 0, box.periodic[2] != 0}};
}

Columns columns_of(char const* name, plesio_particles const* particles) {
  auto const given = read_struct(name, particles);
  Positions const positions = positions_of(given.positions);
  return {positions,
          positions.size - within("ghosts", given.ghosts, positions.size),
          column_of<Integers>("active", given.active),
          column_of<Integers>("types", given.types),
          column_of<Integers>("groups", given.groups),
          column_of<Integers>("ids", given.ids),
          column_of<Integers>("molecules", given.molecules),
          column_of<Reals>("radii", given.radii),
          column_of<Integers>("special_counts", given.special_counts, true),
          column_of<Integers>("special_partners", given.special_partners, true)};
}

Rules rules_of(plesio_rules const* rules) {
  auto const given = read_struct("the rules", rules);
  Rules result(given.cutoff);
  result.add_radii = within("radii", given.radii, PLESIO_OWN) != PLESIO_NO_RADII;
  if (result.add_radii) result.combine = static_cast<Combine>(given.radii - PLESIO_SUM);
  result.types = given.types;
  if (given.type_cutoff_count > 0) check_not_null("type_cutoffs", given.type_cutoffs);
  for (std::size_t n = 0; n < given.type_cutoff_count; ++n) {
    auto const& [a, b, cutoff] = given.type_cutoffs[n];
    result.type_cutoffs.push_back({a, b, cutoff});
  }
  result.excluded_types =
      pairs_of("excluded_types", given.excluded_types, given.excluded_type_count);
  result.excluded_groups =
      pairs_of("excluded_groups", given.excluded_groups, given.excluded_group_count);
  result.exclude_intra = given.exclude_intra;
  result.exclude_inter = given.exclude_inter;
  for (int n = 0; n < 3; ++n)
    result.special.at(n) = choice("special", given.special[n], Special::flag);
  if (given.global_box != nullptr) result.global_box = box_of(*given.global_box);
  return result;
}

EdgeColumns edge_columns_of(plesio_edges const* edges) {
  auto const given = read_struct("the edges", edges);
  return {column_of<Integers>("i", given.i), column_of<Integers>("j", given.j),
          column_of<Integers>("shifts", given.shifts, true),
          column_of<Reals>("vectors", given.vectors, true),
          column_of<Reals>("distances", given.distances)};
}

plesio_contents contents_of(engine::ListSnapshot const& list) {
  using engine::ListArray;
  ListShape const& shape = list.state.shape;
  Totals const& totals = list.state.totals;
  Options const& options = list.state.options;
  auto const array = [&](bool exists, ListArray which, std::int64_t length,
                         int type = PLESIO_INT32) {
    return exists ? plesio_array{list[which].data, type, length, 1, 1, 1} : plesio_array{};
  };
  Rows const rows = list.rows();
  plesio_contents contents{};
  contents.rows = shape.rows;
  contents.pairs = totals.pairs;
  contents.max_count = totals.max_count;
  contents.counts = array(true, ListArray::counts, shape.rows);
  contents.offsets =
      array(rows.offsets != nullptr, ListArray::offsets, shape.rows + 1, PLESIO_INT64);
  contents.indices = array(true, ListArray::indices, totals.pairs);
  std::int64_t places = totals.pairs;
  if (options.layout == Layout::padded) {
    contents.indices = {rows.indices,  PLESIO_INT32,    shape.rows,
                        rows.capacity, rows.row_stride, rows.column_stride};
    places = list[ListArray::table].rows * list[ListArray::table].columns;
  }
  if (options.shifts) {
    contents.shifts = {rows.shifts,           PLESIO_INT32, places, 3, rows.shift_entry_stride,
                       rows.shift_axis_stride};
  }
  contents.inner_counts = array(options.split, ListArray::inner_counts, shape.rows);
  contents.active_rows = array(shape.has_active, ListArray::active_rows, totals.active_rows);
  contents.border_rows = array(options.split, ListArray::border_rows, totals.border_rows);
  contents.kth_distances =
      array(shape.lacks_cutoff, ListArray::kth_distances, shape.rows, PLESIO_FLOAT64);
  contents.overflow = array(list.has_fixed_capacity(), ListArray::overflow, 1);
  return contents;
}

}  // namespace plesio::detail::c
