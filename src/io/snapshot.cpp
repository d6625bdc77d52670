#include <filesystem>
#include <fstream>

#include <plesio/error.hpp>
#include <plesio/io/snapshot.hpp>

#include "base/message.hpp"
#include "io/files.hpp"
#include "io/h5md_reader.hpp"
#include "io/slice.hpp"
#include "io/text_frames.hpp"

namespace plesio::io {
namespace {

using detail::message;

/// A damaged file with such a name should get HDF5's error rather than a text reader's.
bool is_hdf5(std::string const& path) {
  auto const extension = std::filesystem::path(path).extension();
  return extension == ".h5" || extension == ".h5md" || extension == ".hdf5" ||
         detail::io::hdf5::is_hdf5(path);
}

void check_slice(Slice const& slice) {
  if (slice.part >= 0 && slice.part < slice.parts) return;
  throw InvalidInput(
      message("there is no slice ", slice.part, " of ", slice.parts, ", counted from 0"));
}

Snapshot slice_of(Snapshot frame, Slice const& slice) {
  auto const rows = detail::io::rows_in(slice, frame.positions.size());
  auto const keep = [&](auto& values) {
    if (values.empty()) return;
    values.resize(rows.first + rows.count);
    values.erase(values.begin(), values.begin() + rows.first);
  };
  keep(frame.positions);
  keep(frame.types);
  keep(frame.ids);
  keep(frame.molecules);
  keep(frame.velocities);
  keep(frame.masses);
  return frame;
}

/// A text file in any of the formats.
class TextFile {
 public:
  TextFile(std::string const& path, std::string const& group)
      : in_(path, std::ios::binary), size_(static_cast<double>(std::filesystem::file_size(path))) {
    if (!group.empty()) throw InvalidInput("a group was selected, but only H5MD files have groups");
    frames_ = detail::io::open_text(in_);
  }

  Snapshot read(std::int64_t frame) {
    std::int64_t n = 0;
    for (; n < frame && frames_->has_frame(); ++n) frames_->skip();
    if (frames_->has_frame()) return frames_->read();
    throw InvalidInput(
        message("there is no frame ", frame, ": the file has ", n, ", counted from 0"));
  }

  void for_each(Slice const& slice, std::function<void(Snapshot const&, double)> const& visit) {
    do {
      auto const snapshot = slice_of(read(0), slice);
      visit(snapshot, frames_->has_frame() ? static_cast<double>(in_.tellg()) / size_ : 1);
    } while (frames_->has_frame());
  }

 private:
  std::ifstream in_;
  double size_;
  std::unique_ptr<detail::io::TextFrames> frames_;
};

}  // namespace

Snapshot read_snapshot(std::string const& path, Selection const& selection) {
  return read_slice(path, {}, selection);
}

void for_each_frame(std::string const& path, std::string const& group,
                    std::function<void(Snapshot const&, double)> const& visit) {
  for_each_slice(path, {}, group, visit);
}

Snapshot read_slice(std::string const& path, Slice const& slice, Selection const& selection) {
  check_slice(slice);
  Snapshot snapshot;
  detail::io::read_named(path, [&] {
    if (selection.frame < 0) throw InvalidInput(message("frame ", selection.frame, " is negative"));
    if (is_hdf5(path)) {
      detail::io::hdf5::read_file(path, [&](auto const& root) {
        snapshot = detail::io::read_h5md(root, selection, slice);
      });
    } else {
      snapshot = slice_of(TextFile(path, selection.group).read(selection.frame), slice);
    }
  });
  return snapshot;
}

void for_each_slice(std::string const& path, Slice const& slice, std::string const& group,
                    std::function<void(Snapshot const&, double)> const& visit) {
  check_slice(slice);
  detail::io::read_named(path, [&] {
    if (!is_hdf5(path)) {
      TextFile(path, group).for_each(slice, visit);
      return;
    }
    detail::io::hdf5::read_file(path, [&](auto const& root) {
      auto const frames = detail::io::count_h5md_frames(root, group);
      for (std::int64_t n = 0; n < frames; ++n) {
        visit(detail::io::read_h5md(root, {n, group}, slice),
              static_cast<double>(n + 1) / static_cast<double>(frames));
      }
    });
  });
}

}  // namespace plesio::io
