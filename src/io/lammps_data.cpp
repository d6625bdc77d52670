#include <algorithm>
#include <cmath>
#include <map>

#include "io/atoms_section.hpp"
#include "io/text.hpp"
#include "io/text_frames.hpp"

namespace plesio::detail::io {
namespace {

using Words = std::vector<std::string_view>;

/// Words in lower case, with one blank between them.
std::string phrase(Words::const_iterator begin, Words::const_iterator end) {
  std::string joined;
  for (; begin != end; ++begin) joined += (joined.empty() ? "" : " ") + lower_case(*begin);
  return joined;
}

class DataReader final : public TextFrames {
 public:
  DataReader(std::istream& in, Selection selection) : lines_(in), selection_(std::move(selection)) {
    if (selection_.atom_style.empty() || atom_style_named(selection_.atom_style)) return;
    throw InvalidInput(message("the atom style ", excerpt(selection_.atom_style), " is none of ",
                               atom_style_names()));
  }

 private:
  [[nodiscard]] bool has_more() const override { return !done_; }

  Snapshot read(bool /*wanted*/) override {
    lines_.advance();  // The title.
    next_line();
    for (; is_entry(); next_line()) parse_header_line();
    Box const box = read_box();
    header_.types = counts_["atom types"];
    header_.has_bonds = counts_["bonds"] > 0;
    while (!words_.empty()) read_section();
    snapshot_.box = box;
    for (auto const& [label, type] : header_.labels) snapshot_.species[type] = label;
    check_count("atoms", snapshot_.positions.size());
    check_count("bonds", snapshot_.bonds.size());
    set_masses();
    check_dimension(snapshot_, header_.origin, selection_);
    done_ = true;
    return std::move(snapshot_);
  }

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
    std::map<std::string, char const*> const styles{
        {"bodies", "body"}, {"ellipsoids", "ellipsoid"}, {"lines", "line"}, {"triangles", "tri"}};
    if (styles.count(key) > 0 && lines_.finite(words_[0]) > 0)
      header_.likely_style = styles.at(key);
    auto& numbers = numbers_[key];
    numbers.clear();
    for (auto word = words_.begin(); word != name; ++word) numbers.push_back(lines_.finite(*word));
  }

  [[nodiscard]] Vector header_numbers(std::string const& key, std::size_t count) const {
    auto const found = numbers_.find(key);
    if (found == numbers_.end() || found->second.size() != count) {
      lines_.refuse("the header needs a line with ", count, " numbers and '", key, "'");
    }
    return {found->second[0], found->second[1], found->second.back()};
  }

  /// A file without bounds along z is in two dimensions.
  Box read_box() {
    Triple<Vector>& vectors = header_.vectors;
    bool const general = numbers_.count("avec") > 0;
    bool const has_z = general || numbers_.count("zlo zhi") > 0;
    if (numbers_.count("abc origin") > 0) header_.origin = header_numbers("abc origin", 3);
    for (int a = 0; a < (has_z ? 3 : 2); ++a) {
      if (general) {
        vectors[a] = header_numbers(message("abc"[a], "vec"), 3);
        continue;
      }
      auto const key = message("xyz"[a], "lo ", "xyz"[a], "hi");
      auto const bounds = header_numbers(key, 2);
      if (bounds[1] <= bounds[0]) lines_.refuse("the header's '", key, "' do not rise");
      header_.origin[a] = bounds[0];
      vectors[a][a] = bounds[1] - bounds[0];
    }
    if (!general && numbers_.count("xy xz yz") > 0) {
      auto const tilts = header_numbers("xy xz yz", 3);
      vectors[1][0] = tilts[0];
      if (has_z) vectors[2] = {tilts[1], tilts[2], vectors[2][2]};
    }
    return lines_.box(vectors, {true, true, has_z}, selection_);
  }

  void check_count(std::string const& what, std::size_t found) {
    if (static_cast<std::int64_t>(found) == counts_[what]) return;
    Line(count_lines_.count(what) > 0 ? count_lines_[what] : lines_.number())
        .refuse("the header counts ", counts_[what], ' ', what, ", but the file has ", found);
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
        masses_[header_.type_of(lines_, words_[0])] = lines_.finite(words_[1]);
      } else {
        header_.labels[std::string(words_[1])] = header_.type_of(lines_, words_[0]);
      }
    }
  }

  void read_atoms() {
    if (!snapshot_.positions.empty()) lines_.refuse("this is a second Atoms section");
    Line const heading(lines_.number());
    AtomsSection section(header_, lines_);
    for (next_line(); is_entry(); next_line()) section.add(lines_);
    snapshot_ = section.read(selection_.atom_style);
    // LAMMPS would give such a file the bounds -0.5 and 0.5.
    auto const is_off = [](Vector const& x) { return std::fabs(x[2]) > 0.5; };
    if (header_.vectors[2] == Vector{} && numbers_.count("avec") == 0 &&
        std::any_of(snapshot_.positions.begin(), snapshot_.positions.end(), is_off)) {
      heading.refuse("the atoms do not lie in a plane, so the header needs 'zlo zhi'");
    }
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
    bool const is_in_order = snapshot_.ids.empty() && velocities_ < snapshot_.positions.size();
    auto const i = is_in_order ? velocities_++ : find_atom(words_[0]);
    snapshot_.velocities.resize(snapshot_.positions.size());
    snapshot_.velocities[i] = lines_.vector(words_, 1);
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
  Selection selection_;
  Words words_;
  std::map<std::string, std::int64_t> counts_;
  std::map<std::string, std::int64_t> count_lines_;
  std::map<std::string, std::vector<double>> numbers_;
  DataHeader header_;
  std::map<int, double> masses_;
  Snapshot snapshot_;
  /// How many have been read, if the atoms have no ids.
  std::size_t velocities_ = 0;
  bool done_ = false;
};

}  // namespace

std::unique_ptr<TextFrames> open_lammps_data(std::istream& in, Selection const& selection) {
  return std::make_unique<DataReader>(in, selection);
}

}  // namespace plesio::detail::io
