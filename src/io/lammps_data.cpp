#include <algorithm>
#include <climits>
#include <map>

#include "io/lammps_atoms.hpp"
#include "io/text.hpp"
#include "io/text_frames.hpp"

namespace plesio::detail::io {
namespace {

using Words = std::vector<std::string_view>;

/// The columns of an atom's line. The id comes first, and three image flags may come last.
struct Style {
  bool has_molecule;
  std::size_t position;

  [[nodiscard]] std::size_t type() const { return has_molecule ? 2 : 1; }
};

std::optional<Style> style_named(std::string const& name) {
  if (name == "atomic") return Style{false, 2};
  if (name == "charge") return Style{false, 3};
  if (name == "bond" || name == "angle" || name == "molecular") return Style{true, 3};
  if (name == "full") return Style{true, 4};
  return std::nullopt;
}

/// Words in lower case, with one blank between them.
std::string phrase(Words::const_iterator begin, Words::const_iterator end) {
  std::string joined;
  for (; begin != end; ++begin) joined += (joined.empty() ? "" : " ") + lower_case(*begin);
  return joined;
}

class DataReader final : public TextFrames {
 public:
  explicit DataReader(std::istream& in) : lines_(in) {}

  bool has_frame() override { return !done_; }

  Snapshot read() override {
    lines_.advance();  // The title.
    next_line();
    for (; is_entry(); next_line()) parse_header_line();
    snapshot_.box = header_box();
    while (!words_.empty()) read_section();
    check_count("atoms", snapshot_.positions.size());
    check_count("bonds", snapshot_.bonds.size());
    set_masses();
    done_ = true;
    return std::move(snapshot_);
  }

 private:
  /// Moves to the next line that has more than a comment. At the end there are no words.
  void next_line() {
    words_.clear();
    while (words_.empty() && lines_.advance()) {
      words_ = split(lines_.line().substr(0, lines_.line().find('#')));
    }
  }

  /// A section's name has no number in it, and every other line does.
  [[nodiscard]] bool is_entry() const {
    return std::any_of(words_.begin(), words_.end(),
                       [](std::string_view word) { return parse_real(word).has_value(); });
  }

  void expect_columns(std::size_t least) const {
    if (words_.size() >= least) return;
    lines_.refuse("expected ", least, " columns, but found ", words_.size());
  }

  void parse_header_line() {
    auto const name = std::find_if(words_.begin(), words_.end(),
                                   [](std::string_view word) { return !parse_real(word); });
    auto const key = phrase(name, words_.end());
    if (name == words_.begin() || key.empty()) {
      lines_.refuse("expected numbers and what they are, but found ", excerpt(lines_.line()));
    }
    if (key == "atoms" || key == "bonds" || key == "atom types") {
      counts_[key] = lines_.integer(words_[0], "a count");
      count_lines_[key] = lines_.number();
      return;
    }
    auto& numbers = header_[key];
    numbers.clear();
    for (auto word = words_.begin(); word != name; ++word) numbers.push_back(lines_.finite(*word));
  }

  [[nodiscard]] Vector header_numbers(std::string const& key, std::size_t count) const {
    auto const found = header_.find(key);
    if (found == header_.end() || found->second.size() != count) {
      lines_.refuse("the header needs a line with ", count, " numbers and '", key, "'");
    }
    return {found->second[0], found->second[1], found->second.back()};
  }

  [[nodiscard]] Box header_box() const {
    Triple<Vector> vectors{};
    bool const general = header_.count("avec") > 0;
    for (int a = 0; a < 3; ++a) {
      if (general) {
        vectors[a] = header_numbers(message("abc"[a], "vec"), 3);
        continue;
      }
      auto const key = message("xyz"[a], "lo ", "xyz"[a], "hi");
      auto const bounds = header_numbers(key, 2);
      if (bounds[1] <= bounds[0]) lines_.refuse("the header's '", key, "' do not rise");
      vectors[a][a] = bounds[1] - bounds[0];
    }
    if (!general && header_.count("xy xz yz") > 0) {
      auto const tilts = header_numbers("xy xz yz", 3);
      vectors[1][0] = tilts[0];
      vectors[2] = {tilts[1], tilts[2], vectors[2][2]};
    }
    return lines_.box(vectors, {true, true, true});
  }

  void check_count(std::string const& what, std::size_t found) {
    if (static_cast<std::int64_t>(found) == counts_[what]) return;
    refuse_line(count_lines_.count(what) > 0 ? count_lines_[what] : lines_.number(),
                "the header counts ", counts_[what], ' ', what, ", but the file has ", found);
  }

  void read_section() {
    auto const name = phrase(words_.begin(), words_.end());
    if (name == "atoms") {
      read_atoms();
      return;
    }
    for (next_line(); is_entry(); next_line()) {
      if (name == "bonds") parse_bond();
      if (name == "velocities") parse_velocity();
      if (name != "masses" && name != "atom type labels") continue;
      expect_columns(2);
      if (name == "masses") {
        masses_[type_of(words_[0])] = lines_.finite(words_[1]);
      } else {
        labels_[std::string(words_[1])] = type_of(words_[0]);
      }
    }
  }

  [[nodiscard]] std::optional<int> find_type(std::string_view word) {
    auto const label = labels_.find(std::string(word));
    if (label != labels_.end()) return label->second;
    auto const type = parse_integer(word);
    if (!type || *type < 1 || *type > std::min<std::int64_t>(counts_["atom types"], INT_MAX)) {
      return std::nullopt;
    }
    return static_cast<int>(*type);
  }

