#include <filesystem>
#include <fstream>

#include <plesio/error.hpp>
#include <plesio/io/snapshot.hpp>

#include "core/message.hpp"
#include "io/files.hpp"
#include "io/readers.hpp"

namespace plesio::io {
namespace {

/// A damaged file with such a name should get HDF5's error rather than a text reader's.
bool is_named_hdf5(std::string const& path) {
  auto const extension = std::filesystem::path(path).extension();
  return extension == ".h5" || extension == ".h5md" || extension == ".hdf5";
}

}  // namespace

Snapshot read_snapshot(std::string const& path, Selection const& selection) {
  Snapshot snapshot;
  detail::read_named(path, [&] {
    if (selection.frame < 0) {
      throw InvalidInput(detail::message("frame ", selection.frame, " is negative"));
    }
    if (is_named_hdf5(path) || detail::hdf5::is_hdf5(path)) {
      detail::hdf5::read_file(
          path, [&](auto const& root) { snapshot = detail::read_h5md(root, selection); });
    } else if (!selection.group.empty()) {
      throw InvalidInput("a group was selected, but only H5MD files have groups");
    } else {
      std::ifstream in(path, std::ios::binary);
      snapshot = detail::read_xyz(in, selection.frame);
    }
  });
  return snapshot;
}

}  // namespace plesio::io
