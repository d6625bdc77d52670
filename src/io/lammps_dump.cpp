#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "io/species.hpp"
#include "io/text.hpp"
#include "io/text_frames.hpp"

namespace plesio::detail::io {
namespace {

using Words = std::vector<std::string_view>;

struct Cell {
  Vector origin{};
  Triple<Vector> vectors{};
  Triple<bool> periodic{};
};

/// A dump in two dimensions has no column for z.
struct Coordinate {
  std::optional<std::size_t> column;
  /// What follows the axis in the column's name: "s" if it is scaled, and "u" if it is unwrapped.
  std::string suffix;
};

/// Where an atom's line has what.
struct Columns {
  std::size_t count = 0;
  std::optional<std::size_t> id;
  std::optional<std::size_t> type;
  std::optional<std::size_t> molecule;
  std::optional<std::size_t> name;
  std::optional<std::size_t> radius;
  std::optional<std::size_t> diameter;
  std::array<Coordinate, 3> position{};
};

/// The unit of length in one of LAMMPS's systems of units.
std::string length_unit(std::string const& units) {
  std::map<std::string, std::string> const lengths{
      {"cgs", "cm"},   {"electron", "Bohr"}, {"lj", "sigma"},      {"metal", "Angstrom"},
      {"micro", "um"}, {"nano", "nm"},       {"real", "Angstrom"}, {"si", "m"}};
  return lengths.count(units) > 0 ? lengths.at(units) : "";
}

class DumpReader final : public TextFrames {
 public:
  DumpReader(std::istream& in, Selection selection) : lines_(in), selection_(std::move(selection)) {
    next_item();
  }

 private:
  [[nodiscard]] bool has_more() const override { return !item_.empty(); }

  Snapshot read(bool wanted) override {
    if (wanted) return read_frame();
    skip_frame();
    return {};
  }

  Snapshot read_frame() {
    std::int64_t const count = read_header();
    Columns columns = find_columns();
    columns.position = find_position();
    Triple<bool> periodic = cell_.periodic;
    periodic[2] = periodic[2] && columns.position[2].column;
    Snapshot snapshot{{}, lines_.box(cell_.vectors, periodic, selection_), unit_};
    std::vector<std::int64_t> line_numbers;
    // The vectors grow with the lines that are really there, whatever the count claims.
    for (std::int64_t i = 0; i < count; ++i) {
      advance_to_atom(i, count);
      parse_atom(columns, snapshot);
      line_numbers.push_back(lines_.number());
    }
    end_atoms();
    species_.end_frame(snapshot);
    sort_by_id(snapshot, line_numbers);
    check_dimension(snapshot, cell_.origin, selection_);
    return snapshot;
  }

  void skip_frame() {
    std::int64_t const count = read_header();
    Columns const columns = find_columns();
    bool has_names = columns.name.has_value();
    for (std::int64_t i = 0; i < count; ++i) {
      advance_to_atom(i, count);
      if (i > 0 && !has_names) continue;
      auto const words = words_before_comment(lines_.line());
      if (words.size() != columns.count) continue;
      has_names = has_names || (columns.type && !parse_whole(words[*columns.type]));
      add_species(columns, words);
    }
    end_atoms();
    Snapshot unused;
    species_.end_frame(unused);
  }

  /// Only a further atom tells against the frame itself, whose count is then too small.
  void end_atoms() {
    try {
      next_item();
    } catch (CutOff const& fault) {
      put_off(fault);
    } catch (InvalidInput const& fault) {
      // A restarted run appends its first item to the one that was cut off.
      std::string_view const start = lines_.line().substr(0, 3);
      if (start.empty() || std::string_view("ITE").rfind(start, 0) != 0) throw;
      put_off(fault);
    }
  }

  /// Moves to the next line that is not blank, which must start an item.
  void next_item() {
    item_.clear();
    if (!lines_.advance_to_content()) return;
    auto const line = lower_case(lines_.line());
    auto const words = words_before_comment(line);
    if (words.size() < 2 || words[0] != "item:") {
      lines_.refuse("expected the next ITEM, but found ", excerpt(lines_.line()));
    }
    item_.assign(words.begin() + 1, words.end());
  }

