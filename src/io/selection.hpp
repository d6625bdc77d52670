#pragma once

// What the readers of all formats do with a `Selection` and a `Slice`.

#include <cstdint>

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

using plesio::io::Slice;

struct RowRange {
  std::uint64_t first;
  std::uint64_t count;
};

/// The rows of `slice` among so many.
inline RowRange rows_in(Slice const& slice, std::uint64_t rows) {
  auto const start = [&](std::uint64_t part) { return rows * part / slice.parts; };
  return {start(slice.part), start(slice.part + 1) - start(slice.part)};
}

/// Takes a frame, and the fraction of the file that has been read.
using Visit = std::function<void(plesio::io::Snapshot&&, double)>;

/// Visits the selected frame, and perhaps those after it. Throws `InvalidInput` with the place in
/// the file; the caller adds the file's name.
void read_h5md(std::string const& path, Selection const& selection, Slice const& slice,
               bool to_the_end, Visit const& visit);

}  // namespace plesio::detail::io
