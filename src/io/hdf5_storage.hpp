#pragma once

#include <optional>

#include "io/hdf5.hpp"

namespace plesio::detail::io::hdf5 {

/// Which values of a dataset the file really holds. HDF5 would make up missing ones, for a shape of
/// any size, so ask before allocating. A *frame* is one index of the first dimension.
class Storage {
 public:
  /// `dataset` must outlive this.
  explicit Storage(Node const& dataset);

  /// Whether the file holds a frame, or the whole dataset. If the writer chose a fill value, frames
  /// may be padded with that.
  [[nodiscard]] bool holds(std::optional<hsize_t> frame = {});

  /// Throws `InvalidInput` unless it does.
  void check(std::optional<hsize_t> frame = {});

  /// 1 if the dataset has no chunks.
  [[nodiscard]] hsize_t frames_in_chunk() const { return chunk_.empty() ? 1 : chunk_.front(); }

  /// So many frames are held, or missing, together.
  [[nodiscard]] hsize_t frames_together() const {
    return chunk_.empty() ? shape_.front() : chunk_.front();
  }

 private:
  [[nodiscard]] bool has_chunks(std::optional<hsize_t> frame) const;
  [[nodiscard]] bool has_largest_frame();

  Node const& dataset_;
  Shape shape_;
  Shape chunk_;
  bool lies_elsewhere_ = false;
  /// Counting the chunks takes as long as there are frames, and so is done once.
  std::optional<bool> has_largest_frame_;
};

}  // namespace plesio::detail::io::hdf5