  Words next_values(std::size_t count) {
    if (!lines_.advance_to_content()) lines_.refuse("the file is cut off within a frame's header");
    auto words = words_before_comment(lines_.line());
    if (words.size() != count)
      lines_.refuse("expected ", count, " values, but found ", words.size());
    return words;
  }

  /// Reads up to the line that names the columns, and returns the number of atoms.
  std::int64_t read_header() {
    std::optional<std::int64_t> count;
    bool has_box = false;
    for (; !item_.empty() && item_[0] != "atoms"; next_item()) {
      if (item_[0] == "box") {
        read_box();
        has_box = true;
      } else if (item_[0] == "number" && item_.back() == "atoms") {
        count = lines_.integer(next_values(1)[0], "the number of atoms");
      } else if (item_[0] == "units") {
        unit_ = length_unit(lower_case(next_values(1)[0]));
      } else if (item_[0] == "timestep" || item_[0] == "time") {
        next_values(1);
      } else {
        lines_.refuse(excerpt(lines_.line()), " does not belong in a dump of atoms");
      }
    }
    if (item_.empty()) lines_.refuse("the file is cut off within a frame's header");
    if (!count || !has_box) lines_.refuse("NUMBER OF ATOMS or BOX BOUNDS is missing before this");
    return *count;
  }

  [[nodiscard]] bool item_has(char const* word) const {
    return std::find(item_.begin(), item_.end(), word) != item_.end();
  }

  /// The item's words after "box bounds" and the names of any further columns.
  [[nodiscard]] Triple<bool> parse_periodicity() const {
    std::size_t const first = 2 + (item_has("abc") ? 2 : 0) + (item_has("xy") ? 3 : 0);
    Triple<bool> periodic{true, true, true};
    // Very old dumps do not say.
    if (item_.size() == first) return periodic;
    for (int a = 0; a < 3; ++a) {
      auto const flag = item_.size() == first + 3 ? item_[first + a] : "";
      periodic[a] = flag == "pp";
      if (periodic[a] || (flag.size() == 2 && flag.find_first_not_of("fsm") == std::string::npos)) {
        continue;
      }
      lines_.refuse("BOX BOUNDS must end in three boundaries, such as pp pp fm");
    }
    return periodic;
  }

  void read_box() {
    auto const periodic = parse_periodicity();
    bool const general = item_has("abc");
    std::size_t const width = 2 + (general ? 2 : 0) + (item_has("xy") ? 1 : 0);
    std::array<std::array<double, 4>, 3> rows{};
    for (auto& row : rows) {
      auto const words = next_values(width);
      for (std::size_t n = 0; n < width; ++n) row.at(n) = lines_.finite(words[n]);
    }
    cell_ = {{}, {}, periodic};
    for (int a = 0; a < 3 && general; ++a) {
      cell_.vectors[a] = {rows.at(a)[0], rows.at(a)[1], rows.at(a)[2]};
      cell_.origin[a] = rows.at(a)[3];
    }
    if (!general) set_from_bounds(rows);
  }

  /// The bounds of a triclinic box enclose its tilted corners.
  void set_from_bounds(std::array<std::array<double, 4>, 3> const& rows) {
    double const xy = rows[0][2];
    double const xz = rows[1][2];
    double const yz = rows[2][2];
    Vector const below{std::min({0.0, xy, xz, xy + xz}), std::min(0.0, yz), 0};
    Vector const above{std::max({0.0, xy, xz, xy + xz}), std::max(0.0, yz), 0};
    cell_.vectors = {{{0, 0, 0}, {xy, 0, 0}, {xz, yz, 0}}};
    for (int a = 0; a < 3; ++a) {
      cell_.origin[a] = rows.at(a)[0] - below[a];
      cell_.vectors[a][a] = (rows.at(a)[1] - above[a]) - cell_.origin[a];
    }
  }

  [[nodiscard]] std::optional<std::size_t> column(std::string const& name) const {
    auto const found = std::find(item_.begin() + 1, item_.end(), name);
    if (found == item_.end()) return std::nullopt;
    return found - (item_.begin() + 1);
  }

