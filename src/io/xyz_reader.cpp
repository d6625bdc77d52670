#include <climits>
#include <cmath>
#include <map>

#include "io/text.hpp"
#include "io/text_frames.hpp"

namespace plesio::detail::io {
namespace {

constexpr auto npos = std::string_view::npos;

/// What may stand between the elements of an array value.
constexpr std::string_view array_separators = " \t,[]{}";

/// Takes one value off the front of `text`: a word, or whatever stands in quotes or brackets.
std::string_view take_value(std::string_view& text) {
  constexpr std::string_view openers = "\"'[{";
  constexpr std::string_view closers = "\"']}";
  auto const kind = text.empty() ? npos : openers.find(text.front());
  int depth = 1;
  for (std::size_t n = 1; kind != npos && n < text.size(); ++n) {
    if (text[n] == '\\') {
      ++n;
    } else if (text[n] == closers[kind] && --depth == 0) {
      auto const value = text.substr(1, n - 1);
      text.remove_prefix(n + 1);
      return value;
    } else if (text[n] == openers[kind]) {
      ++depth;
    }
  }
  auto const word = text.substr(0, text.find_first_of(" \t="));
  text.remove_prefix(word.size());
  return word;
}

void skip_blanks(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
}

/// The `key=value` pairs of a comment line, keys in lower case. Free text around them is ignored.
std::map<std::string, std::string_view> parse_keys(std::string_view text) {
  std::map<std::string, std::string_view> keys;
  for (skip_blanks(text); !text.empty(); skip_blanks(text)) {
    auto const key = take_value(text);
    skip_blanks(text);
    if (text.empty() || text.front() != '=') continue;
    text.remove_prefix(1);
    skip_blanks(text);
    keys[lower_case(key)] = take_value(text);
  }
  return keys;
}

/// Where a particle's line has its position. Without `Properties` that is after the species, and
/// any columns may follow.
struct Columns {
  std::size_t position = 1;
  std::size_t count = 4;
  bool exact = false;
  std::size_t type = 0;
};

/// Whole numbers stand for themselves. Names are numbered from 1 in alphabetical order.
std::vector<int> number_species(std::vector<std::string> const& species) {
  std::map<std::string, int> numbers;
  for (auto const& name : species) numbers[name] = 0;
  bool numeric = true;
  for (auto& [name, number] : numbers) {
    auto const value = parse_integer(name).value_or(-1);
    numeric = numeric && value >= 0 && value <= INT_MAX;
    number = static_cast<int>(value);
  }
  int next = 0;
  for (auto& entry : numbers) entry.second = numeric ? entry.second : ++next;
  std::vector<int> types(species.size());
  for (std::size_t i = 0; i < types.size(); ++i) types[i] = numbers[species[i]];
  return types;
}

class XyzReader final : public TextFrames {
 public:
  explicit XyzReader(std::istream& in) : lines_(in), count_(read_count()) {}

  bool has_frame() override { return count_.has_value(); }

  void skip() override {
    std::int64_t const count = start_frame();
    for (std::int64_t i = 0; i < count; ++i) advance_to_particle(i, count);
    count_ = read_count();
  }

  Snapshot read() override {
    auto snapshot = read_frame(start_frame());
    // A count that is too small would lose particles silently, but shows in the next line.
    count_ = read_count();
    return snapshot;
  }

 private:
  std::int64_t start_frame() {
    if (!lines_.advance()) lines_.refuse("the file is cut off before the comment line");
    return count_.value_or(0);
  }

  /// The count that starts the next frame, if there is one.
  std::optional<std::int64_t> read_count() {
    if (!lines_.advance_to_content()) return std::nullopt;
    auto const words = split(lines_.line());
    auto const count = parse_integer(words[0]);
    if (count && *count >= 0 && (words.size() == 1 || !parse_real(words[1]))) return count;
    lines_.refuse("expected the particle count that starts an XYZ frame, but found ",
                  excerpt(lines_.line()));
  }

