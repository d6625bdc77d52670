#pragma once

// Each reader throws InvalidInput with the line in the file; the caller adds the file's name.

#include <istream>
#include <memory>

#include <plesio/io/snapshot.hpp>

namespace plesio::detail::io {

using plesio::io::Selection;
using plesio::io::Snapshot;

/// The frames of a text file, one after the other.
class TextFrames {
 public:
  TextFrames() = default;
  TextFrames(TextFrames const&) = delete;
  TextFrames& operator=(TextFrames const&) = delete;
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

}  // namespace plesio::detail::io
