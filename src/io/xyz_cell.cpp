#include "io/xyz_cell.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace plesio::detail::io {
namespace {

using CommentWords = std::vector<std::string_view>;
using Numbers = std::vector<double>;

/// The numbers from `word` on. Labels such as "X:", "a=" or "alpha" may stand between them.
Numbers numbers_from(CommentWords::const_iterator word, CommentWords::const_iterator end) {
  static auto const labels = split(
      "a b c x y z alpha beta gamma h genh abc abcabc size vectors "
      "length lengths parameters dimensions angles angstrom ang");
  Numbers numbers;
  for (; word != end; ++word) {
    if (auto const number = parse_real(*word)) {
      numbers.push_back(*number);
    } else if (std::count(labels.begin(), labels.end(), *word) == 0) {
      break;
    }
  }
  return numbers;
}

/// From three lengths, those and three angles, or three vectors.
std::optional<Triple<Vector>> cell_of(Numbers n) {
  if (n.size() == 9) {
    Triple<Vector> const rows{{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}, {n[6], n[7], n[8]}}};
    return dot(cross(rows[0], rows[1]), rows[2]) != 0 ? std::optional(rows) : std::nullopt;
  }
  if (n.size() == 3) n.resize(6, 90);
  if (n.size() != 6 || !(*std::min_element(n.begin(), n.end()) > 0)) return std::nullopt;
  Vector cosines{};
  for (int a = 0; a < 3; ++a) {
    if (n[3 + a] >= 180) return std::nullopt;
    // Unlike the cosine of a right angle, this is exactly 0.
    cosines[a] = std::sin((90 - n[3 + a]) * M_PI / 180);
  }
  Vector const b{cosines[2], std::sqrt(1 - cosines[2] * cosines[2]), 0};
  Vector c{cosines[1], (cosines[0] - cosines[1] * cosines[2]) / b[1], 0};
  c[2] = std::sqrt(1 - dot(c, c));
  if (!(c[2] > 0)) return std::nullopt;
  return Triple<Vector>{{{n[0], 0, 0}, n[1] * b, n[2] * c}};
}

/// i-PI names the units in braces, as in `positions{angstrom} cell{atomic_unit}`.
void check_units(std::string_view comment, Line const& line) {
  std::string_view units[2] = {"atomic_unit", "atomic_unit"};
  for (auto const word : split(comment)) {
    auto const parts = split(word, "{}");
    if (parts.size() == 2) units[parts[0] == "cell" ? 1 : 0] = parts[1];
  }
  if (units[0] == units[1]) return;
  line.refuse("the positions are in ", excerpt(units[0]), ", but the cell is in ",
              excerpt(units[1]));
}

bool names_cell(std::string_view word) {
  static auto const names = split("cell box lattice pbc abc");
  return std::any_of(names.begin(), names.end(),
                     [&](auto name) { return word.find(name) != std::string_view::npos; });
}

}  // namespace

std::optional<Triple<Vector>> cell_in_comment(std::string_view comment, Line const& line,
                                              Selection const& selection) {
  if (selection.periodic == Triple<bool>{}) return std::nullopt;
  std::string const text = lower_case(comment);
  CommentWords const words = split(text, " \t,;:=#\"'()[]{}");
  Numbers numbers = numbers_from(words.begin(), words.end());
  // Without a name, only a line of numbers alone may be a cell.
  if (numbers.size() != words.size() && text.find("a=") == std::string::npos) numbers.clear();
  for (auto word = words.begin(); word != words.end() && !cell_of(numbers); ++word) {
    if (names_cell(*word)) numbers = numbers_from(word + 1, words.end());
  }
  auto const cell = cell_of(numbers);
  if (!cell) return std::nullopt;
  bool const is_ipi = text.find("cell(abcabc)") != std::string::npos;
  bool const is_cpptraj = text.find("box x:") != std::string::npos;
  if (is_ipi) check_units(text, line);
  // Nine numbers may be rows or columns.
  bool const has_one_reading =
      numbers.size() < 9 || ((*cell)[0][1] == (*cell)[1][0] && (*cell)[0][2] == (*cell)[2][0] &&
                             (*cell)[1][2] == (*cell)[2][1]);
  if (is_ipi || is_cpptraj || (selection.periodic && has_one_reading)) return cell;
  line.refuse("the comment ", excerpt(comment), " may hold a cell: ",
              has_one_reading ? "give --periodic xyz (Selection::periodic in a program)"
                              : "write its vectors as Lattice=\"...\"",
              " if it does, and --periodic none if not");
}

}  // namespace plesio::detail::io
