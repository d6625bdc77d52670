#pragma once

// Reading text files as people save them.

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <plesio/box.hpp>
#include <plesio/error.hpp>

#include "base/message.hpp"
#include "io/selection.hpp"

namespace plesio::detail::io {

/// The file ends too soon, as that of a stopped run does. What came before is sound.
class CutOff : public InvalidInput {
 public:
  using InvalidInput::InvalidInput;
};

/// A line of a file by its number, which every refusal names.
class Line {
 public:
  explicit Line(std::int64_t number) : number_(number) {}

  [[nodiscard]] std::int64_t number() const { return number_; }

  /// `word` as a number, or as a whole one of at least `least`. They refuse anything else.
  [[nodiscard]] double real(std::string_view word) const;
  [[nodiscard]] double finite(std::string_view word) const;
  [[nodiscard]] std::int64_t integer(std::string_view word, char const* name,
                                     std::int64_t least = 0) const;
  /// Three finite numbers among `words`.
  [[nodiscard]] Vector vector(std::vector<std::string_view> const& words, std::size_t first) const;

  /// `selected_box`. It refuses vectors that make no box.
  [[nodiscard]] Box box(Triple<Vector> const& vectors, Triple<bool> const& periodic,
                        Selection const& selection) const;

  template <class... Parts>
  [[noreturn]] void refuse(Parts const&... parts) const {
    throw InvalidInput(message("line ", number_, ": ", parts...));
  }

 protected:
  void count_line() { ++number_; }

 private:
  std::int64_t number_;
};

/// Reads lines that end in LF, CRLF or CR, and skips a byte-order mark.
class LineReader : public Line {
 public:
  explicit LineReader(std::istream& in) : Line(0), in_(in) {}

  /// Moves to the next line; false at the end of the file. After a `CutOff`, the line is as far as
  /// it came.
  bool advance();

  /// Like `advance`, but passes over lines that are blank or start with `#`.
  bool advance_to_content();

  [[nodiscard]] std::string_view line() const { return line_; }
  /// False if the file ends right after the line's last character.
  [[nodiscard]] bool has_newline() const { return has_newline_; }

 private:
  std::istream& in_;
  std::string line_;
  bool has_newline_ = false;
};

inline constexpr std::string_view blanks = " \t";

/// The non-empty pieces of `text` between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = blanks);

/// The words of `line` before any that starts with `#`.
std::vector<std::string_view> words_before_comment(std::string_view line);

std::string lower_case(std::string_view text);

/// `text` in quotes, shortened and without control characters, for an error message.
std::string excerpt(std::string_view text);

/// All of `word` as a number. Takes a leading plus, and exponents after Fortran's D and
/// Mathematica's `*^`, in any locale.
std::optional<double> parse_real(std::string_view word);
std::optional<std::int64_t> parse_integer(std::string_view word);
/// Also takes a whole number that is written like a real one, as 8.0 or 1e+06.
std::optional<std::int64_t> parse_whole(std::string_view word);

}  // namespace plesio::detail::io
