#pragma once

#include <Kokkos_Core.hpp>
#include <string>
#include <vector>

#include <plesio/box.hpp>
#include <plesio/neighbor_list.hpp>

namespace plesio::io {

/// A list and what it was built from. docs/file-formats.md describes the file.
struct ListFile {
  /// `host_copy` makes one from a list in any memory space.
  NeighborList<Kokkos::HostSpace> list;
  Box box;
  double cutoff = 0;
  /// The unit of length; may be empty.
  std::string unit;

  // NOLINTBEGIN(readability-redundant-member-init): the initializers let braces leave them out.
  /// What the `Batch` was made from, if the list is of one.
  std::vector<int> sizes{};
  std::vector<Box> boxes{};
  // NOLINTEND(readability-redundant-member-init)
};

/// The file appears whole or not at all. Throws `Error` if it cannot be written, and
/// `InvalidInput` if `sizes` and `boxes` are not those of the list.
void write_list(std::string const& path, ListFile const& contents);

/// Reads a list, in the CSR layout. The file does not record the algorithm or the kernels, so those
/// options are `automatic`. Throws `InvalidInput` if the file is missing, damaged or inconsistent,
/// or has a newer format than this release knows.
[[nodiscard]] ListFile read_list(std::string const& path);

}  // namespace plesio::io
