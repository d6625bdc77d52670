#include <algorithm>
#include <cmath>

#include "io/species.hpp"
#include "io/text.hpp"
#include "io/text_frames.hpp"
#include "io/xyz_cell.hpp"
#include "io/xyz_keys.hpp"

namespace plesio::detail::io {
namespace {

using Words = std::vector<std::string_view>;

/// Where a particle's line has what. Without `Properties` the position comes after the species, and
/// any columns may follow.
struct Columns {
  std::optional<std::size_t> position = 1;
  int dimension = 3;
  std::size_t count = 4;
  bool exact = false;
  std::optional<std::size_t> type;
  std::optional<std::size_t> species = 0;
  std::optional<std::size_t> atomic_number;
  std::optional<std::size_t> radius;
};

/// The box of a frame, as far as it has been read.
struct Cell {
  Triple<Vector> vectors{};
  Triple<bool> periodic{};
  /// How many of its vectors have had a line of their own.
  int lines = 0;
};

/// Notes what the next property of `columns` holds, if that is of use.
void name_column(Columns& columns, std::string const& name, std::string const& type,
                 std::int64_t width) {
  if ((name == "pos" || name == "positions") && (width == 2 || width == 3)) {
    columns.position = columns.count;
    columns.dimension = static_cast<int>(width);
  }
  if ((name == "radius" || name == "radii") && width == 1) columns.radius = columns.count;
  if (name == "type") columns.type = columns.count;
  if (name == "species" || (!columns.species && (name == "element" || name == "typelabel"))) {
    columns.species = columns.count;
  }
  if (name == "z" && type == "i") columns.atomic_number = columns.count;
}

bool is_count(Words const& words) {
  return parse_integer(words[0]).value_or(-1) >= 0 && (words.size() == 1 || !parse_real(words[1]));
}

/// ASE can write the periodic vectors after the particles, as VEC1 to VEC3.
std::optional<int> vector_axis(std::string_view word) {
  if (word.size() != 4 || word.substr(0, 3) != "VEC" || word[3] < '1' || word[3] > '3') return {};
  return word[3] - '1';
}

class XyzReader final : public TextFrames {
 public:
  XyzReader(std::istream& in, Selection selection) : lines_(in), selection_(std::move(selection)) {
    next_line();
    if (!words_.empty() && !is_count(words_)) {
      lines_.refuse(unknown_format, ", and an XYZ file would start with its particle count, not ",
                    excerpt(lines_.line()));
    }
  }

 private:
  [[nodiscard]] bool has_more() const override { return !words_.empty(); }

  /// Moves to the next line with content. At the end there are no words.
  void next_line() { words_ = lines_.advance_to_content() ? split(lines_.line()) : Words(); }

  Snapshot read(bool wanted) override {
    std::int64_t const count = lines_.integer(words_[0], "the particle count");
    if (!lines_.advance()) lines_.refuse("the file is cut off before the comment line");
    Line const comment(lines_.number());
    bool const is_qm9 = lines_.line().rfind("gdb", 0) == 0;
    XyzKeys const keys(lines_.line());
    Columns columns = parse_columns(keys);
    Cell cell = wanted ? parse_cell(keys) : Cell{};
    bool const says_no_cell =
        wanted && !keys.find("Lattice", array_separators) && !keys.find("pbc");
    std::string const remark(says_no_cell ? lines_.line() : "");
    Snapshot snapshot;
    // The vectors grow with the lines that are really there, whatever the count claims.
    for (std::int64_t i = 0; i < count; ++i) {
      next_line();
      if (words_.empty()) {
        lines_.refuse("the file is cut off after ", i, " of the frame's ", count, " particles");
      }
      if (take_vector(cell)) continue;
      if (columns.exact) join_quoted(columns.count);
      if (i == 0 && count > 1) notice_plane(columns);
      if (wanted) add_particle(columns, i, snapshot);
      if (words_.size() >= columns.count) add_species(columns);
    }
    end_particles(cell, is_qm9);
    if (cell.lines == 0) {
      if (auto const vectors = cell_in_comment(remark, comment, selection_))
        cell = {*vectors, {true, true, true}};
    }
    species_.end_frame(snapshot);
    if (columns.dimension == 2) cell.periodic[2] = false;
    if (wanted) snapshot.box = comment.box(cell.vectors, cell.periodic, selection_);
    return snapshot;
  }

  /// A file that is cut off after a frame spoils it only if a vector may be lost.
  void end_particles(Cell& cell, bool is_qm9) {
    try {
      read_trailer(cell, is_qm9);
    } catch (CutOff const& fault) {
      if (cell.lines != last_vector_lines_.value_or(cell.lines > 0 ? 3 : 0) ||
          lines_.line().rfind('V', 0) == 0)
        throw;
      put_off(fault);
    }
    last_vector_lines_ = cell.lines;
  }

  /// Reads up to the next frame. A count that is too small shows here, and so loses no particle.
  void read_trailer(Cell& cell, bool is_qm9) {
    do next_line();
    while (!words_.empty() && take_vector(cell));
    // ORCA puts this between frames.
    if (words_ == Words{">"}) next_line();
    if (words_.empty() || is_count(words_)) return;
    Line const first(lines_.number());
    std::string const found = excerpt(lines_.line());
    // QM9 adds three lines: frequencies, SMILES and InChI.
    if (is_qm9 && parse_real(words_[0])) {
      next_line();
      next_line();
      if (!words_.empty() && words_[0].rfind("InChI=", 0) == 0) {
        next_line();
        if (words_.empty() || is_count(words_)) return;
      }
    }
    first.refuse("expected the particle count that starts an XYZ frame, but found ", found);
  }

