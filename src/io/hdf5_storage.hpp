#pragma once

#include <optional>

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "io/hdf5.hpp"

namespace plesio::detail::io::hdf5 {

/// Which values of a dataset the file really holds. HDF5 would make up missing ones, for a shape of
/// any size, so ask before allocating. A *frame* is one index of the first dimension.
class Storage {
 public:
  /// `dataset` must outlive this.
  explicit Storage(Node const& dataset) : dataset_(dataset), shape_(dataset.shape()) {
    Handle const properties(H5Dget_create_plist(dataset.id()), failure);
    auto const layout = H5Pget_layout(properties.id());
    lies_elsewhere_ = layout == H5D_VIRTUAL || H5Pget_external_count(properties.id()) > 0;
    if (layout != H5D_CHUNKED) return;
    chunk_.assign(shape_.size(), 1);
    H5Pget_chunk(properties.id(), static_cast<int>(chunk_.size()), chunk_.data());
  }

  /// Whether the file holds a frame, or the whole dataset. If the writer chose a fill value, frames
  /// may be padded with that.
  [[nodiscard]] bool holds(std::optional<hsize_t> frame = {}) {
    if (volume(shape_) == 0 || lies_elsewhere_) return true;
    if (!chunk_.empty()) return has_chunks(frame) || (frame && has_largest_frame());
    hsize_t file_bytes = 0;
    H5Fget_filesize(Handle(H5Iget_file_id(dataset_.id()), failure).id(), &file_bytes);
    return H5Dget_storage_size(dataset_.id()) > 0 &&
           volume(shape_) <= static_cast<double>(file_bytes);
  }

  /// Throws `InvalidInput` unless it does.
  void check(std::optional<hsize_t> frame = {}) {
    if (holds(frame)) return;
    throw InvalidInput(message(dataset_.path(), " has the shape ", to_string(shape_), " but ",
                               frame ? message("frame ", *frame, ' ') : "",
                               "was never written in full"));
  }

  /// 1 if the dataset has no chunks.
  [[nodiscard]] hsize_t frames_in_chunk() const { return chunk_.empty() ? 1 : chunk_.front(); }

  /// So many frames are held, or missing, together.
  [[nodiscard]] hsize_t frames_together() const {
    return chunk_.empty() ? shape_.front() : chunk_.front();
  }

 private:
  static constexpr char const* failure = "cannot read how a dataset is stored";

  static double volume(Shape const& shape, std::size_t first_axis = 0) {
    double product = 1;
    for (auto axis = first_axis; axis < shape.size(); ++axis)
      product *= static_cast<double>(shape[axis]);
    return product;
  }

  /// It stops at the first chunk that is not there.
  [[nodiscard]] bool has_chunks(std::optional<hsize_t> frame) const {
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
  [[nodiscard]] bool has_largest_frame() {
    if (!has_largest_frame_) {
      hsize_t chunks = 0;
      Handle const space(H5Dget_space(dataset_.id()), failure);
      has_largest_frame_ = shape_.size() > 1 && dataset_.fill_value() &&
                           H5Dget_num_chunks(dataset_.id(), space.id(), &chunks) >= 0 &&
                           static_cast<double>(chunks) * volume(chunk_, 1) >= volume(shape_, 1);
    }
    return *has_largest_frame_;
  }

  Node const& dataset_;
  Shape shape_;
  Shape chunk_;
  bool lies_elsewhere_ = false;
  /// Counting the chunks takes as long as there are frames, and so is done once.
  std::optional<bool> has_largest_frame_;
};

}  // namespace plesio::detail::io::hdf5
