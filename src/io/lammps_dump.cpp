#include <algorithm>
#include <array>
#include <climits>

#include "io/lammps_atoms.hpp"
#include "io/text.hpp"
#include "io/text_frames.hpp"

namespace plesio::detail::io {
namespace {

using Words = std::vector<std::string_view>;

struct Cell {
  Vector origin{};
  Triple<Vector> vectors{};
};

/// Where an atom's line has what.
struct Columns {
  std::size_t count = 0;
  std::optional<std::size_t> id;
  std::optional<std::size_t> type;
  std::optional<std::size_t> molecule;
  std::array<std::size_t, 3> position{};
  bool scaled = false;
};

class DumpReader final : public TextFrames {
 public:
  explicit DumpReader(std::istream& in) : lines_(in) { next_item(); }

  bool has_frame() override { return !item_.empty(); }

  Snapshot read() override {
    Snapshot snapshot;
    std::int64_t const count = read_header(snapshot);
    Columns const columns = parse_columns();
    std::vector<std::int64_t> line_numbers;
    // The vectors grow with the lines that are really there, whatever the count claims.
    for (std::int64_t i = 0; i < count; ++i) {
      advance_to_atom(i, count);
      parse_atom(columns, snapshot);
      line_numbers.push_back(lines_.number());
    }
    next_item();
    sort_by_id(snapshot, line_numbers);
    return snapshot;
  }

  void skip() override {
    Snapshot unused;
    std::int64_t const count = read_header(unused);
    for (std::int64_t i = 0; i < count; ++i) advance_to_atom(i, count);
    next_item();
  }

 private:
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
  std::int64_t read_header(Snapshot& snapshot) {
    std::optional<std::int64_t> count;
    bool has_box = false;
    for (; !item_.empty() && item_[0] != "atoms"; next_item()) {
      if (item_[0] == "box") {
        snapshot.box = read_box();
        has_box = true;
      } else if (item_[0] == "number" && item_.back() == "atoms") {
        count = lines_.integer(next_values(1)[0], "the number of atoms");
      } else if (item_[0] == "timestep" || item_[0] == "time" || item_[0] == "units") {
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

  Box read_box() {
    auto const periodic = parse_periodicity();
    bool const general = item_has("abc");
    std::size_t const width = 2 + (general ? 2 : 0) + (item_has("xy") ? 1 : 0);
    std::array<std::array<double, 4>, 3> rows{};
    for (auto& row : rows) {
      auto const words = next_values(width);
      for (std::size_t n = 0; n < width; ++n) row.at(n) = lines_.finite(words[n]);
    }
    cell_ = {};
    for (int a = 0; a < 3 && general; ++a) {
      cell_.vectors[a] = {rows.at(a)[0], rows.at(a)[1], rows.at(a)[2]};
      cell_.origin[a] = rows.at(a)[3];
    }
    if (!general) set_from_bounds(rows);
    return lines_.box(cell_.vectors, periodic);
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

  [[nodiscard]] Columns parse_columns() const {
    for (std::string const suffix : {"", "u", "s", "su"}) {
      auto const x = column("x" + suffix);
      auto const y = column("y" + suffix);
      auto const z = column("z" + suffix);
      if (!x || !y || !z) continue;
      return {item_.size() - 1, column("id"), column("type"),
              column("mol"),    {*x, *y, *z}, suffix.find('s') == 0};
    }
    lines_.refuse("the positions are missing: dump x y z, xu yu zu, xs ys zs or xsu ysu zsu");
  }

  void advance_to_atom(std::int64_t i, std::int64_t count) {
    if (!lines_.advance_to_content() || lines_.line().rfind("ITEM:", 0) == 0) {
      lines_.refuse("the frame is cut off after ", i, " of its ", count, " atoms");
    }
  }

  void parse_atom(Columns const& columns, Snapshot& snapshot) const {
    auto const words = words_before_comment(lines_.line());
    if (words.size() != columns.count) {
      lines_.refuse("expected ", columns.count, " columns, but found ", words.size());
    }
    Vector x{};
    for (int k = 0; k < 3; ++k) x[k] = lines_.finite(words[columns.position.at(k)]);
    if (columns.scaled) {
      auto const& h = cell_.vectors;
      Vector const s = x;
      for (int k = 0; k < 3; ++k) {
        x[k] = cell_.origin[k] + s[0] * h[0][k] + s[1] * h[1][k] + s[2] * h[2][k];
      }
    }
    snapshot.positions.push_back(x);
    if (columns.id) snapshot.ids.push_back(lines_.integer(words[*columns.id], "an atom's id"));
    if (columns.molecule) {
      snapshot.molecules.push_back(lines_.integer(words[*columns.molecule], "a molecule's id"));
    }
    if (columns.type) {
      // A dump may give type labels, which it does not number.
      auto const type = parse_integer(words[*columns.type]).value_or(-1);
      snapshot.types.push_back(type >= 0 && type <= INT_MAX ? static_cast<int>(type) : -1);
    }
  }

  LineReader lines_;
  /// The words after "ITEM:", in lower case; none at the end of the file.
  std::vector<std::string> item_;
  Cell cell_;
};

}  // namespace

std::unique_ptr<TextFrames> open_lammps_dump(std::istream& in) {
  return std::make_unique<DumpReader>(in);
}

}  // namespace plesio::detail::io
