#include "io/xyz_keys.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace plesio::detail::io {
namespace {

constexpr auto npos = std::string_view::npos;

/// Where the quote or bracket that `text` starts with is closed, if anywhere.
std::size_t closing(std::string_view text, bool has_escapes) {
  constexpr std::string_view openers = "\"'[{";
  constexpr std::string_view closers = "\"']}";
  auto const kind = text.empty() ? npos : openers.find(text.front());
  int depth = 1;
  for (std::size_t n = 1; kind != npos && n < text.size(); ++n) {
    if (has_escapes && text[n] == '\\') {
      ++n;
    } else if (text[n] == closers[kind] && --depth == 0) {
      return n;
    } else if (text[n] == openers[kind]) {
      ++depth;
    }
  }
  return npos;
}

/// Takes one value off the front of `text`: a word, or whatever stands in quotes or brackets.
std::string_view take_value(std::string_view& text) {
  auto end = closing(text, true);
  // A Windows path may end in a backslash, and then seems to run on to the next key's value.
  if (end == npos || text[text.find_last_not_of(blanks, end - 1)] == '=') {
    end = closing(text, false);
  }
  auto const value =
      end != npos ? text.substr(1, end - 1) : text.substr(0, text.find_first_of(" \t="));
  text.remove_prefix(end != npos ? end + 1 : value.size());
  return value;
}

/// Returns whether there were any.
bool skip_blanks(std::string_view& text) {
  auto const count = std::min(text.find_first_not_of(blanks), text.size());
  text.remove_prefix(count);
  return count > 0;
}

bool take_equals(std::string_view& text) {
  skip_blanks(text);
  if (text.empty() || text.front() != '=') return false;
  text.remove_prefix(1);
  return true;
}

bool starts_with_key(std::string_view text) {
  return !take_value(text).empty() && take_equals(text);
}

}  // namespace

XyzKeys::XyzKeys(std::string_view line) {
  for (skip_blanks(line); !line.empty(); skip_blanks(line)) {
    auto const key = take_value(line);
    if (!take_equals(line)) continue;
    bool const is_empty = skip_blanks(line) && starts_with_key(line);
    pairs_.emplace_back(key, is_empty ? std::string_view() : take_value(line));
  }
}

std::optional<std::string_view> XyzKeys::find(std::string_view key, std::string_view signs) const {
  std::optional<std::string_view> exact;
  std::optional<std::string_view> similar;
  for (auto const& [name, value] : pairs_) {
    if (name == key) exact = value;
    bool const has_form = signs.empty() || value.find_first_of(signs) != npos;
    if (has_form && lower_case(name) == lower_case(key)) similar = value;
  }
  return exact ? exact : similar;
}

std::vector<std::string_view> split_quoted(std::string_view line) {
  std::vector<std::string_view> words;
  for (skip_blanks(line); !line.empty(); skip_blanks(line)) {
    auto const end = line[0] == '"' || line[0] == '\'' ? closing(line, true) : npos;
    // Callers look at a word's first character, so an empty text keeps its quotes.
    bool const is_quoted = end != npos && end > 1;
    words.push_back(is_quoted ? line.substr(1, end - 1)
                              : line.substr(0, line.find_first_of(blanks)));
    line.remove_prefix(is_quoted ? end + 1 : words.back().size());
  }
  return words;
}

}  // namespace plesio::detail::io
