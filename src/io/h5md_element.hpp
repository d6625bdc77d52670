#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <plesio/error.hpp>

#include "base/message.hpp"
#include "io/hdf5.hpp"
#include "io/hdf5_storage.hpp"

namespace plesio::detail::io {

/// An H5MD element: a plain dataset, or a group whose `value` has a frame axis in front.
class Element {
 public:
  /// With `reads_ahead`, it keeps all the frames that share their chunks with the one last read.
  /// HDF5 would otherwise unpack those chunks again for each frame.
  Element(hdf5::Node const& parent, std::string const& name, bool reads_ahead)
      : node_(parent.child(name)),
        varies_(node_.is_group()),
        data_(varies_ ? node_.child("value") : parent.child(name)),
        shape_(data_.shape()),
        storage_(data_),
        reads_ahead_(reads_ahead) {
    if (!varies_) return;
    if (shape_.empty()) refuse_shape("...");
    frames_ = shape_.front();
    shape_.erase(shape_.begin());
  }

  [[nodiscard]] hdf5::Node const& data() const { return data_; }
  [[nodiscard]] bool varies() const { return varies_; }
  [[nodiscard]] hsize_t frames() const { return frames_; }
  /// The shape of one frame.
  [[nodiscard]] hdf5::Shape const& shape() const { return shape_; }

  [[noreturn]] void refuse_shape(std::string const& expected) const {
    throw InvalidInput(message(data_.path(), " has the wrong shape ",
                               hdf5::to_string(data_.shape()), ": expected ",
                               varies_ ? "[frames, " : "[", expected, ']'));
  }

  /// The step of the simulation at one of the element's frames, if the file says it.
  [[nodiscard]] std::optional<double> step(hsize_t frame) {
    read_steps();
    if (interval_) return first_step_ + *interval_ * static_cast<double>(frame);
    return frame < steps_.size() ? std::optional(steps_[frame]) : std::nullopt;
  }

  /// Whether the steps of `frame` and the one before it rise. The first has the second in its
  /// place.
  [[nodiscard]] bool step_rises(hsize_t frame) {
    read_steps();
    if (frames_ == 1) return true;
    hsize_t const later = std::max<hsize_t>(frame, 1);
    return later < steps_.size() && steps_[later] > steps_[later - 1];
  }

  /// The element's last frame that is not later than `step`.
  [[nodiscard]] std::optional<hsize_t> frame_at(double step) {
    // Frames that were never written come last, and have steps that do not rise.
    hsize_t low = 0;
    for (hsize_t high = frames_; low < high;) {
      hsize_t const middle = low + (high - low) / 2;
      auto const own = this->step(middle);
      if (own && *own <= step && (middle == 0 || own > this->step(middle - 1))) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low > 0 ? std::optional(low - 1) : std::nullopt;
  }

  /// The values in one of its frames. `rows` must be the same in each call.
  [[nodiscard]] std::vector<double> read(hsize_t frame, std::optional<RowRange> rows) {
    hsize_t const size = frame_size(rows);
    if (frame < kept_frames_.first || frame >= kept_frames_.first + kept_frames_.count) {
      kept_frames_ = {};
      storage_.check(varies_ ? std::optional(frame) : std::nullopt);
      hsize_t const together = varies_ && reads_ahead_ ? storage_.frames_in_chunk() : 1;
      RowRange const frames{frame, std::min(together - frame % together, frames_ - frame)};
      kept_.resize(frames.count * size);
      varies_ ? data_.read(kept_.data(), frames, rows) : data_.read(kept_.data(), rows);
      if (!reads_ahead_) return std::move(kept_);
      kept_frames_ = frames;
    }
    double const* const first = kept_.data() + (frame - kept_frames_.first) * size;
    return {first, first + size};
  }

  /// The same for any rows of a frame that has been read.
  [[nodiscard]] std::vector<double> read_again(hsize_t frame, RowRange rows) const {
    std::vector<double> values(frame_size(rows));
    data_.read(values.data(), RowRange{frame, 1}, rows);
    return values;
  }

 private:
  [[nodiscard]] hsize_t frame_size(std::optional<RowRange> rows) const {
    hdf5::Shape shape = shape_;
    if (rows) shape.front() = rows->count;
    return std::accumulate(shape.begin(), shape.end(), hsize_t{1}, std::multiplies<>());
  }

  /// Steps that cannot be read are as good as none.
  void read_steps() {
    if (std::exchange(has_read_steps_, true) || !node_.has("step")) return;
    try {
      hdf5::Node const steps = node_.child("step");
      auto const shape = steps.shape();
      if (shape.empty()) {
        double interval = 0;
        steps.read(&interval);
        first_step_ = steps.has_attribute("offset") ? steps.number("offset") : 0;
        interval_ = interval;
      } else if (shape.size() == 1) {
        hdf5::Storage storage(steps);
        hsize_t count = 0;
        while (count < shape[0] && storage.holds(count)) count += storage.frames_together();
        std::vector<double> values(std::min(count, shape[0]));
        steps.read(values.data(), RowRange{0, values.size()});
        steps_ = std::move(values);
      }
    } catch (InvalidInput const&) {
      steps_.clear();
    }
  }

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