  void advance_to_particle(std::int64_t i, std::int64_t count) {
    if (!lines_.advance_to_content()) {
      lines_.refuse("the file is cut off after ", i, " of the frame's ", count, " particles");
    }
  }

  Snapshot read_frame(std::int64_t count) {
    auto const keys = parse_keys(lines_.line());
    auto const properties = keys.find("properties");
    Columns const columns =
        properties == keys.end() ? Columns{} : parse_columns(properties->second);
    Snapshot snapshot{{}, parse_box(keys), {}};
    std::vector<std::string> species;
    // The vector grows with the lines that are really there, whatever the count claims.
    for (std::int64_t i = 0; i < count; ++i) {
      advance_to_particle(i, count);
      auto words = split(lines_.line());
      // A column of text may itself start with the sign of a comment.
      if (words.size() > columns.count && words[columns.count][0] == '#') {
        words.resize(columns.count);
      }
      snapshot.positions.push_back(parse_position(words, columns, i));
      if (columns.type != npos) species.emplace_back(words[columns.type]);
    }
    snapshot.types = number_species(species);
    return snapshot;
  }

  [[nodiscard]] Vector parse_position(std::vector<std::string_view> const& words,
                                      Columns const& columns, std::int64_t i) const {
    if (words.size() < columns.count || (columns.exact && words.size() > columns.count)) {
      lines_.refuse("expected ", columns.count, " columns, but found ", words.size(),
                    words.size() < columns.count ? ": the line may be cut off" : "");
    }
    Vector position{};
    for (int k = 0; k < 3; ++k) {
      position[k] = lines_.real(words[columns.position + k]);
      if (!std::isfinite(position[k])) {
        lines_.refuse("the position of particle ", i, " is NaN or infinite");
      }
    }
    return position;
  }

  [[nodiscard]] Columns parse_columns(std::string_view properties) const {
    auto const fields = split(properties, ":");
    if (fields.size() % 3 != 0) {
      lines_.refuse("Properties is not a list of name:type:columns: ", excerpt(properties));
    }
    Columns columns{npos, 0, true, npos};
    for (std::size_t n = 0; n < fields.size(); n += 3) {
      auto const width = parse_integer(fields[n + 2]);
      if (!width || *width < 1 || *width > 1'000'000) {
        lines_.refuse("Properties gives ", excerpt(fields[n + 2]), " as a number of columns");
      }
      auto const name = lower_case(fields[n]);
      if ((name == "pos" || name == "positions") && *width == 3) columns.position = columns.count;
      if (name == "type" || (name == "species" && columns.type == npos)) {
        columns.type = columns.count;
      }
      columns.count += *width;
    }
    if (columns.position == npos) lines_.refuse("Properties is missing the positions, pos:R:3");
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

  [[nodiscard]] Box parse_box(std::map<std::string, std::string_view> const& keys) const {
    auto const lattice = keys.find("lattice");
    auto const pbc = keys.find("pbc");
    bool const has_lattice = lattice != keys.end();
    auto const periodic = pbc != keys.end() ? parse_periodicity(pbc->second)
                                            : Triple<bool>{has_lattice, has_lattice, has_lattice};
    if (!has_lattice) {
      if (periodic != Triple<bool>{}) lines_.refuse("pbc is set, but the Lattice is missing");
      return Box::open();
    }
    auto const words = split(lattice->second, array_separators);
    if (words.size() != 9) {
      lines_.refuse("Lattice needs 9 numbers in quotes, but has ", words.size());
    }
    Triple<Vector> vectors{};
    for (int n = 0; n < 9; ++n) vectors[n / 3][n % 3] = lines_.real(words[n]);
    return lines_.box(vectors, periodic);
  }

  LineReader lines_;
  /// The particles of the next frame, if there is one.
  std::optional<std::int64_t> count_;
};

}  // namespace

std::unique_ptr<TextFrames> open_xyz(std::istream& in) { return std::make_unique<XyzReader>(in); }

}  // namespace plesio::detail::io
