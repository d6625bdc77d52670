#pragma once

// These throw InvalidInput with the place in the file; the caller adds the file's name.

#include <cstdint>
#include <string>

#include <plesio/io/snapshot.hpp>

#include "io/hdf5.hpp"

namespace plesio::detail::io {

using plesio::io::Selection;
using plesio::io::Slice;
using plesio::io::Snapshot;

Snapshot read_h5md(hdf5::Node const& root, Selection const& selection, Slice const& slice);
std::int64_t count_h5md_frames(hdf5::Node const& root, std::string const& group);

}  // namespace plesio::detail::io
