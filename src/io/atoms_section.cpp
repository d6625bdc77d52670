#include "io/atoms_section.hpp"

#include <algorithm>
#include <climits>
#include <cmath>

#include "geometry/lattice.hpp"
#include "io/text_frames.hpp"

namespace plesio::detail::io {
namespace {

constexpr char const* remedy =
    "name the file's atom style with --atom-style (Selection::atom_style in a program)";

/// Leaves in `atoms` only what does not depend on which of two styles they have.
void keep_common(Snapshot& atoms, std::string const& other_style, bool same_types) {
  atoms.atom_style += " or " + other_style;
  atoms.molecules.clear();
  if (!same_types) atoms.types.clear();
}

}  // namespace

int DataHeader::type_of(Line const& line, std::string_view word) const {
  if (auto const label = labels.find(word); label != labels.end()) return label->second;
  auto const type = parse_whole(word).value_or(0);
  if (type >= 1 && type <= std::min<std::int64_t>(types, INT_MAX)) return static_cast<int>(type);
  line.refuse(excerpt(word), " is none of the header's ", types, " atom types");
}

AtomsSection::AtomsSection(DataHeader const& header, LineReader const& heading)
    : header_(header), heading_(heading.number()) {
  auto const hash = heading.line().find('#');
  if (hash != std::string_view::npos) hint_ = heading.line().substr(hash + 1);
}

void AtomsSection::add(LineReader const& lines) {
  text_ += lines.line().substr(0, lines.line().find('#'));
  ends_.push_back(text_.size());
  line_numbers_.push_back(lines.number());
}

std::vector<std::string_view> AtomsSection::words(std::size_t atom) const {
  std::size_t const begin = atom > 0 ? ends_[atom - 1] : 0;
  return split(std::string_view(text_).substr(begin, ends_[atom] - begin));
}

Snapshot AtomsSection::read(std::string const& named) const {
  auto const style = atom_style_named(named.empty() ? hint_ : named);
  if (!style && split(hint_).size() == 1) {
    heading_.refuse(excerpt(split(hint_)[0]), " is none of LAMMPS's atom styles: ", remedy);
  }
  if (!style && ends_.empty()) return {};
  Snapshot atoms;
  try {
    atoms = style ? parse(*style, false) : guess();
  } catch (InvalidInput const& error) {
    if (!style) throw InvalidInput(message(error.what(), ": ", remedy));
    throw InvalidInput(message(error.what(), ", in the atom style '", style->name, "'",
                               named.empty() ? message(": if that is wrong, ", remedy) : ""));
  }
  sort_by_id(atoms, line_numbers_);
  return atoms;
}

Snapshot AtomsSection::parse(AtomStyle const& style, bool is_guess) const {
  Snapshot atoms;
  atoms.atom_style = style.name;
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    Line const line(line_numbers_[i]);
    auto const row = words(i);
    check_width(line, row, style, is_guess);
    atoms.ids.push_back(line.integer(row[0], "an atom's id"));
    if (style.molecule) {
      atoms.molecules.push_back(line.integer(row[*style.molecule], "a molecule's id"));
    }
    atoms.types.push_back(header_.type_of(line, row[style.type]));
    // A charge or a diameter may be a whole number too, but is not written like one.
    for (std::size_t const n : {style.molecule.value_or(0), style.type}) {
      if (is_guess && !parse_integer(row[n]) && parse_real(row[n]))
        line.refuse(excerpt(row[n]), " is not written as a whole number");
    }
    atoms.positions.push_back(line.vector(row, style.position));
    if (style.size) atoms.radii.push_back(style.radius_per_size * line.finite(row[*style.size]));
  }
  return atoms;
}

void AtomsSection::check_width(Line const& line, std::vector<std::string_view> const& row,
                               AtomStyle const& style, bool is_guess) const {
  if (style.has_more) {
    // The first line shows whether a later one is cut off.
    std::size_t const width = std::max(style.width, words(0).size());
    if (row.size() >= style.width &&
        (row.size() == width || row.size() == width + 3 || row.size() + 3 == width)) {
      return;
    }
    line.refuse("expected ", width, " columns, but found ", row.size());
  }
  if (row.size() != style.width && row.size() != style.width + 3) {
    line.refuse("expected ", style.width, " or ", style.width + 3, " columns, but found ",
                row.size());
  }
  for (std::size_t n = style.width; n < row.size(); ++n) {
    if (parse_integer(row[n])) continue;
    if (!is_guess && line.finite(row[n]) == std::floor(line.finite(row[n]))) continue;
    line.refuse("the image flag ", excerpt(row[n]), " is not a whole number");
  }
}

