#pragma once

// Each reader throws InvalidInput with the line in the file; the caller adds the file's name.

#include <istream>
#include <memory>
#include <optional>
#include <string>

#include <plesio/detail/no_copy.hpp>
#include <plesio/error.hpp>
#include <plesio/io/snapshot.hpp>

namespace plesio::detail::io {

using plesio::io::Selection;
using plesio::io::Snapshot;

/// The frames of a text file, one after the other.
class TextFrames : NoCopy {
 public:
  virtual ~TextFrames() = default;

  /// Whether anything follows, even if it cannot be read.
  [[nodiscard]] bool has_frame() const { return fault_ || has_more(); }

  /// Moves past a frame. Of one that is not `wanted`, only the species are numbered.
  Snapshot next(bool wanted) {
    if (fault_) throw InvalidInput(*fault_);
    return read(wanted);
  }

 protected:
  /// Keeps what is wrong after a whole frame until the next one is asked for.
  void put_off(InvalidInput const& fault) { fault_ = fault.what(); }

 private:
  [[nodiscard]] virtual bool has_more() const = 0;
  virtual Snapshot read(bool wanted) = 0;

  std::optional<std::string> fault_;
};

std::unique_ptr<TextFrames> open_xyz(std::istream& in, Selection const& selection);
std::unique_ptr<TextFrames> open_lammps_data(std::istream& in, Selection const& selection);
std::unique_ptr<TextFrames> open_lammps_dump(std::istream& in, Selection const& selection);

/// Calls the one of these that suits the contents of `in`.
std::unique_ptr<TextFrames> open_text(std::istream& in, Selection const& selection);

/// Orders the particles by id, if they have ids, and refuses an id that two of them have. If all
/// are 0, as after LAMMPS's `atom_modify id no`, there are none. `line_numbers` says where each was
/// read. Velocities and masses must not be there yet.
void sort_by_id(Snapshot& snapshot, std::vector<std::int64_t> const& line_numbers);

/// LAMMPS writes a system in two dimensions like a flat one that is periodic along z. This refuses
/// such a frame if the difference matters, until the `selection` tells which it is. Its box starts
/// at `origin`.
void check_dimension(Snapshot const& frame, Vector const& origin, Selection const& selection);

}  // namespace plesio::detail::io
