#pragma once

// Each reader throws InvalidInput with the place in the file; the caller adds the file's name.

#include <cstdint>
#include <istream>
#include <memory>

#include <plesio/io/snapshot.hpp>

#include "io/hdf5.hpp"

namespace plesio::detail {

io::Snapshot read_h5md(hdf5::Node const& root, io::Selection const& selection);
std::int64_t count_h5md_frames(hdf5::Node const& root, std::string const& group);

/// The frames of a text file, one after the other.
class TextFrames {
 public:
  TextFrames() = default;
  TextFrames(TextFrames const&) = delete;
  TextFrames& operator=(TextFrames const&) = delete;
  virtual ~TextFrames() = default;

  virtual bool has_frame() = 0;

  // Each of these moves past a frame.
  virtual io::Snapshot read() = 0;
  virtual void skip() { read(); }
};

std::unique_ptr<TextFrames> open_xyz(std::istream& in);
std::unique_ptr<TextFrames> open_lammps_data(std::istream& in);
std::unique_ptr<TextFrames> open_lammps_dump(std::istream& in);

}  // namespace plesio::detail
