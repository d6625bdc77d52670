#include "io/hdf5_storage.hpp"

namespace plesio::detail::io::hdf5 {
namespace {

constexpr char const* failure = "cannot read how a dataset is stored";

/// Whether each chunk from `first` up to `end` is there. It stops at the first that is not.
bool has_chunks(Handle const& dataset, Shape const& chunk, Shape const& first, Shape const& end) {
  for (Shape corner = first;;) {
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset.id(), corner.data(), &bytes) < 0 || bytes == 0) {
      return false;
    }
    std::size_t axis = 0;
    for (; axis < corner.size() && (corner[axis] += chunk[axis]) >= end[axis]; ++axis) {
      corner[axis] = first[axis];
    }
    if (axis == corner.size()) return true;
  }
}

double volume(Shape const& shape) {
  double product = 1;
  for (auto const extent : shape) product *= static_cast<double>(extent);
  return product;
}

bool is_stored_in_chunks(Handle const& dataset, Shape const& chunk, Shape shape,
                         std::optional<hsize_t> frame, bool chose_fill) {
  Shape first(shape.size(), 0);
  if (frame) {
    first.front() = *frame - *frame % chunk.front();
    shape.front() = *frame + 1;
  }
  if (has_chunks(dataset, chunk, first, shape)) return true;

  // Frames are padded to the largest, which then has been written.
  hsize_t chunks = 0;
  Handle const space(H5Dget_space(dataset.id()), failure);
  shape.front() = 1;
  return frame && chose_fill && H5Dget_num_chunks(dataset.id(), space.id(), &chunks) >= 0 &&
         static_cast<double>(chunks) * volume(chunk) >= volume(shape);
}

}  // namespace

bool is_stored(Handle const& dataset, Shape const& shape, std::optional<hsize_t> frame,
               bool chose_fill) {
  Handle const properties(H5Dget_create_plist(dataset.id()), failure);
  auto const layout = H5Pget_layout(properties.id());
  if (layout == H5D_VIRTUAL || H5Pget_external_count(properties.id()) > 0) return true;
  if (layout == H5D_CHUNKED) {
    Shape chunk(shape.size(), 1);
    H5Pget_chunk(properties.id(), static_cast<int>(chunk.size()), chunk.data());
    return is_stored_in_chunks(dataset, chunk, shape, frame, chose_fill);
  }
  hsize_t file_bytes = 0;
  H5Fget_filesize(Handle(H5Iget_file_id(dataset.id()), failure).id(), &file_bytes);
  return H5Dget_storage_size(dataset.id()) > 0 && volume(shape) <= static_cast<double>(file_bytes);
}

}  // namespace plesio::detail::io::hdf5