/// First those that the file mentions.
std::vector<AtomStyle> AtomsSection::common_styles() const {
  std::string const names = message(header_.likely_style, ' ', hint_, " atomic full molecular",
                                    header_.has_bonds ? "" : " charge");
  std::size_t const width = words(0).size();
  std::vector<AtomStyle> styles;
  for (auto const name : split(names, " \t,:;()=")) {
    auto const style = atom_style_named(name);
    if (!style || (!style->has_more && width != style->width && width != style->width + 3))
      continue;
    auto const is_it = [&](AtomStyle const& other) { return other.name == style->name; };
    if (std::none_of(styles.begin(), styles.end(), is_it)) styles.push_back(*style);
  }
  if (styles.empty()) Line(line_numbers_[0]).refuse("no common atom style has ", width, " columns");
  return styles;
}

Snapshot AtomsSection::guess() const {
  std::optional<Snapshot> atoms;
  std::string failure;
  for (auto const& style : common_styles()) {
    try {
      Snapshot read = parse(style, true);
      check_positions(style);
      if (atoms) {
        keep_common(*atoms, style.name, atoms->types == read.types);
        break;
      }
      atoms = std::move(read);
      // Only these two are equally wide, and equally common.
      if (style.name != "molecular" || hint_.find("molecular") != std::string::npos) break;
    } catch (InvalidInput const& error) {
      failure = message(error.what(), ", so the atoms do not have the style '", style.name, "'");
    }
  }
  if (!atoms) throw InvalidInput(failure);
  if (atoms->atom_style == "full" && may_be_spheres()) {
    keep_common(*atoms, "sphere", header_.types == 1);
  }
  return std::move(*atoms);
}

/// Whether the three columns from `position` on lie in the box, and span half of each edge.
bool AtomsSection::fills_box(std::size_t position) const {
  Triple<Vector> edges = header_.vectors;
  if (edges[2] == Vector{}) edges[2] = {0, 0, 1};
  Vector low{HUGE_VAL, HUGE_VAL, HUGE_VAL};
  Vector high{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (std::size_t i = 0; i < ends_.size(); ++i) {
    auto const row = words(i);
    if (row.size() < position + 3) return false;
    Vector x{};
    for (int k = 0; k < 3; ++k) {
      x[k] = parse_real(row[position + k]).value_or(HUGE_VAL) - header_.origin[k];
    }
    for (int a = 0; a < 3; ++a) {
      Vector const normal = cross(edges[(a + 1) % 3], edges[(a + 2) % 3]);
      double const fraction = dot(x, normal) / dot(edges[a], normal);
      constexpr double slack = 0.1;
      bool const is_inside = fraction >= -slack && fraction <= 1 + slack;
      if (!is_inside) return false;
      low[a] = std::min(low[a], fraction);
      high[a] = std::max(high[a], fraction);
    }
  }
  return high[0] - low[0] >= 0.5 && high[1] - low[1] >= 0.5 && high[2] - low[2] >= 0.5;
}

/// Atoms may lie outside their box, or in a corner of it. But then no other columns may fit better.
void AtomsSection::check_positions(AtomStyle const& style) const {
  for (std::size_t other = 2; other + 3 <= words(0).size(); ++other) {
    if (other == style.position || !fills_box(other)) continue;
    if (fills_box(style.position)) return;
    heading_.refuse("columns ", other + 1, " to ", other + 3, " suit the box better than columns ",
                    style.position + 1, " to ", style.position + 3);
  }
}

/// A sphere has its type, diameter and density where the full style has molecule, type and charge.
bool AtomsSection::may_be_spheres() const {
  for (std::size_t i = 0; i < ends_.size() && !header_.has_bonds; ++i) {
    auto const row = words(i);
    auto const type = parse_integer(row[1]).value_or(0);
    if (type < 1 || type > header_.types || !(parse_real(row[3]).value_or(0) > 0)) return false;
  }
  return !header_.has_bonds;
}

}  // namespace plesio::detail::io
