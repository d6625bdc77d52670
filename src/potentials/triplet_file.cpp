// Reads the parameters of three-body potentials, and finds elements in any file.

#include <algorithm>

#include "potentials/word_reader.hpp"

namespace plesio::potentials {
namespace {

using plesio::detail::message;
using plesio::detail::io::WordReader;

void read_entries(std::string const& path, std::size_t columns, TripletFile& file) {
  WordReader::open(path, file, [&](WordReader& in) {
    in.take_line();
    for (std::vector<std::string> words; !(words = in.record(3 + columns, "an entry")).empty();) {
      if (words.size() > 3 + columns)
        in.refuse("an entry has three elements and ", columns, " numbers, but this has ",
                  words.size(), " words");
      std::vector<double> numbers(columns);
      for (std::size_t n = 0; n < columns; ++n) numbers[n] = in.finite(words[3 + n]);
      file.entries.insert({{words[0], words[1], words[2]}, numbers});
      for (int n = 0; n < 3; ++n) {
        if (std::count(file.elements.begin(), file.elements.end(), words[n]) == 0)
          file.elements.push_back(words[n]);
      }
    }
    if (file.entries.empty()) in.refuse("the file has no entries");
  });
}

}  // namespace

StillingerWeberFile read_stillinger_weber(std::string const& path) {
  StillingerWeberFile file;
  read_entries(path, 11, file);
  return file;
}

TersoffFile read_tersoff(std::string const& path) {
  TersoffFile file;
  read_entries(path, 14, file);
  return file;
}

detail::UsedElements detail::used_elements(PotentialFile const& file, Elements const& elements) {
  if (elements.empty()) throw InvalidInput("a potential needs the element of at least one type");
  check_type(elements.begin()->first);
  check_type(elements.rbegin()->first);
  UsedElements used{std::vector<int>(elements.rbegin()->first + 1, -1), {}};
  for (auto const& [type, name] : elements) {
    auto const found = std::find(file.elements.begin(), file.elements.end(), name);
    if (found == file.elements.end()) {
      std::string known;
      for (std::string const& each : file.elements) known += ' ' + each;
      throw InvalidInput(
          message(file.path, " lacks the element ", name, " of type ", type, ": it has", known));
    }
    auto const place = static_cast<int>(found - file.elements.begin());
    used.of_type[type] = static_cast<int>(std::find(used.places.begin(), used.places.end(), place) -
                                          used.places.begin());
    if (used.of_type[type] == used.size()) used.places.push_back(place);
  }
  return used;
}

void detail::check_type(int type) {
  constexpr int most = 1 << 20;
  if (type < 0 || type > most)
    throw InvalidInput(message("a type must be from 0 to ", most, ", but is ", type));
}

std::vector<std::vector<double>> detail::entries_of(
    TripletFile const& file, UsedElements const& used,
    char const* (*fault_of)(std::vector<double> const&, bool)) {
  std::vector<std::vector<double>> all;
  for (int const i : used.places) {
    for (int const j : used.places) {
      for (int const k : used.places) {
        std::array<std::string, 3> const key{file.elements[i], file.elements[j], file.elements[k]};
        std::size_t const count = file.entries.count(key);
        char const* fault = count == 0 ? "is missing" : "is there twice";
        if (count == 1) fault = fault_of(all.emplace_back(file.entries.find(key)->second), j == k);
        if (fault != nullptr)
          throw InvalidInput(
              message(file.path, ": the entry for ", key[0], ' ', key[1], ' ', key[2], ' ', fault));
      }
    }
  }
  return all;
}

}  // namespace plesio::potentials
