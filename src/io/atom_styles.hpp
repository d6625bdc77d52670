#pragma once

// The columns that LAMMPS's atom styles have in a data file.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace plesio::detail::io {

/// Columns count from 0, where the id is.
struct AtomStyle {
  std::string name;
  std::size_t type = 0;
  std::size_t position = 0;
  std::optional<std::size_t> molecule;
  /// A radius, or a diameter if `radius_per_size` is a half.
  std::optional<std::size_t> size;
  double radius_per_size = 1;
  /// Three image flags may follow so many columns.
  std::size_t width = 0;
  /// Whether the name leaves open how many more columns there are.
  bool has_more = false;
};

/// The style for the words of an `atom_style` command, such as "full/kk" or "hybrid sphere bond".
std::optional<AtomStyle> atom_style_named(std::string_view words);

/// For messages.
std::string atom_style_names();

}  // namespace plesio::detail::io
