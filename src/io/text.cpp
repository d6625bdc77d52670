#include "io/text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace plesio::detail::io {
namespace {

template <class Number>
std::optional<Number> parse(std::string_view word) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  Number value{};
  auto const [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace

bool LineReader::advance() {
  constexpr int end = std::char_traits<char>::eof();
  auto& buffer = *in_.rdbuf();
  line_.clear();
  int c = buffer.sbumpc();
  if (c == end) return false;
  for (; c != end && c != '\n' && c != '\r'; c = buffer.sbumpc()) line_ += static_cast<char>(c);
  if (c == '\r' && buffer.sgetc() == '\n') buffer.sbumpc();
  has_newline_ = c != end;
  count_line();
  // After a crash, a file may have its full length but not its last blocks.
  if (number() > 1 && !has_newline_ && line_.back() == '\0')
    throw CutOff(message("line ", number(), ": the file is cut off, and ends in zero bytes"));
  if (number() > 1) return true;
  if (line_.rfind("\xEF\xBB\xBF", 0) == 0) line_.erase(0, 3);
  if (line_.rfind("\xFF\xFE", 0) == 0 || line_.rfind("\xFE\xFF", 0) == 0) {
    refuse("the file is in UTF-16: save it as UTF-8");
  }
  return true;
}

bool LineReader::advance_to_content() {
  while (advance()) {
    auto const first = line_.find_first_not_of(blanks);
    if (first != std::string::npos && line_[first] != '#') return true;
  }
  return false;
}

double Line::real(std::string_view word) const {
  auto const value = parse_real(word);
  if (!value) refuse(excerpt(word), " is not a number");
  return *value;
}

double Line::finite(std::string_view word) const {
  double const value = real(word);
  if (!std::isfinite(value)) refuse(excerpt(word), " is NaN or infinite");
  return value;
}

std::int64_t Line::integer(std::string_view word, char const* name, std::int64_t least) const {
  auto const value = parse_whole(word);
  if (!value || *value < least) {
    refuse(name, " must be a whole number from ", least, " up, but is ", excerpt(word));
  }
  return *value;
}

Vector Line::vector(std::vector<std::string_view> const& words, std::size_t first) const {
  return {finite(words[first]), finite(words[first + 1]), finite(words[first + 2])};
}

Box Line::box(Triple<Vector> const& vectors, Triple<bool> const& periodic,
              Selection const& selection) const {
  try {
    return selected_box(vectors, periodic, selection);
  } catch (InvalidInput const& error) {
    refuse(error.what());
  }
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  auto begin = text.find_first_not_of(separators);
  while (begin != std::string_view::npos) {
    auto const end = text.find_first_of(separators, begin);
    pieces.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::vector<std::string_view> words_before_comment(std::string_view line) {
  auto words = split(line);
  words.erase(std::find_if(words.begin(), words.end(), [](auto word) { return word[0] == '#'; }),
              words.end());
  return words;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& c : lowered) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lowered;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  auto const is_control = [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; };
  bool const is_binary = std::any_of(text.begin(), text.end(), is_control);
  std::replace_if(
      shown.begin(), shown.end(),
      [&](unsigned char c) { return c < ' ' || (is_binary && c >= 0x7F); }, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

std::optional<double> parse_real(std::string_view word) {
  auto const exponent = word.find_first_of("dD*");
  if (exponent == std::string_view::npos) return parse<double>(word);
  bool const is_power = word[exponent] == '*';
  if (is_power && word.substr(exponent, 2) != "*^") return std::nullopt;
  return parse<double>(std::string(word).replace(exponent, is_power ? 2 : 1, "e"));
}

std::optional<std::int64_t> parse_integer(std::string_view word) {
  return parse<std::int64_t>(word);
}

std::optional<std::int64_t> parse_whole(std::string_view word) {
  if (auto const integer = parse_integer(word)) return integer;
  double const value = parse_real(word).value_or(NAN);
  if (value != std::floor(value) || std::fabs(value) > 0x1p53) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

}  // namespace plesio::detail::io
