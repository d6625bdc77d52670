#pragma once

// Opening and writing whole HDF5 files.

#include <functional>
#include <string>

#include "io/hdf5.hpp"

namespace plesio::detail::io::hdf5 {

[[nodiscard]] bool is_hdf5(std::string const& path);

/// The file's root group. The file stays open as long as any of its nodes. It needs a `Lock`.
[[nodiscard]] Node open_file(std::string const& path);

/// Calls `writer` with the root group of a new file, which replaces `path` only once it is whole.
/// Throws `Error`, naming `path`, if anything fails.
void write_file(std::string const& path, std::function<void(Node const&)> const& writer);

}  // namespace plesio::detail::io::hdf5
