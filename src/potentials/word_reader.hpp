#pragma once

#include <functional>
#include <istream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <plesio/potentials/files.hpp>

#include "io/file_buffer.hpp"
#include "io/files.hpp"
#include "io/text.hpp"

namespace plesio::detail::io {

/// Reads a potential file, whose records may go on over several lines. `#` starts a comment.
class WordReader : public LineReader {
 public:
  /// Calls `read(reader)` at the first line, and gives `file` its path and units.
  static void open(std::string const& path, plesio::potentials::PotentialFile& file,
                   std::function<void(WordReader&)> const& read) {
    file.path = path;
    read_named(path, [&] {
      FileBuffer buffer(path);
      std::istream in(&buffer);
      WordReader reader(in);
      reader.advance();
      auto const title = split(reader.line());
      for (std::size_t n = 0; n + 1 < title.size(); ++n) {
        if (title[n] == "UNITS:") file.units = title[n + 1];
      }
      read(reader);
    });
  }

  /// Makes the present line the first of the next record.
  void take_line() { is_taken_ = false; }

  /// The words of the next lines, until they are at least so many. There are none at the file's
  /// end.
  std::vector<std::string> record(std::size_t least, char const* name) {
    std::vector<std::string> words;
    while (words.size() < least) {
      if (!next_line()) break;
      for (std::string_view const word : words_of_line()) words.emplace_back(word);
    }
    if (!words.empty() && words.size() < least) refuse("the file ends within ", name);
    return words;
  }

  /// So many numbers, which start a line. As in LAMMPS, the rest of their last line is ignored.
  std::vector<double> numbers(std::size_t count, char const* name) {
    std::vector<double> values;
    while (values.size() < count) {
      if (!next_line())
        refuse("the file ends after ", values.size(), " of the ", count, " values of ", name);
      for (std::string_view const word : words_of_line()) {
        if (values.size() < count) values.push_back(finite(word));
      }
    }
    return values;
  }

 private:
  using LineReader::LineReader;

  bool next_line() { return !std::exchange(is_taken_, true) || advance(); }
  [[nodiscard]] std::vector<std::string_view> words_of_line() const {
    return split(line().substr(0, line().find('#')));
  }

  bool is_taken_ = true;
};

}  // namespace plesio::detail::io
