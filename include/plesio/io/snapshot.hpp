#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <plesio/box.hpp>

namespace plesio::io {

/// One frame of a trajectory.
struct Snapshot {
  std::vector<Vector> positions;
  Box box;
  /// The unit of length that the file names; empty if it names none.
  std::string unit;
};

/// Which part of a file to read.
struct Selection {
  /// Counted from 0.
  std::int64_t frame = 0;
  /// The group under `/particles` of an H5MD file. Needed only if several have positions.
  std::string group;
};

/// Reads an H5MD or extended XYZ file, told apart by its contents. Throws `InvalidInput`, naming
/// the file, the place in it and the cause, if it is missing, malformed or lacks the selection.
[[nodiscard]] Snapshot read_snapshot(std::string const& path, Selection const& selection = {});

/// Writes `frames` as H5MD. They may differ in size and box, but not in periodicity or unit.
/// The file appears whole or not at all. Throws `Error` if it cannot be written.
void write_h5md(std::string const& path, std::vector<Snapshot> const& frames);

}  // namespace plesio::io
