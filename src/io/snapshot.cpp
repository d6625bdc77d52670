#include <filesystem>
#include <istream>

#include <plesio/error.hpp>
#include <plesio/io/snapshot.hpp>

#include "base/message.hpp"
#include "io/file_buffer.hpp"
#include "io/files.hpp"
#include "io/hdf5.hpp"
#include "io/selection.hpp"
#include "io/text_frames.hpp"

namespace plesio::io {
namespace {

using detail::message;
using detail::io::Visit;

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
  keep(frame.radii);
  return frame;
}

void read_text(std::string const& path, Selection const& selection, Slice const& slice,
               bool to_the_end, Visit const& visit) {
  if (!selection.group.empty()) {
    throw InvalidInput("a group was selected, but only H5MD files have groups");
  }
  detail::io::FileBuffer buffer(path);
  std::istream in(&buffer);
  auto const frames = detail::io::open_text(in, selection);
  std::int64_t n = 0;
  for (; n < selection.frame && frames->has_frame(); ++n) frames->next(false);
  if (!frames->has_frame()) detail::io::refuse_frame(selection.frame, n);
  do {
    Snapshot snapshot = slice_of(frames->next(true), slice);
    visit(std::move(snapshot), frames->has_frame() ? buffer.fraction_read() : 1);
  } while (to_the_end && frames->has_frame());
}

/// Visits the selected frame, and perhaps those after it.
void read_any(std::string const& path, Selection const& selection, Slice const& slice,
              bool to_the_end, Visit const& visit) {
  check_slice(slice);
  detail::io::read_named(path, [&] {
    if (selection.frame < 0) throw InvalidInput(message("frame ", selection.frame, " is negative"));
    (is_hdf5(path) ? detail::io::read_h5md : read_text)(path, selection, slice, to_the_end, visit);
  });
}

}  // namespace

Snapshot read_snapshot(std::string const& path, Selection const& selection) {
  return read_slice(path, {}, selection);
}

void for_each_frame(std::string const& path, std::string const& group,
                    std::function<void(Snapshot const&, double)> const& visit) {
  read_frames(path, {0, group}, {}, visit);
}

Snapshot read_slice(std::string const& path, Slice const& slice, Selection const& selection) {
  Snapshot snapshot;
  read_any(path, selection, slice, false,
           [&](Snapshot&& frame, double /*done*/) { snapshot = std::move(frame); });
  return snapshot;
}

void for_each_slice(std::string const& path, Slice const& slice, std::string const& group,
                    std::function<void(Snapshot const&, double)> const& visit) {
  read_frames(path, {0, group}, slice, visit);
}

void read_frames(std::string const& path, Selection const& selection, Slice const& slice,
                 std::function<void(Snapshot const&, double)> const& visit) {
  read_any(path, selection, slice, true, visit);
}

}  // namespace plesio::io
