#include "rule_words.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

#include <plesio/error.hpp>
#include <plesio/limits.hpp>

#include "support/text.hpp"

namespace plesio::runner {
namespace {

std::string excerpt(std::string_view word) { return support::text_of('\'', word, '\''); }

/// The parts between commas and spaces.
std::vector<std::string_view> split(std::string_view word) {
  std::vector<std::string_view> parts;
  while (!word.empty()) {
    auto const length = std::min(word.find_first_of(", "), word.size());
    if (length > 0) parts.push_back(word.substr(0, length));
    word.remove_prefix(std::min(length + 1, word.size()));
  }
  return parts;
}

template <class Number>
std::optional<Number> parse(std::string_view word) {
  if (word.rfind('+', 0) == 0) word.remove_prefix(1);
  Number value{};
  auto const [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  return error == std::errc() && end == word.data() + word.size() ? std::optional(value)
                                                                  : std::nullopt;
}

std::vector<std::string_view> items_of(std::string_view word) {
  auto items = split(word);
  if (items.empty()) throw InvalidInput("a list of types is empty");
  return items;
}

}  // namespace

// CLI11 would go through long double, whose second rounding can give another cutoff than the same
// digits give in a program.
double parse_cutoff(std::string_view word) {
  auto const cutoff = parse<double>(word);
  if (!cutoff) throw InvalidInput("cutoff " + excerpt(word) + " is not a number");
  return *cutoff;
}

std::array<Special, 3> parse_special(std::string_view word) {
  std::map<std::string_view, Special> const named{
      {"drop", Special::drop}, {"keep", Special::keep}, {"flag", Special::flag}};
  auto const levels = split(word);
  std::array<Special, 3> special{};
  for (std::size_t n = 0; n < special.size(); ++n) {
    if (levels.size() != special.size() || named.count(levels[n]) == 0) {
      throw InvalidInput(
          "--special needs three of drop, keep and flag, such as drop,drop,flag, "
          "but has " +
          excerpt(word));
    }
    special.at(n) = named.at(levels[n]);
  }
  return special;
}

Triple<bool> parse_periodic(std::string_view word) {
  Triple<bool> periodic{};
  if (word == "none") return periodic;
  if (word.empty() || word.find_first_not_of("xyz") != std::string_view::npos) {
    throw InvalidInput("--periodic needs axes, such as xyz or xy, or none, but has " +
                       excerpt(word));
  }
  for (char const axis : word) periodic[axis - 'x'] = true;
  return periodic;
}

std::optional<int> type_number(std::string_view word) { return parse<int>(word); }

TypePair parse_type_pair(std::string_view word) {
  auto const type = [&](std::string_view part) {
    auto const number = type_number(part).value_or(-1);
    // As in LAMMPS, a name does not start with a digit.
    bool const is_name = !part.empty() && part.find_first_of("+-.0123456789") != 0;
    if (is_name || (number >= 0 && number < max_types)) return std::string(part);
    throw InvalidInput(support::text_of(excerpt(word), " is not a pair of types below ", max_types,
                                        " or of names, such as 1-2 or H-O"));
  };
  auto const dash = word.find('-');
  return {type(word.substr(0, dash)),
          type(dash == std::string_view::npos ? "" : word.substr(dash + 1))};
}

std::vector<TypePair> parse_type_pairs(std::string_view word) {
  std::vector<TypePair> pairs;
  for (auto const item : items_of(word)) pairs.push_back(parse_type_pair(item));
  return pairs;
}

std::vector<PairCutoff> parse_type_cutoffs(std::string_view word) {
  std::vector<PairCutoff> cutoffs;
  for (auto const item : items_of(word)) {
    auto const colon = item.find(':');
    if (colon == std::string_view::npos) {
      throw InvalidInput(excerpt(item) + " is not a pair of types with a cutoff, such as 1-2:4.5");
    }
    cutoffs.push_back(
        {parse_type_pair(item.substr(0, colon)), parse_cutoff(item.substr(colon + 1))});
  }
  return cutoffs;
}

}  // namespace plesio::runner
