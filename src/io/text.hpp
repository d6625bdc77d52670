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

namespace plesio::detail::io {

template <class... Parts>
[[noreturn]] void refuse_line(std::int64_t number, Parts const&... parts) {
  throw InvalidInput(message("line ", number, ": ", parts...));
}

/// Reads lines that end in LF, CRLF or CR, skips a byte-order mark, and counts for error messages.
class LineReader {
 public:
  explicit LineReader(std::istream& in) : in_(in) {}

  /// Moves to the next line; false at the end of the file.
  bool advance();

  /// Like `advance`, but passes over lines that are blank or start with `#`.
  bool advance_to_content();

  [[nodiscard]] std::string_view line() const { return line_; }
  [[nodiscard]] std::int64_t number() const { return number_; }

  /// `word` as a number, or as a whole one of at least `least`. They refuse anything else.
  [[nodiscard]] double real(std::string_view word) const;
  [[nodiscard]] double finite(std::string_view word) const;
  [[nodiscard]] std::int64_t integer(std::string_view word, char const* name,
                                     std::int64_t least = 0) const;

  /// Refuses vectors that make no box.
  [[nodiscard]] Box box(Triple<Vector> const& vectors, Triple<bool> const& periodic) const;

  template <class... Parts>
  [[noreturn]] void refuse(Parts const&... parts) const {
    refuse_line(number_, parts...);
  }

 private:
  std::istream& in_;
  std::string line_;
  std::int64_t number_ = 0;
};

inline constexpr std::string_view blanks = " \t";

/// The non-empty pieces of `text` between any of `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators = blanks);

/// The words of `line` before any that starts with `#`.
std::vector<std::string_view> words_before_comment(std::string_view line);

std::string lower_case(std::string_view text);

/// `text` in quotes, shortened and made printable for an error message.
std::string excerpt(std::string_view text);

/// All of `word` as a number. Takes a leading plus and Fortran's D exponents, in any locale.
std::optional<double> parse_real(std::string_view word);
std::optional<std::int64_t> parse_integer(std::string_view word);

}  // namespace plesio::detail::io
