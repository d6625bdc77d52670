#pragma once

// Turns the structs of the C interface into the library's types, and back. Each function throws
// `InvalidInput`, with the name of what is wrong.

#include <cstring>

#include <plesio/plesio.h>
#include <plesio/box.hpp>
#include <plesio/detail/input/erased.hpp>
#include <plesio/options.hpp>
#include <plesio/rules.hpp>

#include "engine/list/list_memory.hpp"
#include "features/write_edges.hpp"

namespace plesio::detail::c {

void check_not_null(char const* name, void const* pointer);

/// Checks a struct that starts with its size, of which this release knows so many bytes. Returns
/// how many of those it has. Members that a release adds must leave no padding, which a caller need
/// not clear.
std::size_t known_bytes(char const* name, void const* given, std::size_t known);

/// A copy of a struct of any release, in which the members that it lacks are zero.
template <class Struct>
Struct read_struct(char const* name, Struct const* given) {
  Struct copy{};
  std::memcpy(&copy, given, known_bytes(name, given, sizeof copy));
  return copy;
}

/// An array that is no table has one value a row.
template <class Erased>
Erased column_of(char const* name, plesio_array const& array, bool is_table = false);
Positions positions_of(plesio_array const& array);

bool is_on_device(plesio_options const& options);
Options options_of(plesio_options const& options);
Box box_of(plesio_box const& box);
Columns columns_of(char const* name, plesio_particles const* particles);
Rules rules_of(plesio_rules const* rules);
EdgeColumns edge_columns_of(plesio_edges const* edges);

plesio_contents contents_of(engine::ListSnapshot const& list);

}  // namespace plesio::detail::c
