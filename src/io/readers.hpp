#pragma once

#include <cstdint>
#include <istream>

#include <plesio/io/snapshot.hpp>

#include "io/hdf5.hpp"

namespace plesio::detail {

// Each throws InvalidInput with the place in the file; the caller adds the file's name.

io::Snapshot read_h5md(hdf5::Node const& root, io::Selection const& selection);
io::Snapshot read_xyz(std::istream& in, std::int64_t frame);

}  // namespace plesio::detail
