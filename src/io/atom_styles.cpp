#include "io/atom_styles.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "io/text.hpp"

namespace plesio::detail::io {
namespace {

/// These are what LAMMPS reads and writes, where its manual differs.
/// A hybrid style has each quantity once, so columns that LAMMPS stores alike have one name here.
/// Dots stand for any number of further columns.
std::map<std::string, std::string_view> const& columns_by_style() {
  static std::map<std::string, std::string_view> const columns{
      {"amoeba", "id molecule type q x y z"},
      {"angle", "id molecule type x y z"},
      {"apip", "id type x y z"},
      {"atomic", "id type x y z"},
      {"body", "id type bodyflag mass x y z"},
      {"bond", "id molecule type x y z"},
      {"bpm/sphere", "id molecule type diameter mass x y z"},
      {"charge", "id type q x y z"},
      {"dielectric", "id molecule type q x y z mux muy muz area ed em epsilon curvature"},
      {"dipole", "id type q x y z mux muy muz"},
      {"dpd", "id type theta x y z"},
      {"edpd", "id type temperature edpd_cv x y z"},
      {"electron", "id type q espin eradius x y z"},
      {"ellipsoid", "id type ellipsoidflag mass x y z"},
      {"full", "id molecule type q x y z"},
      {"hybrid", "id type x y z ..."},
      {"line", "id molecule type lineflag mass x y z"},
      {"mdpd", "id type rho x y z"},
      {"meso", "id type rho energy cv x y z"},
      {"molecular", "id molecule type x y z"},
      {"oxdna", "id type x y z"},
      {"peri", "id type volume mass x y z"},
      {"rheo", "id type status rho x y z"},
      {"rheo/thermal", "id type status rho energy x y z"},
      {"smd", "id type molecule volume mass kradius cradius x0 y0 z0 x y z"},
      {"sph", "id type rho energy cv x y z"},
      {"sphere", "id type diameter mass x y z"},
      {"spin", "id type x y z spx spy spz sp"},
      {"tdpd", "id type x y z ..."},
      {"template", "id molecule template_index template_atom type x y z"},
      {"tri", "id molecule type triangleflag mass x y z"},
      {"wavepacket", "id type q espin eradius etag cs_re cs_im x y z"}};
  return columns;
}

/// `word` without an accelerator's suffix, if it names a style.
std::optional<std::string> known_name(std::string_view word) {
  for (auto const& name : {lower_case(word), lower_case(word.substr(0, word.rfind('/')))}) {
    if (columns_by_style().count(name) > 0) return name;
  }
  return std::nullopt;
}

AtomStyle style_of(std::string name, std::vector<std::string_view> columns) {
  auto const dots = std::find(columns.begin(), columns.end(), "...");
  AtomStyle style;
  style.name = std::move(name);
  style.has_more = dots != columns.end();
  style.width = dots - columns.begin();
  for (std::size_t n = 0; n < style.width; ++n) {
    auto const column = columns[n];
    if (column == "type") style.type = n;
    if (column == "x") style.position = n;
    if (column == "molecule") style.molecule = n;
    if (style.size || (column != "diameter" && column != "eradius" && column != "kradius"))
      continue;
    style.size = n;
    style.radius_per_size = column == "diameter" ? 0.5 : 1;
  }
  return style;
}

}  // namespace

std::optional<AtomStyle> atom_style_named(std::string_view words) {
  auto const given = split(words, " \t,");
  auto name = given.empty() ? std::nullopt : known_name(given.front());
  if (!name) return std::nullopt;
  auto columns = split(columns_by_style().at(*name));
  if (*name != "hybrid") return style_of(*name, columns);

  columns.pop_back();
  for (auto const word : given) {
    auto const part = known_name(word);
    // The other words are the arguments of styles.
    if (!part || *part == "hybrid") continue;
    *name += ' ' + *part;
    for (auto const column : split(columns_by_style().at(*part))) {
      if (std::count(columns.begin(), columns.end(), column) == 0) columns.push_back(column);
    }
  }
  if (*name == "hybrid") columns.emplace_back("...");
  return style_of(*name, columns);
}

std::string atom_style_names() {
  std::string names;
  for (auto const& entry : columns_by_style()) names += (names.empty() ? "" : ", ") + entry.first;
  return names;
}

}  // namespace plesio::detail::io