  bool take_vector(Cell& cell) const {
    auto const axis = vector_axis(words_[0]);
    if (!axis) return false;
    if (words_.size() < 4) lines_.refuse(words_[0], " needs 3 numbers");
    cell.vectors[*axis] = lines_.vector(words_, 1);
    cell.periodic[*axis] = true;
    ++cell.lines;
    return true;
  }

  /// Makes one word of each text in quotes, and takes the quotes off. A lone quote, as in the atom
  /// name O5', is part of its word.
  void join_quoted(std::size_t columns) {
    std::string_view const line = lines_.line();
    if (line.find_first_of("\"'") == std::string_view::npos) return;
    Words joined = split_quoted(line);
    if (joined.size() == columns || words_.size() != columns) words_ = std::move(joined);
  }

  /// Three numbers could be a position too, so a plain line in two dimensions starts with a name.
  void notice_plane(Columns& columns) const {
    if (columns.exact || words_before_comment(lines_.line()).size() != 3) return;
    if (parse_real(words_[0])) return;
    columns.dimension = 2;
    columns.count = 3;
    columns.exact = true;
  }

  /// A radius that is no number stops only a build that uses it.
  void add_particle(Columns const& columns, std::int64_t i, Snapshot& snapshot) const {
    snapshot.positions.push_back(parse_position(columns, i));
    if (columns.radius) snapshot.radii.push_back(parse_real(words_[*columns.radius]).value_or(NAN));
  }

  [[nodiscard]] Vector parse_position(Columns const& columns, std::int64_t i) const {
    // A column of text may itself start with the sign of a comment.
    bool const has_comment = words_.size() > columns.count && words_[columns.count][0] == '#';
    std::size_t const found = has_comment ? columns.count : words_.size();
    if (found < columns.count || (columns.exact && found > columns.count)) {
      lines_.refuse("expected ", columns.count, " columns, but found ", found,
                    found < columns.count ? ": the line may be cut off" : "");
    }
    Vector position{};
    for (int k = 0; k < columns.dimension; ++k) {
      position[k] = lines_.real(words_[columns.position.value_or(0) + k]);
      if (!std::isfinite(position[k])) {
        lines_.refuse("the position of particle ", i, " is NaN or infinite");
      }
    }
    return position;
  }

  void add_species(Columns const& columns) {
    std::string_view name;
    if (columns.atomic_number) {
      name = element_symbol(parse_whole(words_[*columns.atomic_number]).value_or(0));
    }
    if (columns.species && !parse_whole(words_[*columns.species])) name = words_[*columns.species];
    for (auto const& column : {columns.type, columns.species, columns.atomic_number}) {
      if (!column) continue;
      species_.add(words_[*column], name);
      return;
    }
  }

  [[nodiscard]] Columns parse_columns(XyzKeys const& keys) const {
    auto const properties = keys.find("Properties", ":");
    if (!properties) return {};
    auto const fields = split(*properties, ":");
    if (fields.size() % 3 != 0) {
      lines_.refuse("Properties is not a list of name:type:columns: ", excerpt(*properties));
    }
    Columns columns{std::nullopt, 3,           0, true, std::nullopt, std::nullopt,
                    std::nullopt, std::nullopt};
    for (std::size_t n = 0; n < fields.size(); n += 3) {
      auto const width = parse_integer(fields[n + 2]).value_or(0);
      if (width < 1 || width > 1'000'000) {
        lines_.refuse("Properties gives ", excerpt(fields[n + 2]), " as a number of columns");
      }
      name_column(columns, lower_case(fields[n]), lower_case(fields[n + 1]), width);
      columns.count += width;
    }
    if (!columns.position) lines_.refuse("Properties is missing the positions, pos:R:3");
    return columns;
  }

  [[nodiscard]] Triple<bool> parse_periodicity(std::string_view text) const {
    auto const words = split(text, array_separators);
    if (words.size() != 1 && words.size() != 3) lines_.refuse("pbc needs 3 flags: ", excerpt(text));
    Triple<bool> periodic{};
    for (int a = 0; a < 3; ++a) {
      auto const word = lower_case(words[a % words.size()]);
      periodic[a] = word == "t" || word == "true" || word == "1";
      if (!periodic[a] && word != "f" && word != "false" && word != "0") {
        lines_.refuse("pbc has ", excerpt(word), " where T or F belongs");
      }
    }
    return periodic;
  }

  [[nodiscard]] Cell parse_cell(XyzKeys const& keys) const {
    Cell cell;
    auto const lattice = keys.find("Lattice", array_separators);
    if (lattice) {
      auto const words = split(*lattice, array_separators);
      if (words.size() != 9) {
        lines_.refuse("Lattice needs 9 numbers in quotes, but has ", words.size());
      }
      for (int n = 0; n < 9; ++n) cell.vectors[n / 3][n % 3] = lines_.real(words[n]);
      for (int a = 0; a < 3; ++a) cell.periodic[a] = cell.vectors[a] != Vector{};
    }
    if (auto const pbc = keys.find("pbc")) cell.periodic = parse_periodicity(*pbc);
    if (!lattice && !selection_.periodic && cell.periodic != Triple<bool>{}) {
      lines_.refuse("pbc is set, but the Lattice is missing");
    }
    return cell;
  }

  LineReader lines_;
  Selection selection_;
  /// Of the present line. Between frames, that is the count of the next one.
  Words words_;
  Species species_;
  /// Of the frame before.
  std::optional<int> last_vector_lines_;
};

}  // namespace

std::unique_ptr<TextFrames> open_xyz(std::istream& in, Selection const& selection) {
  return std::make_unique<XyzReader>(in, selection);
}

}  // namespace plesio::detail::io
