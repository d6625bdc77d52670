#pragma once

// Each reader throws InvalidInput with the line in the file; the caller adds the file's name.

#include <istream>
#include <memory>

#include <plesio/detail/no_copy.hpp>
#include <plesio/io/snapshot.hpp>

namespace plesio::detail::io {

using plesio::io::Selection;
using plesio::io::Snapshot;

/// The frames of a text file, one after the other.
class TextFrames : NoCopy {
 public:
  virtual ~TextFrames() = default;

  virtual bool has_frame() = 0;

  // Each of these moves past a frame.
  virtual Snapshot read() = 0;
  virtual void skip() { read(); }
};

std::unique_ptr<TextFrames> open_xyz(std::istream& in, Selection const& selection);
std::unique_ptr<TextFrames> open_lammps_data(std::istream& in, Selection const& selection);
std::unique_ptr<TextFrames> open_lammps_dump(std::istream& in, Selection const& selection);

/// Calls the one of these that suits the contents of `in`.
std::unique_ptr<TextFrames> open_text(std::istream& in, Selection const& selection);

/// Orders the particles by id, if they have ids, and refuses an id that two of them have.
/// `line_numbers` says where each was read. Velocities and masses must not be there yet.
void sort_by_id(Snapshot& snapshot, std::vector<std::int64_t> const& line_numbers);

}  // namespace plesio::detail::io
