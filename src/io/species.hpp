#pragma once

// One numbering of the species of a whole text file.

#include <algorithm>
#include <climits>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <plesio/io/snapshot.hpp>

#include "io/text.hpp"

namespace plesio::detail::io {

/// The symbol of the element with an atomic number, or nothing.
inline std::string_view element_symbol(std::int64_t number) {
  static auto const symbols = split(
      "H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se "
      "Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb "
      "Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm "
      "Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og");
  bool const exists = number >= 1 && number <= static_cast<std::int64_t>(symbols.size());
  return exists ? symbols[number - 1] : std::string_view();
}

/// If the first frame gives whole numbers as types, they stand for themselves. Otherwise its words
/// are numbered from 1 in alphabetical order, and so are the new ones of each later frame, after
/// those. A frame's types therefore never depend on the frames after it.
class Species {
 public:
  /// Takes a particle of the present frame, with its `name` if the file has one besides the `type`.
  void add(std::string_view type, std::string_view name = {}) {
    auto word = words_.find(type);
    if (word == words_.end()) word = words_.emplace(type, Word{std::string(name)}).first;
    names_clash_ |= word->second.name != name;
    particles_.push_back(&word->second);
  }

  /// Sets the frame's `types` and `species`.
  void end_frame(plesio::io::Snapshot& frame) {
    if (types_ == Types::unknown && !words_.empty()) {
      auto const is_number = [](auto const& entry) { return number_in(entry.first) >= 0; };
      types_ = std::all_of(words_.begin(), words_.end(), is_number) ? Types::numbers : Types::names;
    }
    for (auto& [text, word] : words_) {
      word.type = type_of(text);
      name(word.type, types_ == Types::names ? text : word.name);
    }
    frame.types.reserve(particles_.size());
    for (Word const* const word : particles_) frame.types.push_back(word->type);
    if (!names_clash_ || types_ == Types::names) frame.species = names_;
    particles_.clear();
    words_.clear();
  }

 private:
  /// One word for a type, in the present frame.
  struct Word {
    std::string name;
    int type = -1;
  };

  static int number_in(std::string_view word) {
    auto const number = parse_whole(word).value_or(-1);
    return number >= 0 && number <= INT_MAX ? static_cast<int>(number) : -1;
  }

  enum class Types : std::uint8_t { unknown, numbers, names };

  int type_of(std::string const& word) {
    if (types_ == Types::numbers) return number_in(word);
    return numbers_.try_emplace(word, static_cast<int>(numbers_.size()) + 1).first->second;
  }

  void name(int type, std::string const& name) {
    if (type < 0 || name.empty()) return;
    names_clash_ |= names_.try_emplace(type, name).first->second != name;
  }

  std::map<std::string, Word, std::less<>> words_;
  std::vector<Word const*> particles_;

  Types types_ = Types::unknown;
  std::map<std::string, int> numbers_;
  std::map<int, std::string> names_;
  /// Whether some type has two names, so that a name cannot stand for types.
  bool names_clash_ = false;
};

}  // namespace plesio::detail::io
