#include <algorithm>
#include <limits>
#include <numeric>

#include <plesio/error.hpp>
#include <plesio/io/snapshot.hpp>
#include <plesio/version.hpp>

#include "base/message.hpp"
#include "io/hdf5.hpp"

namespace plesio::io {
namespace {

using detail::io::hdf5::Node;

void check_alike(std::vector<Snapshot> const& frames) {
  if (frames.empty()) throw InvalidInput("an H5MD file needs at least one frame");
  for (std::size_t n = 1; n < frames.size(); ++n) {
    bool alike = frames[n].unit == frames[0].unit;
    for (int a = 0; a < 3; ++a) {
      alike = alike && frames[n].box.is_periodic(a) == frames[0].box.is_periodic(a);
    }
    if (!alike) {
      throw InvalidInput(
          detail::message("frame ", n, " differs from frame 0 in periodicity or unit, which H5MD ",
                          "stores once for all frames"));
    }
  }
}

void write_header(Node const& root) {
  Node const h5md = root.add_group("h5md");
  int const version[] = {1, 1};
  h5md.set_numbers("version", {2}, version);
  h5md.add_group("author").set_fixed_strings("name", {"N/A"});
  Node const creator = h5md.add_group("creator");
  creator.set_fixed_strings("name", {"Plesio"});
  creator.set_fixed_strings("version", {PLESIO_VERSION_STRING});
}

class TrajectoryWriter {
 public:
  TrajectoryWriter(Node const& root, std::vector<Snapshot> const& frames)
      : frames_(frames), group_(root.add_group("particles").add_group("all")) {
    for (auto const& frame : frames) rows_ = std::max(rows_, frame.positions.size());
  }

  void write_positions() const {
    double const nan = std::numeric_limits<double>::quiet_NaN();
    std::vector<Vector> values;
    values.reserve(frames_.size() * rows_);
    for (auto const& frame : frames_) {
      values.insert(values.end(), frame.positions.begin(), frame.positions.end());
      values.insert(values.end(), rows_ - frame.positions.size(), {nan, nan, nan});
    }
    Node const position = group_.add_group("position");
    std::vector<std::int64_t> steps(frames_.size());
    std::iota(steps.begin(), steps.end(), 0);
    position.add_dataset("step", {steps.size()}, steps.data());
    std::vector<double> const times(steps.begin(), steps.end());
    Node const time = position.add_dataset("time", {times.size()}, times.data());
    // MDAnalysis takes a unit of length only together with one of time.
    if (!frames_[0].unit.empty()) time.set_strings("unit", {"ps"});
    write_lengths(position, rows_, values);
  }

  void write_box() const {
    Node const box = group_.add_group("box");
    box.set_number("dimension", 3);
    std::vector<std::string> boundary(3);
    for (int a = 0; a < 3; ++a) boundary[a] = frames_[0].box.is_periodic(a) ? "periodic" : "none";
    box.set_fixed_strings("boundary", boundary);
    std::vector<Vector> values;
    for (auto const& frame : frames_) {
      for (int a = 0; a < 3; ++a) values.push_back(frame.box.vector(a));
    }
    write_lengths(add_element(box, "edges"), 3, values);
    // ZnH5MD would take every fixed string for "periodic", but it prefers this element.
    std::vector<int> flags(3 * frames_.size());
    for (std::size_t n = 0; n < flags.size(); ++n) flags[n] = boundary[n % 3] == "periodic" ? 1 : 0;
    add_element(box, "pbc").add_dataset("value", {frames_.size(), 3}, flags.data());
  }

  /// ZnH5MD needs them, so a frame without types has zeros. It knows unused rows only by a NaN.
  void write_species() const {
    if (has_unused_rows()) {
      write_species(std::numeric_limits<double>::quiet_NaN());
      return;
    }
    write_species(0);
  }

  /// Marks the rows that a smaller frame leaves unused, if there are any.
  void write_ids() const {
    if (!has_unused_rows()) return;
    int const absent = -1;
    std::vector<int> ids(frames_.size() * rows_, absent);
    for (std::size_t n = 0; n < frames_.size(); ++n) {
      int* const first = &ids[n * rows_];
      std::iota(first, first + frames_[n].positions.size(), 0);
    }
    add_element(group_, "id").add_dataset("value", {frames_.size(), rows_}, ids.data(), &absent);
  }

 private:
  [[nodiscard]] bool has_unused_rows() const {
    return std::any_of(frames_.begin(), frames_.end(),
                       [&](Snapshot const& frame) { return frame.positions.size() < rows_; });
  }

  template <class Number>
  void write_species(Number unused) const {
    std::vector<Number> species(frames_.size() * rows_, unused);
    for (std::size_t n = 0; n < frames_.size(); ++n) {
      auto const& types = frames_[n].types;
      for (std::size_t i = 0; i < frames_[n].positions.size(); ++i) {
        species[n * rows_ + i] = i < types.size() ? types[i] : 0;
      }
    }
    add_element(group_, "species").add_dataset("value", {frames_.size(), rows_}, species.data());
  }

  /// A group that shares the positions' steps and times.
  [[nodiscard]] Node add_element(Node const& parent, std::string const& name) const {
    Node element = parent.add_group(name);
    for (char const* axis : {"step", "time"}) {
      element.add_link(axis, group_.child("position").child(axis));
    }
    return element;
  }

  void write_lengths(Node const& element, std::size_t rows,
                     std::vector<Vector> const& values) const {
    Node const value = element.add_dataset("value", {frames_.size(), rows, 3},
                                           reinterpret_cast<double const*>(values.data()));
    if (!frames_[0].unit.empty()) value.set_strings("unit", {frames_[0].unit});
  }

  std::vector<Snapshot> const& frames_;
  Node group_;
  std::size_t rows_ = 0;
};

}  // namespace

void write_h5md(std::string const& path, std::vector<Snapshot> const& frames) {
  check_alike(frames);
  detail::io::hdf5::write_file(path, [&](Node const& root) {
    write_header(root);
    TrajectoryWriter const writer(root, frames);
    writer.write_positions();
    writer.write_box();
    writer.write_species();
    writer.write_ids();
  });
}

}  // namespace plesio::io
