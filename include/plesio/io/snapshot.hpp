#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <plesio/box.hpp>

namespace plesio::io {

/// One frame of a trajectory.
struct Snapshot {
  std::vector<Vector> positions;
  Box box;
  /// The unit of length that the file names; empty if it names none.
  std::string unit;

  // Each of the rest is empty if the file lacks it. The initializers let braces leave them out.
  // NOLINTBEGIN(readability-redundant-member-init)
  std::vector<int> types{};
  std::vector<std::int64_t> ids{};
  std::vector<std::int64_t> molecules{};
  std::vector<Vector> velocities{};
  std::vector<double> masses{};
  /// Pairs of ids.
  std::vector<std::array<std::int64_t, 2>> bonds{};
  std::vector<double> radii{};
  /// The name of each type that has one, among those of this frame and the frames before it.
  std::map<int, std::string> species{};
  /// The style that a LAMMPS data file was read in. If two fit, as in "molecular or charge", the
  /// snapshot has only what they agree on.
  std::string atom_style{};
  // NOLINTEND(readability-redundant-member-init)
};

/// Which part of a file to read, and what the file itself may not say.
struct Selection {
  /// Counted from 0.
  std::int64_t frame = 0;
  /// The group under `/particles` of an H5MD file, or its whole path. Needed only if several have
  /// positions.
  std::string group;

  // NOLINTBEGIN(readability-redundant-member-init)
  /// For a LAMMPS data file: the words of its `atom_style` command, such as "hybrid sphere bond".
  std::string atom_style{};
  /// The periodic axes, in place of those that the file has.
  std::optional<Triple<bool>> periodic{};
  /// The longest cutoff that the frames are for. A LAMMPS file that may be in two dimensions needs
  /// `periodic` only if this reaches its images along z. By default it does if its box is thin.
  std::optional<double> cutoff{};
  // NOLINTEND(readability-redundant-member-init)
};

/// One of so many nearly equal runs of a frame's particles, such as a rank's.
struct Slice {
  int part = 0;
  int parts = 1;
};

/// Reads H5MD, extended XYZ, or a LAMMPS data file or text dump, told apart by their contents. Text
/// may be compressed by gzip or zstd. Throws `InvalidInput`, naming the file, the place in it and
/// the cause, if it is missing, malformed or lacks the selection.
[[nodiscard]] Snapshot read_snapshot(std::string const& path, Selection const& selection = {});

/// Calls `visit(snapshot, done)` for each frame in turn, where `done` is the fraction of the file
/// that has been read. `group` is as in `Selection`.
void for_each_frame(std::string const& path, std::string const& group,
                    std::function<void(Snapshot const&, double)> const& visit);

/// These give only a slice of the particles, with the whole box and all bonds. The slices of a
/// frame follow each other. Of H5MD only the slice is read, and a text file is parsed whole.
[[nodiscard]] Snapshot read_slice(std::string const& path, Slice const& slice,
                                  Selection const& selection = {});
void for_each_slice(std::string const& path, Slice const& slice, std::string const& group,
                    std::function<void(Snapshot const&, double)> const& visit);

/// Like `for_each_slice`, from the frame of `selection` on and with all its settings.
void read_frames(std::string const& path, Selection const& selection, Slice const& slice,
                 std::function<void(Snapshot const&, double)> const& visit);

/// Writes the positions, types and boxes of `frames` as H5MD. They may differ in size and box, but
/// not in periodicity or unit. The file appears whole or not at all. Throws `Error` if it cannot be
/// written.
void write_h5md(std::string const& path, std::vector<Snapshot> const& frames);

}  // namespace plesio::io
