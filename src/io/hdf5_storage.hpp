#pragma once

#include "io/hdf5.hpp"

namespace plesio::detail::io::hdf5 {

/// Whether the file holds the values of a dataset, or of one `frame`. HDF5 would make up missing
/// ones, for a shape of any size. If the writer `chose_fill`, frames may be padded with that.
bool is_stored(Handle const& dataset, Shape const& shape, std::optional<hsize_t> frame,
               bool chose_fill);

}  // namespace plesio::detail::io::hdf5
