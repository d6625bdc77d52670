#pragma once

// One numbering of the species of a whole text file.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <plesio/io/snapshot.hpp>

namespace plesio::detail::io {

/// The symbol of the element with an atomic number, or nothing.
std::string_view element_symbol(std::int64_t number);

/// If the first frame gives whole numbers as types, they stand for themselves. Otherwise its words
/// are numbered from 1 in alphabetical order, and so are the new ones of each later frame, after
/// those. A frame's types therefore never depend on the frames after it.
class Species {
 public:
  /// Takes a particle of the present frame, with its `name` if the file has one besides the `type`.
  void add(std::string_view type, std::string_view name = {});

  /// Sets the frame's `types` and `species`.
  void end_frame(plesio::io::Snapshot& frame);

 private:
  /// One word for a type, in the present frame.
  struct Word {
    std::string name;
    int type = -1;
  };

  enum class Types : std::uint8_t { unknown, numbers, names };

  int type_of(std::string const& word);
  void name(int type, std::string const& name);

  std::map<std::string, Word, std::less<>> words_;
  std::vector<Word const*> particles_;

  Types types_ = Types::unknown;
  std::map<std::string, int> numbers_;
  std::map<int, std::string> names_;
  /// Whether some type has two names, so that a name cannot stand for types.
  bool names_clash_ = false;
};

}  // namespace plesio::detail::io
