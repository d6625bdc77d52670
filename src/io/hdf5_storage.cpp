#include "io/hdf5_storage.hpp"

#include <plesio/error.hpp>

#include "base/message.hpp"

namespace plesio::detail::io::hdf5 {
namespace {

constexpr char const* failure = "cannot read how a dataset is stored";

double volume(Shape const& shape, std::size_t first_axis = 0) {
  double product = 1;
  for (auto axis = first_axis; axis < shape.size(); ++axis)
    product *= static_cast<double>(shape[axis]);
  return product;
}

}  // namespace

Storage::Storage(Node const& dataset) : dataset_(dataset), shape_(dataset.shape()) {
  Handle const properties(H5Dget_create_plist(dataset.id()), failure);
  auto const layout = H5Pget_layout(properties.id());
  lies_elsewhere_ = layout == H5D_VIRTUAL || H5Pget_external_count(properties.id()) > 0;
  if (layout != H5D_CHUNKED) return;
  chunk_.assign(shape_.size(), 1);
  H5Pget_chunk(properties.id(), static_cast<int>(chunk_.size()), chunk_.data());
}

bool Storage::holds(std::optional<hsize_t> frame) {
  if (volume(shape_) == 0 || lies_elsewhere_) return true;
  if (!chunk_.empty()) return has_chunks(frame) || (frame && has_largest_frame());
  hsize_t file_bytes = 0;
  H5Fget_filesize(Handle(H5Iget_file_id(dataset_.id()), failure).id(), &file_bytes);
  return H5Dget_storage_size(dataset_.id()) > 0 &&
         volume(shape_) <= static_cast<double>(file_bytes);
}

void Storage::check(std::optional<hsize_t> frame) {
  if (holds(frame)) return;
  throw InvalidInput(message(dataset_.path(), " has the shape ", to_string(shape_), " but ",
                             frame ? message("frame ", *frame, ' ') : "",
                             "was never written in full"));
}

/// It stops at the first chunk that is not there.
bool Storage::has_chunks(std::optional<hsize_t> frame) const {
  Shape first(shape_.size(), 0);
  Shape end = shape_;
  if (frame) {
    first.front() = *frame - *frame % chunk_.front();
    end.front() = *frame + 1;
  }
  for (Shape corner = first;;) {
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset_.id(), corner.data(), &bytes) < 0 || bytes == 0) {
      return false;
    }
    std::size_t axis = 0;
    for (; axis < corner.size() && (corner[axis] += chunk_[axis]) >= end[axis]; ++axis) {
      corner[axis] = first[axis];
    }
    if (axis == corner.size()) return true;
  }
}

/// Frames are padded to the largest, which then has been written.
bool Storage::has_largest_frame() {
  if (!has_largest_frame_) {
    hsize_t chunks = 0;
    Handle const space(H5Dget_space(dataset_.id()), failure);
    has_largest_frame_ = shape_.size() > 1 && dataset_.fill_value() &&
                         H5Dget_num_chunks(dataset_.id(), space.id(), &chunks) >= 0 &&
                         static_cast<double>(chunks) * volume(chunk_, 1) >= volume(shape_, 1);
  }
  return *has_largest_frame_;
}

}  // namespace plesio::detail::io::hdf5