  int type_of(std::string_view word) {
    auto const type = find_type(word);
    if (type) return *type;
    lines_.refuse(excerpt(word), " is none of the header's ", counts_["atom types"], " atom types");
  }

  /// The style that a comment of one word names, as in "Atoms # full".
  [[nodiscard]] std::optional<Style> hinted_style() const {
    auto const hash = lines_.line().find('#');
    if (hash == std::string_view::npos) return std::nullopt;
    auto const comment = split(lines_.line().substr(hash + 1));
    if (comment.empty()) return std::nullopt;
    auto const style = style_named(lower_case(comment[0].substr(0, comment[0].find('/'))));
    if (style || comment.size() > 1) return style;
    lines_.refuse("the atom style ", excerpt(comment[0]),
                  " is none of atomic, charge, bond, angle, molecular and full");
  }

  /// Without a hint, charge and molecular are equally wide, and both stay until a line rules one
  /// out.
  [[nodiscard]] std::vector<Style> styles_by_width() {
    auto const width = words_.size() >= 8 ? words_.size() - 3 : words_.size();
    if (width == 5) return {{false, 2}};
    if (width == 7) return {{true, 4}};
    if (width == 6 && counts_["bonds"] > 0) return {{true, 3}};
    if (width == 6) return {{false, 3}, {true, 3}};
    lines_.refuse("no atom style that Plesio reads has ", words_.size(), " columns");
  }

  void read_atoms() {
    if (!snapshot_.positions.empty()) lines_.refuse("this is a second Atoms section");
    std::vector<Style> styles;
    if (auto const hint = hinted_style()) styles = {*hint};
    std::vector<int> charge_types;
    std::vector<std::int64_t> line_numbers;
    auto const heading = lines_.number();
    for (next_line(); is_entry(); next_line()) {
      if (styles.empty()) styles = styles_by_width();
      if (styles.size() > 1) narrow(styles, charge_types);
      parse_atom(styles.back());
      line_numbers.push_back(lines_.number());
    }
    if (styles.size() > 1) {
      refuse_line(
          heading,
          "the atoms fit both the charge and the molecular style: write 'Atoms # charge' or "
          "'Atoms # molecular'");
    }
    sort_by_id(snapshot_, line_numbers);
  }

  /// Until now atoms have been read as molecular, and `charge_types` has what they are otherwise.
  void narrow(std::vector<Style>& styles, std::vector<int>& charge_types) {
    expect_columns(3);
    auto const type = find_type(words_[1]);
    if (!find_type(words_[2]) || !parse_integer(words_[1])) {
      styles.pop_back();
      snapshot_.types = charge_types;
      snapshot_.molecules.clear();
    } else if (type) {
      charge_types.push_back(*type);
    } else {
      styles.erase(styles.begin());
    }
  }

  void parse_atom(Style const& style) {
    auto const width = style.position + 3;
    if (words_.size() != width && words_.size() != width + 3) {
      lines_.refuse("expected ", width, " or ", width + 3, " columns, but found ", words_.size());
    }
    snapshot_.ids.push_back(lines_.integer(words_[0], "an atom's id"));
    if (style.has_molecule) {
      snapshot_.molecules.push_back(lines_.integer(words_[1], "a molecule's id"));
    }
    snapshot_.types.push_back(type_of(words_[style.type()]));
    snapshot_.positions.push_back(vector_at(style.position));
  }

  [[nodiscard]] Vector vector_at(std::size_t first) const {
    return {lines_.finite(words_[first]), lines_.finite(words_[first + 1]),
            lines_.finite(words_[first + 2])};
  }

  [[nodiscard]] std::size_t find_atom(std::string_view word) const {
    auto const& ids = snapshot_.ids;
    auto const id = lines_.integer(word, "an atom's id");
    auto const found = std::lower_bound(ids.begin(), ids.end(), id);
    if (found == ids.end() || *found != id) lines_.refuse("no atom before this has the id ", id);
    return found - ids.begin();
  }

  void parse_bond() {
    expect_columns(4);
    auto const a = find_atom(words_[2]);
    auto const b = find_atom(words_[3]);
    if (a == b) lines_.refuse("atom ", snapshot_.ids[a], " is bonded to itself");
    snapshot_.bonds.push_back({snapshot_.ids[a], snapshot_.ids[b]});
  }

  void parse_velocity() {
    expect_columns(4);
    auto const i = find_atom(words_[0]);
    snapshot_.velocities.resize(snapshot_.positions.size());
    snapshot_.velocities[i] = vector_at(1);
  }

  void set_masses() {
    for (int const type : snapshot_.types) {
      auto const mass = masses_.find(type);
      if (mass == masses_.end()) {
        snapshot_.masses.clear();
        return;
      }
      snapshot_.masses.push_back(mass->second);
    }
  }

  LineReader lines_;
  Words words_;
  std::map<std::string, std::int64_t> counts_;
  std::map<std::string, std::int64_t> count_lines_;
  std::map<std::string, std::vector<double>> header_;
  std::map<std::string, int> labels_;
  std::map<int, double> masses_;
  Snapshot snapshot_;
  bool done_ = false;
};

}  // namespace

std::unique_ptr<TextFrames> open_lammps_data(std::istream& in) {
  return std::make_unique<DataReader>(in);
}

}  // namespace plesio::detail::io