  [[nodiscard]] Columns find_columns() const {
    auto const label = column("typelabel");
    return {item_.size() - 1,
            column("id"),
            column("type"),
            column("mol"),
            label ? label : column("element"),
            column("radius"),
            column("diameter")};
  }

  /// Prefers three columns of one kind.
  [[nodiscard]] std::array<Coordinate, 3> find_position() const {
    std::array<Coordinate, 3> mixed{};
    for (std::string const suffix : {"", "u", "s", "su"}) {
      std::array<Coordinate, 3> alike{};
      for (int a = 0; a < 3; ++a) {
        alike.at(a) = {column("xyz"[a] + suffix), suffix};
        if (!mixed.at(a).column) mixed.at(a) = alike.at(a);
      }
      if (alike[0].column && alike[1].column && alike[2].column) return alike;
    }
    if (!mixed[0].column || !mixed[1].column) {
      lines_.refuse("the positions are missing: dump x y z, xu yu zu, xs ys zs or xsu ysu zsu");
    }
    for (int n = 0; n < 9; ++n) {
      Coordinate const& first = mixed.at(n / 3);
      Coordinate const& second = mixed.at(n % 3);
      if (first.column && second.column && first.suffix != second.suffix &&
          cell_.vectors[n / 3][n % 3] != 0) {
        lines_.refuse("in a tilted box, the coordinates must all be of one kind, such as xu yu zu");
      }
    }
    return mixed;
  }

  void advance_to_atom(std::int64_t i, std::int64_t count) {
    if (!lines_.advance_to_content() || lines_.line().rfind("ITEM:", 0) == 0) {
      lines_.refuse("the frame is cut off after ", i, " of its ", count, " atoms");
    }
  }

  [[nodiscard]] Vector parse_position(Columns const& columns, Words const& words) const {
    Vector given{};
    for (int k = 0; k < 3; ++k) {
      if (auto const n = columns.position.at(k).column) given[k] = lines_.finite(words[*n]);
    }
    Vector x = given;
    auto const& h = cell_.vectors;
    for (int k = 0; k < 3; ++k) {
      Coordinate const& coordinate = columns.position.at(k);
      if (!coordinate.column || coordinate.suffix.find('s') != 0) continue;
      x[k] = cell_.origin[k] + given[0] * h[0][k] + given[1] * h[1][k] + given[2] * h[2][k];
    }
    return x;
  }

  void parse_atom(Columns const& columns, Snapshot& snapshot) {
    auto const words = words_before_comment(lines_.line());
    if (words.size() != columns.count) {
      lines_.refuse("expected ", columns.count, " columns, but found ", words.size());
    }
    // LAMMPS ends every line.
    if (!lines_.has_newline() && &words.back().back() == &lines_.line().back()) {
      lines_.refuse("the file ends within ", excerpt(words.back()),
                    ", which may be cut off: if it is whole, add a newline");
    }
    snapshot.positions.push_back(parse_position(columns, words));
    if (columns.id) snapshot.ids.push_back(lines_.integer(words[*columns.id], "an atom's id"));
    if (columns.molecule) {
      snapshot.molecules.push_back(lines_.integer(words[*columns.molecule], "a molecule's id"));
    }
    if (auto const size = columns.radius ? columns.radius : columns.diameter) {
      snapshot.radii.push_back(parse_real(words[*size]).value_or(NAN) / (columns.radius ? 1 : 2));
    }
    add_species(columns, words);
  }

  void add_species(Columns const& columns, Words const& words) {
    auto const name = columns.name ? words[*columns.name] : std::string_view();
    if (columns.type || columns.name)
      species_.add(columns.type ? words[*columns.type] : name, name);
  }

  LineReader lines_;
  Selection selection_;
  /// The words after "ITEM:", in lower case; none at the end of the file.
  std::vector<std::string> item_;
  Cell cell_;
  /// Only the first frame says it.
  std::string unit_;
  Species species_;
};

}  // namespace

std::unique_ptr<TextFrames> open_lammps_dump(std::istream& in, Selection const& selection) {
  return std::make_unique<DumpReader>(in, selection);
}

}  // namespace plesio::detail::io
