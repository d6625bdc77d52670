#pragma once

// What the readers of all formats do with a `Selection`.

#include <plesio/error.hpp>
#include <plesio/io/snapshot.hpp>

#include "base/message.hpp"

namespace plesio::detail::io {

using plesio::io::Selection;

/// The box of a file that says it is `periodic` along some of its `vectors`.
inline Box selected_box(Triple<Vector> const& vectors, Triple<bool> const& periodic,
                        Selection const& selection) {
  for (int a = 0; a < 3 && selection.periodic; ++a) {
    if (!(*selection.periodic)[a] || vectors[a] != Vector{}) continue;
    throw InvalidInput(
        message("the file has no box along ", "xyz"[a], ", so that cannot be periodic"));
  }
  return {vectors[0], vectors[1], vectors[2], selection.periodic.value_or(periodic)};
}

[[noreturn]] inline void refuse_frame(std::int64_t wanted, std::int64_t frames) {
  throw InvalidInput(
      message("there is no frame ", wanted, ": the file has ", frames, ", counted from 0"));
}

inline void check_no_atom_style(Selection const& selection) {
  if (selection.atom_style.empty()) return;
  throw InvalidInput("an atom style was named, but this is not a LAMMPS data file");
}

inline constexpr char const* unknown_format =
    "Plesio does not read this format: it reads H5MD, plain and extended XYZ, and LAMMPS data "
    "files "
    "and text dumps";

}  // namespace plesio::detail::io
