#include "io/text_frames.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "io/text.hpp"

namespace plesio::detail::io {
namespace {

using Opener = std::unique_ptr<TextFrames> (*)(std::istream&, Selection const&);

/// A data file's first line is free text, so its header has to give it away: an XYZ file may say
/// "3 atoms" in a comment, but then no line of it names a count of types or the box's bounds.
Opener recognize(std::istream& in) try {
  constexpr int longest_header = 1000;
  LineReader lines(in);
  bool first = true;
  for (int n = 0; n < longest_header && lines.advance(); ++n) {
    auto const line = lower_case(lines.line().substr(0, lines.line().find('#')));
    auto const words = split(line);
    if (words.empty()) continue;
    if (std::exchange(first, false) && words[0] == "item:") return open_lammps_dump;
    if (words.size() < 3 || !parse_real(words[0])) continue;
    if (words.back() == "xhi" || words.back() == "avec" ||
        (n > 1 && words[1] == "atom" && words[2] == "types")) {
      return open_lammps_data;
    }
  }
  return open_xyz;
} catch (CutOff const&) {
  return open_xyz;
}

}  // namespace

std::unique_ptr<TextFrames> open_text(std::istream& in, Selection const& selection) {
  Opener const open = recognize(in);
  in.seekg(0);
  if (open != open_lammps_data) check_no_atom_style(selection);
  return open(in, selection);
}

void sort_by_id(Snapshot& snapshot, std::vector<std::int64_t> const& line_numbers) {
  auto& ids = snapshot.ids;
  if (std::all_of(ids.begin(), ids.end(), [](auto id) { return id == 0; })) ids.clear();
  std::vector<std::size_t> order(ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return ids[a] < ids[b]; });
  auto const reorder = [&](auto& values) {
    auto const old = values;
    for (std::size_t n = 0; n < order.size() && !old.empty(); ++n) values[n] = old[order[n]];
  };
  reorder(snapshot.positions);
  reorder(snapshot.types);
  reorder(snapshot.molecules);
  reorder(snapshot.radii);
  reorder(snapshot.ids);
  auto const twice = std::adjacent_find(ids.begin(), ids.end());
  if (twice == ids.end()) return;
  auto const first = twice - ids.begin();
  Line(line_numbers[order[first + 1]])
      .refuse("two atoms have the id ", *twice, ", here and on line ", line_numbers[order[first]]);
}

void check_dimension(Snapshot const& frame, Vector const& origin, Selection const& selection) {
  auto const& x = frame.positions;
  Box const& box = frame.box;
  auto const is_level = [&](Vector const& other) { return other[2] == x[0][2]; };
  if (selection.periodic || !box.is_periodic(2) || x.size() < 2 ||
      !std::all_of(x.begin(), x.end(), is_level))
    return;
  double const height = std::abs(box.vector(2)[2]);
  double const side = std::sqrt(norm(cross(box.vector(0), box.vector(1))));
  // LAMMPS keeps two dimensions at z = 0, and people give them a thin box.
  bool const looks_planar = x[0][2] == 0 && origin[2] < 0 && 2 * height < side &&
                            height < 3 * side / std::sqrt(static_cast<double>(x.size()));
  bool const spans_height = std::any_of(frame.radii.begin(), frame.radii.end(),
                                        [&](double radius) { return 2 * radius >= height; });
  if (selection.cutoff ? *selection.cutoff < height : !looks_planar && !spans_height) return;
  throw InvalidInput(
      "all atoms have the same z, and would meet their own images along z: give --periodic xy "
      "(Selection::periodic in a program) for a system in two dimensions, or --periodic xyz for "
      "one in three");
}

}  // namespace plesio::detail::io
