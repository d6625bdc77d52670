#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/hdf5_storage.hpp"

namespace plesio::detail::io {

/// An H5MD element: a plain dataset, or a group whose `value` has a frame axis in front.
class Element {
 public:
  /// With `reads_ahead`, it keeps all the frames that share their chunks with the one last read.
  /// HDF5 would otherwise unpack those chunks again for each frame.
  Element(hdf5::Node const& parent, std::string const& name, bool reads_ahead);

  [[nodiscard]] hdf5::Node const& data() const { return data_; }
  [[nodiscard]] bool varies() const { return varies_; }
  [[nodiscard]] hsize_t frames() const { return frames_; }
  /// The shape of one frame.
  [[nodiscard]] hdf5::Shape const& shape() const { return shape_; }

  [[noreturn]] void refuse_shape(std::string const& expected) const;

  /// The step of the simulation at one of the element's frames, if the file says it.
  [[nodiscard]] std::optional<double> step(hsize_t frame);

  /// Whether the steps of `frame` and the one before it rise. The first has the second in its
  /// place.
  [[nodiscard]] bool step_rises(hsize_t frame);

  /// The element's last frame that is not later than `step`.
  [[nodiscard]] std::optional<hsize_t> frame_at(double step);

  /// The values in one of its frames. `rows` must be the same in each call.
  [[nodiscard]] std::vector<double> read(hsize_t frame, std::optional<RowRange> rows);

  /// The same for any rows of a frame that has been read.
  [[nodiscard]] std::vector<double> read_again(hsize_t frame, RowRange rows) const;

 private:
  [[nodiscard]] hsize_t frame_size(std::optional<RowRange> rows) const;
  void read_steps();

  hdf5::Node node_;
  bool varies_;
  hdf5::Node data_;
  hdf5::Shape shape_;
  hdf5::Storage storage_;
  hsize_t frames_ = 1;
  bool reads_ahead_;

  RowRange kept_frames_{};
  std::vector<double> kept_;

  bool has_read_steps_ = false;
  std::vector<double> steps_;
  /// Steps may also be given by the first and a fixed interval.
  double first_step_ = 0;
  std::optional<double> interval_;
};

}  // namespace plesio::detail::io
